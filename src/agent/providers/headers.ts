import type { Provider } from '../../core/config/providers.js';
import { type Credential, envVariable, type ModelAccess } from '../access.js';

/** A null removes a header that the client would add by itself. */
type HeaderOverrides = Record<string, string | null>;

/** Unsets the headers in a variable that a vendor's client reads. They are meant for that vendor, and may hold a key. */
export function withoutHeadersIn(access: ModelAccess, variable: string): HeaderOverrides {
  const lines = envVariable(access, variable)?.split('\n') ?? [];
  return Object.fromEntries(
    lines.filter((line) => line.includes(':')).map((line) => [line.split(':')[0]?.trim(), null]),
  );
}

/** A custom provider's own headers, and its key if it has one. */
export function headersForServer(provider: Provider<'compatible'>, credential: Credential): HeaderOverrides {
  const key = credential.kind === 'key' ? credential.value : null;
  const header = provider['key-header'] ?? 'Authorization';
  const sent = key && /^authorization$/i.test(header) ? `Bearer ${key}` : key;
  return { Authorization: null, ...provider.headers, [header]: sent };
}
