import { expect, test } from 'vitest';
import { Config } from '../../../../src/core/config/config.ts';
import { newLedger, newWork } from '../../../../src/core/ledger/ledger.ts';
import { nextStep } from '../../../../src/core/ledger/next-step.ts';
import { outcomeLabel } from '../../../../src/core/ledger/outcome-label.ts';
import { withRetroAsked } from '../../../../src/core/retro/rules.ts';
import { withReview } from '../../../../src/core/review/apply-review.ts';
import { withDismissed } from '../../../../src/core/review/dismissal.ts';
import { applyRulings } from '../../../../src/core/review/findings.ts';
import { whyReviewCheckFails } from '../../../../src/core/review/review-check.ts';
import { unresolvedFindings, withUnresolved } from '../../../../src/core/review/unresolved.ts';
import { githubConventions } from '../../../../src/forge/github/conventions.ts';
import { startsOnPushes } from '../../../../src/forge/github/triggers.ts';
import { findIssuesClosedBy } from '../../../../src/state/adopt.ts';
import { finding, ruling } from '../../../support/scene/project.ts';

const [HEAD, OTHER] = ['a'.repeat(40), 'b'.repeat(40)];
const [READY, MANUAL] = ['ready-for-merge', 'requires-manual-review'];

/** The findings that remain after these rulings on candidates a, b and so on. */
function judged(...pairs: [candidate: object, verdict: string, more?: object][]) {
  const id = (index: number) => String.fromCharCode(97 + index);
  const candidates = pairs.map(([more], index) => finding({ id: id(index), lens: 'correctness', ...more }));
  const rulings = pairs.map(([, verdict, more], index) => ruling(id(index), verdict, more));
  return withUnresolved(applyRulings(candidates, rulings), candidates, rulings);
}

const SECURITY = { lens: 'security' };
const DENIED = { tried: [{ outcome: 'disputed', evidence: '' }] };
const LOW = { severity: 'LOW' };

test.each([
  ['opposite requests', judged([{}, 'CONFIRMED', { conflictsWith: 'b' }], [{}, 'CONFIRMED']), ['conflict', 'conflict']],
  ['a conflict with a refuted finding', judged([{}, 'CONFIRMED', { conflictsWith: 'b' }], [{}, 'REFUTED']), []],
  ['a conflict with a nit', judged([{}, 'CONFIRMED', { conflictsWith: 'b' }], [{}, 'CONFIRMED', LOW]), []],
  ['a conflict with itself', judged([{}, 'CONFIRMED', { conflictsWith: 'a' }]), []],
  ['the judge refutes a severe security finding', judged([SECURITY, 'REFUTED']), ['disputed']],
  [
    'it repeats a refuted finding',
    judged([{}, 'REFUTED'], [SECURITY, 'DUPLICATE', { duplicateOf: 'a' }]),
    ['disputed'],
  ],
  ['it repeats a confirmed one', judged([{}, 'CONFIRMED'], [SECURITY, 'DUPLICATE', { duplicateOf: 'a' }]), []],
  [
    'it repeats a disputed one',
    judged([SECURITY, 'REFUTED'], [SECURITY, 'DUPLICATE', { duplicateOf: 'a' }]),
    ['disputed'],
  ],
  ['the judge refutes a minor one', judged([{ ...SECURITY, ...LOW }, 'REFUTED']), []],
  ['its repro refutes it', judged([{ ...SECURITY, ran: { outcome: 'not reproduced' } }, 'REFUTED']), []],
  ['the fixer denies one that is confirmed', judged([{ ...SECURITY, ...DENIED }, 'CONFIRMED']), ['disputed']],
  ['the fixer and the judge deny one', judged([{ ...SECURITY, ...DENIED, ...LOW }, 'REFUTED']), ['disputed']],
  ['a disputed one is resolved', judged([{ ...SECURITY, ...DENIED, disputed: true }, 'RESOLVED']), []],
  ['the fixer denies another kind', judged([DENIED, 'REFUTED']), []],
  ['a severe finding is only plausible', judged([{}, 'PLAUSIBLE']), ['unconfirmed']],
  ['a minor one is', judged([{}, 'PLAUSIBLE', LOW]), []],
])('unresolved findings: %s', (_name, findings, expected) => {
  expect(unresolvedFindings({ findings }).map(({ why }) => why)).toEqual(expected);
});

const several = (count: number, verdict = 'CONFIRMED', more = {}) => Array(count).fill([{}, verdict, more]);

const ciOf = (state) => ({
  checks: [{ name: 'test', state, run: { id: 1, attempt: 2, wakesUs: true } }],
  required: [],
});
const THEIRS = { work: { pull: { number: 2, ours: false }, approval: null, promoted: null } };
const MUST_FIX = judged([{}, 'CONFIRMED']);

function decided({ review = {}, work = {}, pull = {}, world = {} }) {
  const situation = {
    config: Config.parse({}),
    now: 1_000_000,
    commands: [],
    issue: { open: true, labelled: false },
    plan: { state: 'intact' },
    approvalHolds: true,
    requestHolds: true,
    branch: { head: HEAD },
    pull: {
      state: 'open',
      base: 'main',
      mergeBase: OTHER,
      draft: false,
      fork: false,
      conflicted: false,
      objector: null,
      ...pull,
    },
    ci: ciOf('passed'),
    ledger: newLedger({
      ...newWork({ requester: 'octo', base: 'main', budget: 15 }),
      head: HEAD,
      mergeBase: OTHER,
      validation: { head: HEAD, base: 'main', mergeBase: OTHER, checks: [] },
      promoted: HEAD,
      approval: {},
      pull: { number: 2, ours: true },
      ci: { since: 0, until: 2_000_000, state: 'green', lastDraftRun: 0 },
      review: { head: HEAD, gaps: [], findings: [], posted: true, stale: false, ...review },
      ...work,
    }),
    ...world,
  };
  const { ledger, step } = nextStep(situation);
  return [step.pass ?? step.outcome ?? step.kind, outcomeLabel(ledger.work, step, situation)];
}

const FRESH = { ...newWork({ requester: 'octo', base: 'main', budget: 15 }), head: HEAD };
const reviewed = (findings, gaps: string[] = []) =>
  withReview(FRESH, { head: HEAD, round: 1, gaps, findings, closed: [] });

test.each([
  ['nothing', [], ['ready', READY], [true, true]],
  ['a must-fix finding', several(1), ['fix', null], [false, false]],
  ['an unresolved finding', several(1, 'PLAUSIBLE'), ['needs-person', MANUAL], [false, false]],
  ['a should-fix finding', several(1, 'CONFIRMED', { severity: 'MEDIUM' }), ['ready', READY], [true, false]],
])('twelve findings are dismissed, and beyond them is %s', (_name, beyond, outcome, passes) => {
  const work = reviewed(judged(...several(12), ...beyond));
  const dismissals = work.review.findings.slice(0, 12).map(({ id }) => ({ id, by: 'octo' }));
  expect(decided({ review: { ...work.review, posted: true }, world: { dismissals } })).toEqual(outcome);
  const { review } = withDismissed(work, dismissals);
  expect(['must-fix', 'should-fix'].map((level) => whyReviewCheckFails(review, level) === undefined)).toEqual(passes);
});

test('a finding that a later review does not mention stays open, and one that it closes does not', () => {
  const later = { head: HEAD, round: 2, gaps: [], findings: [], closed: [{ id: 'a', how: 'resolved' }] };
  expect(withReview(reviewed(judged(...several(2))), later).review.findings).toMatchObject([{ id: 'b' }]);
});

test('a second review that fails takes back what the first one cleared', () => {
  const { review } = withReview(reviewed([]), undefined);
  expect(decided({ review: { ...review, posted: true }, work: failed(2) })).toEqual(['escalate', MANUAL]);
});

test('a retro is refused where only the review workflow has been, which would never run it', () => {
  expect(withRetroAsked({ ...FRESH, watched: true }, { words: '' }, { pull: null })).toContain('only reviewed');
});

test('a pull request is for the issues that it closes here, and keywords in code close none', async () => {
  const forge = { ...githubConventions('github.com'), readRepository: async () => ({ name: 'Octo/Demo' }) };
  const body = `<!-- Fixes #9 -->\n\n\`fixes #8\`, fixes a/b#7, closes #1\n\n- **Fixes** octo/demo#6`;
  expect(await findIssuesClosedBy(forge, { body })).toEqual([1, 6]);
});

const failed = (failedReviews: number) => ({ counts: { passes: 0, rounds: 0, pushes: 0, failedReviews } });

test.each([
  ['nothing to fix', {}, ['ready', READY]],
  ['only advice', { review: { findings: judged([{}, 'CONFIRMED', { severity: 'MEDIUM' }]) } }, ['ready', READY]],
  ['ours, while CI runs', { world: { ci: ciOf('pending') } }, ['wake-up', null]],
  ['must-fix on ours', { review: { findings: MUST_FIX } }, ['fix', null]],
  ['must-fix on theirs', { ...THEIRS, review: { findings: MUST_FIX } }, ['needs-person', null]],
  [
    'must-fix on theirs, and a maintainer asks',
    { work: { ...THEIRS.work, request: { done: false } }, review: { findings: MUST_FIX } },
    ['fix', null],
  ],
  [
    'a conflict blocks the fixer',
    { review: { findings: judged([{}, 'CONFIRMED', { conflictsWith: 'b' }], [{}, 'CONFIRMED']) } },
    ['needs-person', MANUAL],
  ],
  [
    'so does a disputed must-fix',
    { review: { findings: judged([{ ...SECURITY, ...DENIED }, 'CONFIRMED']) } },
    ['needs-person', MANUAL],
  ],
  [
    'another unresolved finding does not',
    { review: { findings: judged([{}, 'CONFIRMED'], [{}, 'PLAUSIBLE']) } },
    ['fix', null],
  ],
  ['an unresolved finding alone', { review: { findings: judged([SECURITY, 'REFUTED']) } }, ['needs-person', MANUAL]],
  ['an incomplete panel is tried again', { review: { gaps: ['x'] }, work: failed(1) }, ['review', null]],
  ['but not for ever', { review: { gaps: ['x'] }, work: failed(2) }, ['escalate', MANUAL]],
  ['a push', { world: { branch: { head: OTHER, harmless: true } } }, ['wake-up', null]],
  ['the same base', { ...THEIRS, pull: { base: 'main' } }, ['ready', READY]],
  ['another base', { ...THEIRS, pull: { base: 'release' } }, ['review', null]],
  [
    "Copilot's, while CI is held and the approval has lapsed",
    {
      work: { ...THEIRS.work, delegation: { copilot: 'finished' }, ci: { since: 0, until: 2_000_000, state: 'held' } },
      world: { ci: ciOf('held') },
    },
    ['awaiting-ci', null],
  ],
  ['a fork', { ...THEIRS, pull: { fork: true } }, ['needs-person', null]],
  ["a fork's push", { ...THEIRS, pull: { fork: true }, world: { branch: { head: OTHER } } }, ['needs-person', null]],
  ['their draft', { ...THEIRS, pull: { draft: true } }, ['ready', null]],
  ['a person objects', { pull: { objector: 'octo' }, work: { pause: { why: 'objected' } } }, ['needs-person', null]],
])('outcome: %s', (_name, differences, expected) => {
  expect(decided(differences)).toEqual(expected);
});

test.each([
  ['on: pull_request', true],
  ['on: [push, pull_request]', true],
  ['on: { pull_request: }', true],
  ['on: { pull_request: { branches: [main] } }', true],
  ['on: { pull_request: { types: [closed, synchronize] } }', true],
  ['on: { pull_request: { types: [closed] } }', false],
  ['on: { pull_request: { branches: [release] } }', false],
  ['on: { pull_request: { paths-ignore: [docs] } }', false],
  ['on: { pull_request: { branches: { main: true } } }', false],
  ['on: { pull_request: { branch: [release] } }', false],
  ['on: { pull_request: [closed] }', false],
  ['on: issue_comment', false],
  [undefined, false],
])('whether %s runs on every push, and so may set ready-for-merge', (source, expected) => {
  expect(startsOnPushes(source, 'main')).toBe(expected);
});
