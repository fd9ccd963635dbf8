export type Scopes = Partial<Record<'contents' | 'pull_requests' | 'issues', 'read' | 'write'>>;

/** Makes a token for one write, with only these scopes, and takes it back afterwards. */
export type TokenProvider = <T>(scopes: Scopes, write: (token: string) => Promise<T>) => Promise<T>;

/** A token that was given to us, or a way to make one. */
export type Credential = string | TokenProvider;

export function withToken<T>(credential: Credential, scopes: Scopes, write: (token: string) => Promise<T>): Promise<T> {
  return typeof credential === 'string' ? write(credential) : credential(scopes, write);
}
