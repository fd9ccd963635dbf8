// Files of which the `read` tool cannot show everything.
import { ENCODINGS } from './encodings.ts';

export const latin1 = (text: string) => Buffer.from(text, 'latin1');
export const LONG = `"image": "${'QUJD,'.repeat(600)}"`;
const KEY = `-----BEGIN RSA PRIVATE KEY-----\n${'Qk9P'.repeat(16)}\n${'Tk9Q'.repeat(16)}\n-----END RSA PRIVATE KEY-----`;

/** Each has the line `size = 1`, and something that `read` cannot show. */
export const FILES: Record<string, (line: string) => Buffer> = {
  'Latin-1': (line) => latin1(`# caf\xe9\n${line}\n# cr\xe8me\n`),
  'Shift-JIS': (line) => latin1(`# \x93\xfa\x96\x7b\x8c\xea \x95\x5c\r\n${line}\r\n`),
  'a byte order mark': (line) => ENCODINGS['UTF-8 with a byte order mark'](`${line}\n# café\n`),
  'UTF-16LE': (line) => ENCODINGS['UTF-16LE'](`# café\r\n${line}\r\n`),
  'UTF-16BE': (line) => ENCODINGS['UTF-16BE'](`# café\n${line}\n`),
  'a line that is cut': (line) => Buffer.from(`${LONG}\n${line}\n`),
  'a password': (line) => Buffer.from(`url = ldap://app:letmein@db/app\n${line}\n`),
  'a private key': (line) => Buffer.from(`${KEY}\n${line}\n`),
  'mixed line endings': (line) => Buffer.from(`a\r\n\nb\n\r\n${line}\nc\r\nd\n`),
};
