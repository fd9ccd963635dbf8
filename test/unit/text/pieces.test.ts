import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { logText } from '../../../src/text/escape.ts';
import { LineWindow } from '../../../src/text/line-window.ts';
import { cleanedPieces } from '../../../src/text/pieces.ts';
import { temporaryFolder } from '../workspace/clone.ts';

const FIRST_CUT = 6 * 64 * 1024;
const filler = (bytes: number) => 'an ordinary line\n'.repeat(Math.ceil(bytes / 17)).slice(0, bytes);

test.each([
  ['a token', ` ghp_${'a1'.repeat(18)} `],
  ['a private key', `\n-----BEGIN RSA PRIVATE KEY-----\n${`${'Qk9P'.repeat(16)}\n`.repeat(50)}`],
  ['a colour code', '\x1b[31m'],
  ['a line break', '\r\n'],
  ['a character', '😀'],
  ['a workflow command', '\n::add-mask::'],
])(
  'a file is cleaned in pieces of under half a megabyte as it would be whole, with %s where it would be cut',
  async (_, text) => {
    const whole = filler(FIRST_CUT - (text.startsWith('\n::') ? 2 : text.length >> 1)) + text + filler(200_000);
    const file = join(temporaryFolder(), 'log');
    writeFileSync(file, whole);
    let [cleaned, largest] = ['', 0];
    const clean = (piece: string) => {
      largest = Math.max(largest, piece.length);
      return logText(piece);
    };
    for await (const piece of cleanedPieces(file, clean)) cleaned += piece;
    expect(cleaned === logText(whole)).toBe(true);
    expect(largest).toBeLessThan(500_000);
  },
);

test('a window holds the same lines however the text is divided', () => {
  const pieces = fc.array(fc.string({ unit: fc.constantFrom('a', 'b', '\n') }));
  const small = fc.integer({ min: 1, max: 6 });
  const property = fc.property(
    pieces,
    fc.record({ from: small, lines: small, maxLineLength: small }),
    (given, wanted) => {
      const window = new LineWindow(wanted);
      for (const piece of given) window.add(piece);
      const all = given.join('').match(/.*\n|.+/g) ?? [];
      const kept = all.slice(wanted.from - 1).slice(0, wanted.lines);
      expect([window.count, window.lines]).toEqual([
        all.length,
        kept.map((line) => line.trim().slice(0, wanted.maxLineLength)),
      ]);
    },
  );
  fc.assert(property, { seed: 1 });
});
