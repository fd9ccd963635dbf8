import { type Credential, type Scopes, withToken } from '../../core/credential.js';
import { Api } from './api.js';

/** Makes a write with the push token or App, if there is one. Writes made with the workflow's own token start no CI. */
export type AsAuthor = <T>(scopes: Scopes, write: (author: Api) => Promise<T>) => Promise<T>;

export function createAsAuthor(api: Api, credential: Credential | undefined): AsAuthor {
  return (scopes, write) =>
    credential ? withToken(credential, scopes, (token) => write(new Api({ ...api.connection, token }))) : write(api);
}
