import fc from 'fast-check';
import { expect, test } from 'vitest';
import { decodeText } from '../../../src/text/decode.ts';
import { redact } from '../../../src/text/redact.ts';
import { visiblePatches, withoutMarks } from '../../../src/text/visible-diff.ts';
import { readReviewedDiff } from '../../../src/workspace/diff/reviewed-diff.ts';
import { ENCODINGS } from '../../support/encodings.ts';
import { type Files, newRepository, workspaceOn } from '../workspace/clone.ts';

const latin1 = (text: string) => Buffer.from(text, 'latin1');

async function diffOf(before: Files, after: Files) {
  const checkout = newRepository(before);
  const base = checkout.git('rev-parse', 'HEAD');
  const head = checkout.commit(after);
  const { repository, folder } = workspaceOn(checkout);
  const { patches, leftOut } = await readReviewedDiff(repository, folder, { base, head, rules: base });
  return { leftOut, texts: Object.fromEntries(patches.map(({ path, text }) => [path, redact(text)])) };
}

test('lines that would look the same are told apart, and ordinary lines get no marks', async () => {
  const cases: Record<string, [string | Buffer, string | Buffer, string]> = {
    bytes: [latin1('caf\xe9\n'), 'caf\ufffd\n', '-caf⟦0xE9⟧\n+caf\ufffd\n'],
    invisible: ['admin\n', 'ad\u200bmin\n', '-admin\n+ad⟦U+200B⟧min\n'],
    space: ['a b\n', 'a\u00a0b\n', '-a b\n+a⟦U+00A0⟧b\n'],
    ending: ['a\r\n', 'a\n', '-a⟦CR⟧\n+a\n'],
    mark: ['\ufeffa\n', 'a\n', '-⟦U+FEFF⟧a\n+a\n'],
    accent: ['é\n', 'e\u0301\n', '-⟦U+00E9⟧\n+e⟦U+0301⟧\n'],
    trailing: ['é\n', 'é \n', '-é\n+é⟦U+0020⟧\n'],
    forged: ['a\r\n', 'a⟦CR⟧\n', '-a⟦CR⟧\n+a⟦U+27E6⟧CR⟧\n'],
    password: ['s://a:one@db\n', 's://a:two@db\n', '-s://a:[REDACTED]@db⟦hidden 1⟧\n+s://a:[REDACTED]@db⟦hidden 2⟧\n'],
    'plain é': ['größe = 1\n', '\t日本 = 2\n', '-größe = 1\n+\t日本 = 2\n'],
    windows: ['a\r\n', 'b\r\n', '-a\r\n+b\r\n'],
  };
  const side = (index: number) => Object.fromEntries(Object.entries(cases).map(([path, each]) => [path, each[index]]));
  const { texts } = await diffOf(side(0), side(1));
  const hunks = Object.entries(texts).map(([path, text]) => [path, text.split('@@ -1 +1 @@\n')[1]]);
  expect(Object.fromEntries(hunks)).toEqual(side(2));
});

test('UTF-16 is shown as text, a change of encoding is named, and binary files stay out', async () => {
  const [little, big] = [ENCODINGS['UTF-16LE'], ENCODINGS['UTF-16BE']];
  const { texts, leftOut } = await diffOf(
    { 'a b.rc': little('é\r\nold\r\n'), converted: big('same\n'), 'sound.mp3': latin1('\xff\xfe\0\0\x01\x02') },
    {
      'a b.rc': little('é\r\nnew\r\n'),
      converted: 'same\n',
      'né.txt': big('hi\n'),
      'sound.mp3': latin1('\xff\xfe\0\0'),
    },
  );
  expect(texts['a b.rc']).toContain('@@ -1,2 +1,2 @@\n é\r\n-old\r\n+new\r\n');
  expect(texts.converted).toContain('\nencoding UTF-16BE, now UTF-8\n');
  expect(texts['né.txt']).toContain('@@ -0,0 +1 @@\n+hi\n');
  expect(leftOut).toEqual(['sound.mp3']);
});

test('any two different lines look different, and a quotation of either is what the decoded file has', () => {
  const bits = ['a', ' ', '\t', '\r', '\0', 'é', 'e\u0301', '\u200b', '\ufeff', '\ufffd', '⟦', '⟦CR⟧', '\u2028'];
  const piece = fc.constantFrom(
    ...bits.map((bit) => Buffer.from(bit)),
    ...['\xe9', '\xff', '\xfe', '\xe2'].map(latin1),
  );
  const line = fc.array(piece, { maxLength: 4 }).map((pieces) => Buffer.concat(pieces).toString('latin1'));
  const property = fc.property(line, line, (removed, added) => {
    fc.pre(removed !== added);
    const [patch] = visiblePatches(`diff --git a/f b/f\n--- a/f\n+++ b/f\n@@ -1 +1 @@\n-${removed}\n+${added}\n`);
    const [before, after] = patch.text.split('\n').slice(4, 6);
    const look = (shown: string) => shown.slice(1).normalize('NFKC').trimEnd();
    expect(look(before)).not.toBe(look(after));
    expect(withoutMarks(after)).toBe(decodeText(latin1(`+${added}`)));
  });
  fc.assert(property, { seed: 1, numRuns: 3000 });
});
