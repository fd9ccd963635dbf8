/** Detects how a file is encoded, so that changed text can be written back in the same form. */

import { isUtf8 } from 'node:buffer';
import { getBOMEncoding } from '@exodus/bytes/encoding-lite.js';
import { decodeText } from './decode.js';

/** `other` is any encoding that is not Unicode, such as Latin-1 or Shift-JIS. The bytes do not say which. */
export type Encoding = 'utf-8' | 'utf-8-bom' | 'utf-16le' | 'utf-16be' | 'other';

export const ENCODING_NAMES: Record<Encoding, string> = {
  'utf-8': 'UTF-8',
  'utf-8-bom': 'UTF-8 with a byte order mark',
  'utf-16le': 'UTF-16LE',
  'utf-16be': 'UTF-16BE',
  other: 'an encoding other than UTF-8',
};

/** How far to look for a NUL. git uses the same distance. */
const BINARY_WITHIN = 8_000;

export interface TextFile {
  encoding: Encoding;
  /** What `decodeText` gives. */
  text: string;
  /** The content without any loss: the text itself, or one character for each byte if the encoding is `other`. */
  exact: string;
}

export const isBinaryText = (text: string): boolean => text.slice(0, BINARY_WITHIN).includes('\0');

export const isAscii = (text: string): boolean => /^\p{ASCII}*$/u.test(text);

/**
 * Decodes a file so that `encode` turns `exact` back into the same bytes. Undefined for a binary file and for invalid
 * UTF-16.
 */
export function textFileOf(bytes: Buffer): TextFile | undefined {
  const text = decodeText(bytes);
  if (isBinaryText(text)) return undefined;
  const marked = getBOMEncoding(bytes);
  if (marked === 'utf-16le' || marked === 'utf-16be') {
    return encode(text, marked).equals(bytes) ? { encoding: marked, text, exact: text } : undefined;
  }
  if (!isUtf8(bytes)) return { encoding: 'other', text, exact: bytes.toString('latin1') };
  return { encoding: marked ? 'utf-8-bom' : 'utf-8', text, exact: text };
}

export function encode(exact: string, encoding: Encoding): Buffer {
  switch (encoding) {
    case 'utf-8':
      return Buffer.from(exact);
    case 'utf-8-bom':
      return Buffer.from(`\ufeff${exact}`);
    case 'utf-16le':
      return Buffer.from(`\ufeff${exact}`, 'utf16le');
    case 'utf-16be':
      return Buffer.from(`\ufeff${exact}`, 'utf16le').swap16();
    case 'other':
      return Buffer.from(exact, 'latin1');
  }
}
