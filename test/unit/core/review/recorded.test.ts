import { expect, test } from 'vitest';
import { decodeLedger, encodeLedger } from '../../../../src/core/ledger/format.ts';
import { newLedger, newWork } from '../../../../src/core/ledger/ledger.ts';
import { joinWork, splitWork } from '../../../../src/core/ledger/overflow.ts';
import { MAX_BODY } from '../../../../src/core/plan/plan-format.ts';
import { withReview } from '../../../../src/core/review/apply-review.ts';
import { applyDismissCommand, withDismissed } from '../../../../src/core/review/dismissal.ts';
import { whyReviewCheckFails } from '../../../../src/core/review/review-check.ts';
import { copilotReviewBody } from '../../../../src/render/delegation.ts';
import { finding } from '../../../support/scene/project.ts';

const head = 'a'.repeat(40);
const NOTHING = { head, round: 1, gaps: [], findings: [], closed: [], dropped: 0 };
const JUDGED = { lens: 'correctness', inDiff: true, verdict: 'CONFIRMED', evidence: 'Seen.', weight: 'must-fix' };

function reviewed(count: number, more: object = {}) {
  const findings = Array.from({ length: count }, (_, index) =>
    finding({ ...JUDGED, id: `correctness-1.${index + 1}`, title: `Fault ${index}`, line: index + 1, ...more }),
  );
  return withReview({ ...newWork({ requester: 'octo', base: 'main', budget: 15 }), head }, { ...NOTHING, findings });
}

test.each([15, 60, 300])('%i findings full of markup, half of them dismissed, are stored whole', (count) => {
  const markup = '<a><b>'.repeat(150);
  const all = reviewed(count, { quote: markup, explanation: markup, repro: markup });
  const dismissals = all.review.findings.slice(0, count / 2).map(({ id }) => ({ id, by: 'octo' }));
  const work = withDismissed(all, dismissals);
  const { work: short, overflow } = splitWork(work);
  const status = encodeLedger(newLedger(short));
  expect(status.length).toBeLessThan(32_000);
  for (const body of overflow.bodies) expect(body.length).toBeLessThan(MAX_BODY);
  expect(joinWork(decodeLedger(status).work, overflow.bodies, overflow.digest)).toEqual(work);
  expect(joinWork(short, overflow.bodies.slice(1), overflow.digest)).toBeUndefined();
});

test('a few findings need no further comment', () => {
  expect(splitWork(reviewed(15)).overflow).toBeUndefined();
});

test.each([
  [{ count: 3, weight: 'must-fix', blocking: true }, [false, false]],
  [{ count: 3, weight: 'should-fix', blocking: false }, [true, false]],
  [undefined, [true, true]],
])('a ledger of format 1 with %j unkept, after a review that finds nothing', (unkept, passes) => {
  const old = reviewed(0);
  const stored = { ...newLedger({ ...old, review: { ...old.review, unkept } }), version: 1 };
  const work = withReview(decodeLedger(encodeLedger(stored)).work, { ...NOTHING, round: 2 });
  expect(['must-fix', 'should-fix'].map((level) => whyReviewCheckFails(work.review, level) === undefined)).toEqual(
    passes,
  );
});

test.each([
  ['mean.js:1 It is meant so.', [2, 3]],
  ['`correctness-1.1`, correctness-1.3. Unlike correctness-1.2, they are wrong.', [2]],
  ['`mean.js:1`, mean.js:3 and Correctness-1.2', []],
  ['mean.js:1 UTF-8 is meant, unlike at mean.js:2', [2, 3]],
  ['correctness-1.1 correctness-1.9', 'is not an open finding'],
  ['mean.js:12', 'Name a finding'],
  ['', 'Name a finding'],
])('dismiss %s', (words, expected) => {
  const answer = applyDismissCommand(reviewed(3), { words, by: 'octo' });
  if (typeof expected === 'string') expect(answer).toContain(expected);
  else expect(answer.review.findings.map(({ line }) => line)).toEqual(expected);
});

test.each([
  ['`mean.js:1`: and so it should be.', 'and so it should be.'],
  ['mean.js:1, correctness-1.2 - `a` is meant', '`a` is meant'],
  ['mean.js:1 `a` is meant', '`a` is meant'],
  ['`mean.js:1`.', undefined],
])('the reason in dismiss %s is kept', (words, reason) => {
  expect(applyDismissCommand(reviewed(3), { words, by: 'octo' }).dismissed.at(-1).reason).toBe(reason);
});

test.each([3, 300])('Copilot is asked for all of %i findings in one review', (count) => {
  const work = reviewed(count, { explanation: 'Why. '.repeat(100) });
  const body = copilotReviewBody(work, { kind: 'changes', number: 1, head }, { failures: [], conflicted: false });
  expect(body.match(/Fault \d+/g)).toHaveLength(count);
  expect([body.length < MAX_BODY, body.includes('Why.')]).toEqual([true, count === 3]);
});
