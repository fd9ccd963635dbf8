import fc from 'fast-check';
import { expect, it } from 'vitest';
import { cutBytes, cutEnd, cutMiddle } from '../../../src/text/cut.js';
import { SEEDED } from './hostile-text.js';

it('leaves text that fits', () => {
  expect([cutEnd('a😀', 3), cutMiddle('a😀', 3), cutBytes('a😀', 5)]).toEqual(['a😀', 'a😀', 'a😀']);
});

it('shows that it cut, and never inside an emoji', () => {
  expect([cutEnd('ab😀cd', 4), cutBytes('ab😀cd', 7)]).toEqual(['ab…', 'ab…']);
});

it.each([cutEnd, cutMiddle, cutBytes])('leaves no half of a secret (%#)', (cut) => {
  const token = `ghp_${'a1'.repeat(18)}`;
  expect(cut(`${token} ${'words '.repeat(30)}`, cut === cutMiddle ? 80 : 20)).not.toContain('a1');
});

it('keeps head and tail, and counts the rest', () => {
  expect(cutMiddle(`head${'.'.repeat(500)}tail`, 38)).toBe('head [… 500 characters omitted …] tail');
});

it('stays within any limit, and well-formed', () => {
  const text = fc.string({
    unit: fc.constantFrom('a', '\n', 'é', '😀', '\ud83d', '\ude00'),
    maxLength: 120,
    size: 'max',
  });
  const property = fc.property(text, fc.nat(100), (long, limit) => {
    const [end, middle, bytes] = [cutEnd(long, limit), cutMiddle(long, limit), cutBytes(long, limit)];
    expect(Math.max(end.length, middle.length, Buffer.byteLength(bytes))).toBeLessThanOrEqual(limit);
    expect([end, middle, bytes].every((cut) => cut.isWellFormed())).toBe(true);
  });
  fc.assert(property, SEEDED);
});
