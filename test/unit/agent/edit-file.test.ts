import { expect, test } from 'vitest';
import { applyEdit } from '../../../src/agent/tools/edit-file.ts';
import { textFileOf } from '../../../src/text/encoding.ts';
import { FILES } from '../../support/lossy-files.ts';

const edited = (file: string | Buffer, old: string, replacement: string, all = false) =>
  applyEdit(textFileOf(Buffer.from(file)), { old, replacement, all }).exact;

test('the word for a placeholder can be added to a file that uses it, but not over hidden text', () => {
  const edit = (old: string) => edited("mask('ldap://app:letmein@db')\nis('[REDACTED]')\n", old, "is('[REDACTED]', 2)");
  expect(() => edit('app:[REDACTED]@db')).toThrow('hidden from you');
  expect(() => edit("mask('ldap://app:letmein@db')")).toThrow('hidden from you');
  expect(edit("is('[REDACTED]')")).toBe("mask('ldap://app:letmein@db')\nis('[REDACTED]', 2)\n");
});

test.each([
  ['among LF lines', 'a\r\nb\nc\nd\n', 'c', 'c\nnew\nnew', 'a\r\nb\nc\nnew\nnew\nd\n'],
  ['among CRLF lines', 'a\nb\nc\nd\r\ne\r\n', 'd', 'd\nnew', 'a\nb\nc\nd\r\nnew\r\ne\r\n'],
  ['across a stray CRLF', 'a\nb\r\nc\nd\n', 'a\nb\nc', 'a\nnew\nb\nc', 'a\nnew\nb\r\nc\nd\n'],
  ['after a stray CRLF', 'a\nb\r\nc\nd\n', 'b\n', 'b\nnew\n', 'a\nb\r\nnew\nc\nd\n'],
  ['at the end of a line with a stray CRLF', 'a\nb\r\nc\nd\n', 'b', 'b\nnew', 'a\nb\r\nnew\nc\nd\n'],
  ['from the end of a CRLF line', 'a\r\nb\r\n', '\nb', '\nnew\nb', 'a\r\nnew\r\nb\r\n'],
  ['with endings that are spelt out', 'a\nb\r\nc\n', 'b\r\n', 'b\n', 'a\nb\nc\n'],
])('%s, only the named lines change', (_, file, old, replacement, expected) => {
  expect(edited(file, old, replacement)).toBe(expected);
});

test.each([
  ['a password', { old: 'e', new: 'E', all: true }, 'hidden from you'],
  ['a line that is cut', { old: 'QUJD', new: 'x', all: true }, 'past where `read` cuts it'],
  ['Shift-JIS', { old: '\\', new: '/' }, 'inside a character'],
  ['Latin-1', { old: 'caf\ufffd', new: 'tea' }, 'edit around them'],
])('a match in what was not shown of a file with %s is refused', (name, edit, cause) => {
  expect(() => edited(FILES[name]('size = 1'), edit.old, edit.new, edit.all)).toThrow(cause);
});
