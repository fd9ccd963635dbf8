import { legacyHookDecode } from '@exodus/bytes/encoding-lite.js';

/**
 * The one place where a file's bytes become text, by the WHATWG "decode" algorithm: UTF-8, or UTF-16 if a byte order
 * mark says so. The mark is dropped, and invalid bytes become U+FFFD.
 */
export function decodeText(bytes: Uint8Array, withoutMark = 'utf-8'): string {
  return legacyHookDecode(bytes, withoutMark);
}
