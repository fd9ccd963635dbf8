export type Scopes = Partial<Record<'contents' | 'pull_requests' | 'issues', 'read' | 'write'>>;

/** Creates a token with only these scopes, runs one write with it, and revokes it afterwards. */
export type TokenProvider = <T>(scopes: Scopes, write: (token: string) => Promise<T>) => Promise<T>;

/** A token that was given to us, or a way to make one. */
export type Credential = string | TokenProvider;

export function withToken<T>(credential: Credential, scopes: Scopes, write: (token: string) => Promise<T>): Promise<T> {
  return typeof credential === 'string' ? write(credential) : credential(scopes, write);
}
