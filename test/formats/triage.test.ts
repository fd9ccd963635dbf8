import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { decodeIntake } from '../../src/core/intake/format.ts';

const body = readFileSync(new URL('v1/triage-comment.md', import.meta.url), 'utf8');

test('a triage opens, one from a newer release is refused, and a damaged one counts as none', () => {
  expect(decodeIntake(body)).toMatchObject({ outcome: 'needs-info', asked: ['Which numbers?'], filed: 'up/lib#1' });
  expect(() => decodeIntake(body.replace('version=1', 'version=2'))).toThrow('newer fix-issue');
  expect(decodeIntake(body.replace('H4sI', ''))).toBeUndefined();
});
