import { expect, test } from 'vitest';
import { findDamage } from '../../../src/text/damage.ts';
import { FILES, LONG, latin1 } from '../../support/lossy-files.ts';

const decodedAsUtf8 = (bytes: Buffer) => Buffer.from(bytes.toString());
const changed = (name: string) => FILES[name]('size = 2');

test.each([
  ['Latin-1', decodedAsUtf8(changed('Latin-1')), 'is now in UTF-8'],
  ['Latin-1', Buffer.from('# café\nsize = 2\n# crème\n'), 'is now in UTF-8'],
  ['Latin-1', Buffer.from('# caf\nsize = 2\n# crme\n'), 'letters beyond ASCII'],
  ['Latin-1', latin1('# caf?\nsize = 2\n# cr\xe8me\n'), 'letters beyond ASCII'],
  ['Shift-JIS', Buffer.from('# ??? ?\r\nsize = 2\r\n'), 'letters beyond ASCII'],
  ['a byte order mark', Buffer.from('size = 2\n# café\n'), 'was in UTF-8 with a byte order mark'],
  ['UTF-16LE', Buffer.from('# café\r\nsize = 2\r\n'), 'was in UTF-16LE'],
  ['UTF-16LE', Buffer.concat([changed('UTF-16LE'), Buffer.from('more\n')]), 'is now binary'],
  ['Shift-JIS', latin1(changed('Shift-JIS').toString('latin1').replaceAll('\r', '')), 'other line endings'],
  ['mixed line endings', Buffer.from('a\n\nb\n\nsize = 2\nc\nd\n'), 'other line endings'],
  ['a line that is cut', Buffer.from(`${LONG.slice(0, 999)}…\nsize = 2\n`), 'cut short'],
  ['a password', Buffer.from('url = ldap://app:[REDACTED]@db/app\nsize = 2\n'), 'hidden from you'],
])('damage to a file with %s is found (%#)', (name, damaged, cause) => {
  expect(findDamage(FILES[name]('size = 1'), damaged)?.cause).toContain(cause);
});

test('UTF-8 that was read as Windows-1252 is damaged', () => {
  const damage = findDamage(Buffer.from('# it’s\nsize = 1\n'), Buffer.from('# itâ€™s\nsize = 2\n'));
  expect(damage?.cause).toContain('letters beyond ASCII');
});

test.each([
  ['deletes the only Latin-1 line', latin1('# caf\xe9\na\n'), 'a\n'],
  ['changes a Latin-1 letter', latin1('# caf\xe9\na\n'), latin1('# caf\xe8\na\n')],
  ['translates a word', 'name = 日本\n', 'name = 中国\n'],
  ['takes out an invisible character', 'a\u200b = 1\n', 'a = 1\n'],
  ['shortens a long line', `${LONG}\n`, `${LONG.slice(0, 2000)}"\n`],
  ['adds the word for a placeholder', 'a\n', 'b = "[REDACTED]"\n'],
])('a change that %s is no damage', (_, before, after) => {
  expect(findDamage(Buffer.from(before), Buffer.from(after))).toBeUndefined();
});
