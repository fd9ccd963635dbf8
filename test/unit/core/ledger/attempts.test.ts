import { expect, test } from 'vitest';
import { failedAttemptsIfRetried } from '../../../../src/core/ledger/attempts.ts';

test.each([
  ['goes back after its first failure', 'first', 3, 0, 0, 1],
  ['goes back in a fix too, and an earlier pass counts', 'fix', 3, 1, 0, 2],
  ['waits for a person if it had only one attempt', 'first', 1, 0, 0, undefined],
  ['waits if the checks at submit used the other attempts', 'first', 3, 0, 2, undefined],
  ['waits in a pass that no implementer takes part in', 'recheck', 3, 0, 0, undefined],
])('a change that fails validation %s', (_name, pass, attempts, earlier, atSubmit, expected) => {
  const route = { pass, config: { attempts }, order: { failedAttempts: earlier } };
  expect(failedAttemptsIfRetried(route, { failedAttempts: atSubmit })).toBe(expected);
});
