import fc from 'fast-check';
import { expect, test } from 'vitest';
import { failureKey } from '../../../../src/core/ci/verdict.ts';
import { Config } from '../../../../src/core/config/config.ts';
import { newDelegation } from '../../../../src/core/delegate/schema.ts';
import { newDiagnosis } from '../../../../src/core/diagnose/schema.ts';
import { VERBS } from '../../../../src/core/ledger/command-table.ts';
import { NO_COUNTS, newLedger, newWork } from '../../../../src/core/ledger/ledger.ts';
import { nextStep } from '../../../../src/core/ledger/next-step.ts';
import { PassName } from '../../../../src/core/ledger/pass-table.ts';
import { GITHUB_WORDING } from '../../../../src/core/wording.ts';
import { finding } from '../../../support/scene/project.ts';

const [HEAD, OTHER, DIGEST] = ['a'.repeat(40), 'b'.repeat(40), 'c'.repeat(64)];
const BASE = 'd'.repeat(40);
const NOW = 1_000_000;

const check = (state, run = { id: 1, attempt: 2, workflow: 'CI', wakesUs: true }) => ({
  name: 'test',
  state,
  url: null,
  summary: '',
  run,
});
const ci = (state, run?) => ({ ci: { checks: [check(state, run)], required: [] } });
const recorded = (state, more = {}) => ({
  ci: { since: 0, until: NOW + 1, state, checks: [], wakes: true, lastDraftRun: 0, judged: null, ...more },
});
const judged = (caused) => recorded('red', { judged: { key: failureKey([check('failed')]), failures: [{ caused }] } });
const review = (more = {}) => ({
  review: { head: HEAD, round: 1, gaps: [], findings: [], closed: [], dropped: 0, posted: true, stale: false, ...more },
});
const counts = (more) => ({ counts: { ...NO_COUNTS, ...more } });
const commented = (verb) => ({ commands: [{ verb, words: '', by: 'octo', evidence: { kind: 'comment', id: 9 } }] });
const pull = (more = {}) => ({
  pull: {
    state: 'open',
    base: 'main',
    mergeBase: BASE,
    draft: true,
    fork: false,
    conflicted: false,
    objector: null,
    ...more,
  },
});
const moved = (harmless) => ({ branch: { head: OTHER, movedBy: 'octo', harmless } });

const MUST_FIX = review({ findings: [{ ...finding(), weight: 'must-fix' }] });
const REPLIED = {
  findingThreads: [{ id: 'T', finding: 'a-1.1', posts: [{ id: 3, from: 'maintainer', body: 'Why?' }] }],
};
const KEPT = (finished) => ({ kept: { finished } });
const HALT = { halt: { reason: 'checks', message: '', mend: '' } };

const NEW = { work: {}, world: {} };
const PLANNED = { work: { plan: { digest: DIGEST } }, world: { plan: { state: 'intact', lastComment: 5 } } };
const APPROVED = {
  work: { ...PLANNED.work, approval: { digest: DIGEST } },
  world: { ...PLANNED.world, approvalHolds: true },
};
const PUSHED = {
  work: {
    ...APPROVED.work,
    head: HEAD,
    mergeBase: BASE,
    validation: { head: HEAD, base: 'main', mergeBase: BASE, checks: [] },
    pull: { number: 2, ours: true },
    ...recorded('green'),
  },
  world: { ...APPROVED.world, ...pull(), ...ci('passed'), branch: { head: HEAD, movedBy: null, harmless: true } },
};

function situation(stage, work, world) {
  return {
    config: Config.parse({}),
    now: NOW,
    wording: GITHUB_WORDING,
    commands: [],
    issue: { open: true, labelled: false, isPull: false },
    gate: 'comment',
    plan: null,
    approvalHolds: false,
    requestHolds: false,
    branch: null,
    pull: null,
    ci: null,
    ...stage.world,
    ...world,
    ledger: newLedger({ ...newWork({ requester: 'octo', base: 'main', budget: 15 }), ...stage.work, ...work }),
  };
}

const BUILD = 'implement validate publish review';

const TABLE = [
  ['new, comment gate', NEW, {}, {}, 'first: plan'],
  ['new, environment', NEW, {}, { gate: 'environment' }, `first: plan approve ${BUILD}`],
  ['new, no gate', NEW, {}, { gate: 'none' }, `first: plan ${BUILD}`],
  ['new, a gate that cannot work', NEW, {}, { gate: HALT.halt }, 'halted'],
  ['the issue is closed', APPROVED, {}, { issue: { open: false } }, 'closed'],
  ['the label was removed', APPROVED, { labelled: true }, {}, 'stopped'],
  ['planned', PLANNED, {}, {}, 'awaiting-approval'],
  ['planned, environment', PLANNED, {}, { gate: 'environment' }, `first: approve ${BUILD}`],
  ['planned, no gate', PLANNED, {}, { gate: 'none' }, `first: ${BUILD}`],
  ['approved by comment', PLANNED, {}, commented('approve'), `first: ${BUILD}`],
  [
    'approved before the plan',
    PLANNED,
    {},
    { ...commented('approve'), plan: { state: 'intact', lastComment: 10 } },
    'awaiting-approval',
  ],
  ['code is no approval', PLANNED, {}, commented('code'), 'awaiting-approval'],
  ['the evidence is gone', APPROVED, {}, { approvalHolds: false }, 'awaiting-approval'],
  ['the plan was edited', APPROVED, {}, { plan: { state: 'edited' } }, 'halted'],
  [
    'the plan was edited, and a person continues',
    APPROVED,
    {},
    { plan: { state: 'edited' }, ...commented('continue') },
    'first: plan',
  ],
  ['finished commits are kept', APPROVED, KEPT(true), {}, 'first: validate publish review'],
  ['unfinished commits are kept', APPROVED, KEPT(false), {}, `first: ${BUILD}`],
  ['finished commits have expired', APPROVED, KEPT(true), { keptCommitsLost: true }, `first: ${BUILD}`],
  [
    'a re-run leaves the environment gate to a fresh run',
    PLANNED,
    {},
    { gate: 'environment', isRerun: true },
    'first: ',
  ],
  ['a re-run that is past the gate', APPROVED, {}, { gate: 'environment', isRerun: true }, `first: ${BUILD}`],
  ['halted', APPROVED, HALT, {}, 'halted'],
  [
    'nothing left of the budget',
    APPROVED,
    { account: { charges: [{ usd: 14.9 }], reserved: {} } },
    {},
    'escalate budget',
  ],
  [
    'a dead run’s allowance counts',
    APPROVED,
    { account: { charges: [], reserved: { implement: 14.9 } } },
    {},
    'escalate budget',
  ],
  ['merged', PUSHED, MUST_FIX, pull({ state: 'merged' }), 'merged'],
  ['closed', PUSHED, MUST_FIX, pull({ state: 'closed' }), 'closed'],
  ['not reviewed', PUSHED, {}, {}, 'review: review'],
  ['reviewed, not posted', PUSHED, review({ posted: false }), {}, 'wake-up: watch-ci'],
  ['clean and green', PUSHED, review(), {}, 'wake-up: watch-ci'],
  ['promoted', PUSHED, { ...review(), promoted: HEAD }, pull({ draft: false }), 'ready'],
  [
    'a person pushed to a ready one',
    PUSHED,
    { ...review(), promoted: HEAD },
    { ...pull({ draft: false }), ...moved(false) },
    'recheck: validate',
  ],
  ['a bot pushed', PUSHED, review(), moved(true), 'recheck: validate'],
  ['another base', PUSHED, review(), pull({ base: 'release' }), 'recheck: validate'],
  ['another merge base', PUSHED, review(), pull({ mergeBase: OTHER }), 'recheck: validate'],
  ['a bot pushed, stopped', PUSHED, { ...review(), pause: { why: 'stopped' } }, moved(true), 'stopped'],
  ['a person pushed, reviewed since', PUSHED, { ...MUST_FIX, pause: { why: 'pushed' } }, {}, 'needs-person'],
  ['their head is adopted', PUSHED, { ...MUST_FIX, pause: { why: 'pushed' } }, commented('continue'), `fix: ${BUILD}`],
  [
    'our own push, unrecorded',
    PUSHED,
    { ...MUST_FIX, pushing: OTHER, ...KEPT(true) },
    moved(false),
    'fix: validate publish review',
  ],
  ['incomplete review', PUSHED, review({ gaps: ['x'] }), {}, 'review: review'],
  [
    'two incomplete reviews',
    PUSHED,
    { ...review({ gaps: ['x'] }), ...counts({ failedReviews: 2 }) },
    {},
    'escalate cap',
  ],
  ['findings', PUSHED, MUST_FIX, {}, `fix: ${BUILD}`],
  ['findings, CI running', PUSHED, MUST_FIX, ci('pending'), 'awaiting-ci'],
  ['findings, CI held', PUSHED, MUST_FIX, ci('held'), `fix: ${BUILD}`],
  ['findings, no approval', PUSHED, MUST_FIX, { approvalHolds: false }, 'needs-person'],
  ['findings in the third round', PUSHED, { ...MUST_FIX, ...counts({ rounds: 3 }) }, {}, 'escalate cap'],
  ['findings, stopped', PUSHED, { ...MUST_FIX, pause: { why: 'stopped' } }, {}, 'stopped'],
  [
    'a fix while stopped and capped',
    PUSHED,
    { ...MUST_FIX, ...counts({ rounds: 3 }), pause: { why: 'stopped' } },
    commented('fix'),
    `fix: ${BUILD}`,
  ],
  ['red, not judged', PUSHED, {}, ci('failed'), 'wake-up: watch-ci'],
  ['red, caused by the change', PUSHED, judged(true), ci('failed'), `fix: ${BUILD}`],
  [
    'red, caused by the change, six pushes',
    PUSHED,
    { ...judged(true), ...counts({ pushes: 6 }) },
    ci('failed'),
    'escalate cap',
  ],
  ['red, not caused by the change', PUSHED, { ...judged(false), ...review() }, ci('failed'), 'awaiting-ci'],
  ['conflicted', PUSHED, review(), pull({ conflicted: true }), `fix: ${BUILD}`],
  ['CI that will wake us', PUSHED, { ...review(), ...recorded('pending') }, ci('pending'), 'awaiting-ci'],
  ['CI that will not', PUSHED, { ...review(), ...recorded('pending') }, ci('pending', null), 'wake-up: watch-ci'],
  ['CI overdue', PUSHED, { ...review(), ...recorded('timed-out', { until: 0 }) }, ci('pending', null), 'awaiting-ci'],
  [
    'green too soon after the push',
    PUSHED,
    { ...review(), promoted: HEAD, ...recorded('green', { since: NOW }) },
    pull({ draft: false }),
    'wake-up: watch-ci',
  ],
  [
    'released long after it was held',
    PUSHED,
    { ...review(), ...recorded('held', { until: 0 }) },
    ci('pending', null),
    'wake-up: watch-ci',
  ],
  [
    'a check that decides was skipped',
    PUSHED,
    { ...review(), ...recorded('skipped') },
    {
      config: Config.parse({ ci: { only: ['lint', 'test'] } }),
      ci: { checks: [check('skipped'), { ...check('passed'), name: 'lint' }], required: [] },
    },
    'awaiting-ci',
  ],
  ['a person put it back to draft', PUSHED, { ...review(), promoted: HEAD }, {}, 'review: review'],
  ['we put it back to draft, and died', PUSHED, { ...MUST_FIX, promoted: HEAD, demoting: true }, {}, `fix: ${BUILD}`],
  ['too many passes', PUSHED, counts({ passes: 25 }), {}, 'escalate cap'],
];

const configured = (settings) => ({ config: Config.parse(settings) });
const SPENT = { account: { budget: 15, charges: [{ usd: 14.9 }], reserved: {} } };
const diagnosed = (found) => ({ diagnosis: newDiagnosis({ found }) });
const TO_COPILOT = { approval: { digest: DIGEST, delegate: true } };
const copilot = (state) => ({ delegation: { ...newDelegation(0), assigned: true, copilot: state } });
const COPILOTS = {
  work: { ...PUSHED.work, ...TO_COPILOT, ...copilot('finished'), pull: { number: 2, ours: false } },
  world: PUSHED.world,
};
const MERGED = { work: { ...PUSHED.work, ...review() }, world: { ...PUSHED.world, ...pull({ state: 'merged' }) } };
const evidence = (retroEvidence) => ({ ...commented('retro'), retroEvidence });
const LESSONS = { incidents: 2, digest: DIGEST };
const WATCHED = {
  work: { head: HEAD, mergeBase: BASE, pull: { number: 2, ours: false }, watched: true },
  world: { ...pull({ draft: false }), branch: PUSHED.world.branch },
};
const WANTED = { reviewOnly: { wanted: true } };

const FEATURES = [
  ['diagnose: asked for', NEW, {}, commented('diagnose'), 'diagnose: implement validate'],
  ['diagnose: configured', NEW, {}, configured({ diagnose: true }), 'diagnose: implement validate'],
  ['diagnose: a reproduction is kept', NEW, { ...diagnosed(null), ...KEPT(true) }, {}, 'diagnose: validate'],
  ['diagnose: reproduced', NEW, diagnosed({ outcome: 'loop' }), {}, 'first: plan'],
  ['diagnose: overruled by asking for a plan', NEW, diagnosed(null), commented('plan'), 'first: plan'],
  ['diagnose: no budget', NEW, SPENT, commented('diagnose'), 'escalate budget'],

  ['delegate: approved', APPROVED, TO_COPILOT, {}, 'delegate: publish'],
  ['delegate: too many passes', APPROVED, { ...TO_COPILOT, ...counts({ passes: 25 }) }, {}, 'escalate cap'],
  ['delegate: assigned', APPROVED, { ...TO_COPILOT, ...copilot('working') }, {}, 'delegated'],
  ['delegate: taken back', APPROVED, { ...TO_COPILOT, ...copilot('working') }, commented('code'), `first: ${BUILD}`],
  ['delegate: Copilot is at work', COPILOTS, copilot('working'), {}, 'delegated'],
  ['delegate: Copilot failed', COPILOTS, copilot('failed'), {}, 'needs-person'],
  ['delegate: Copilot has finished', COPILOTS, {}, {}, 'review: review'],
  ['delegate: no budget for a review', COPILOTS, SPENT, {}, 'escalate budget'],
  ['delegate: findings', COPILOTS, MUST_FIX, {}, 'wake-up: ask-copilot-for-changes'],
  ['delegate: findings in the third round', COPILOTS, { ...MUST_FIX, ...counts({ rounds: 3 }) }, {}, 'escalate cap'],
  ['delegate: findings, and no budget to review a fix', COPILOTS, { ...MUST_FIX, ...SPENT }, {}, 'escalate budget'],
  ['delegate: clean and green', COPILOTS, review(), {}, 'wake-up: approve-copilot'],

  ['retro: asked for', MERGED, {}, commented('retro'), 'retro: plan'],
  ['retro: automatic', MERGED, {}, configured({ retro: { auto: true } }), 'retro: plan'],
  ['retro: turned off', MERGED, {}, configured({ retro: { auto: false } }), 'merged'],
  ['retro: something to read', MERGED, {}, evidence(LESSONS), 'retro: plan'],
  ['retro: a clean run', MERGED, {}, evidence({ ...LESSONS, incidents: 0 }), 'retro: file-proposals'],
  [
    'retro: nothing new',
    MERGED,
    { retro: { state: 'done', read: DIGEST } },
    evidence(LESSONS),
    'retro: file-proposals',
  ],
  ['retro: the evidence could not be read', MERGED, {}, evidence({ failure: 'x' }), 'retro: file-proposals'],
  ['retro: no budget', MERGED, SPENT, evidence(LESSONS), 'retro: file-proposals'],
  ['retro: after the last pass allowed', MERGED, counts({ passes: 25 }), evidence(LESSONS), 'retro: plan'],

  ['review-only: wanted', WATCHED, {}, WANTED, 'review: review'],
  ['review-only: not wanted', WATCHED, {}, { reviewOnly: { wanted: false } }, 'needs-person'],
  ['review-only: clean', WATCHED, review(), WANTED, 'ready'],
  ['review-only: findings are not fixed', WATCHED, MUST_FIX, WANTED, 'needs-person'],
  ['review-only: starts no further pass', WATCHED, {}, { ...WANTED, midPass: true }, 'needs-person'],
  ['review-only: no budget', WATCHED, SPENT, WANTED, 'escalate budget'],
  ['review-only: the pipeline only reviews too', WATCHED, {}, { reviewOnlyIfLeft: { wanted: true } }, 'review: review'],
  [
    'review-only: until a fix is asked for',
    WATCHED,
    MUST_FIX,
    { reviewOnlyIfLeft: { wanted: true }, ...commented('fix') },
    `fix: ${BUILD}`,
  ],

  [
    'reply: before the fix',
    PUSHED,
    review({ findings: [{ ...finding(), id: 'a-1.1', weight: 'must-fix' }] }),
    REPLIED,
    'reply: review',
  ],

  ['intake: due', NEW, {}, { sidePass: 'intake', ...configured({ triage: { budget: 2 } }) }, 'intake: plan, for $2'],
  ['ask: has no daily cap', NEW, {}, { sidePass: 'ask', isOverDailyCap: true }, 'ask: ask, for $1'],
  ['remember: spends nothing', NEW, {}, { sidePass: 'remember' }, 'remember: publish, for $0'],
  ['intake: too many today', NEW, {}, { sidePass: 'intake', isOverDailyCap: true }, 'decline'],
];

function describeStep({ step }) {
  if (step.kind === 'pass') return `${step.pass}: ${step.task ?? step.jobs.join(' ')}`;
  if (step.kind === 'side-pass') return `${step.pass}: ${step.jobs.join(' ')}, for $${step.allowance}`;
  if (step.kind === 'decline') return step.kind;
  return step.kind === 'idle' ? step.outcome : `escalate ${step.stop.reason}`;
}

test.each([...TABLE, ...FEATURES])('%s', (_name, stage, work, world, expected) => {
  expect(describeStep(nextStep(situation(stage, work, world)))).toBe(expected);
});

test('some situation leads to each kind of pass', () => {
  const reached = [...TABLE, ...FEATURES].map(
    ([, stage, work, world]) => nextStep(situation(stage, work, world)).step.pass,
  );
  expect(PassName.options.filter((pass) => !reached.includes(pass))).toEqual([]);
});

test('in any mix of those situations, nothing leads to a push without consent, or past the ceiling on passes', () => {
  const mix = fc.array(fc.constantFrom(...TABLE), { minLength: 1, maxLength: 3 });
  const verbs = fc.array(fc.constantFrom(...VERBS), { maxLength: 3 });
  const holds = fc.property(mix, verbs, (rows, givenVerbs) => {
    const merged = (column) => Object.assign({}, ...rows.map((row) => row[column]));
    const commands = givenVerbs.flatMap((verb) => commented(verb).commands);
    const given = situation(rows[0][1], merged(2), { ...merged(3), commands });
    const { step, ledger } = nextStep(given);
    if (step.kind !== 'pass') return;
    expect(ledger.work.counts.passes).toBeLessThanOrEqual(given.config.caps.passes);
    const asked = givenVerbs.includes('fix') && ledger.work.pull;
    const approved =
      (given.approvalHolds || givenVerbs.includes('approve')) &&
      given.plan?.state === 'intact' &&
      !step.jobs.includes('plan');
    const gated =
      step.jobs.includes('approve') || (given.gate === 'none' && (step.jobs.includes('plan') || ledger.work.approval));
    expect(!step.jobs.includes('publish') || Boolean(asked || approved || gated)).toBe(true);
  });
  fc.assert(holds, { seed: 1, numRuns: 2000 });
});

test.each([
  ['none', { ci: { checks: [], required: [] } }],
  ['held', ci('held')],
  ['skipped', ci('skipped')],
  ['timed-out', ci('pending', null)],
])(
  'CI that is %s is left to a person and not escalated, and `continue` sees that it has passed since',
  (state, world) => {
    const work = { ...review(), ...recorded(state, { until: 0 }) };
    expect(describeStep(nextStep(situation(PUSHED, work, world)))).toBe('awaiting-ci');
    const later = { ...ci('passed'), ...commented('continue') };
    expect(describeStep(nextStep(situation(PUSHED, work, later)))).toBe('wake-up: watch-ci');
  },
);

test.each([
  ['it comes to conflict with its base', {}, pull({ conflicted: true })],
  ['its CI turns red', judged(true), ci('failed')],
])("a fix of somebody's pull request that has ended clean is no consent for a push when %s", (_name, work, world) => {
  const request = { by: 'octo', words: '', done: true };
  const justFixed = { ...review(), plan: null, approval: null, pull: { number: 2, ours: false }, request };
  const theirs = { plan: null, requestHolds: true };
  const stepAfter = (before) =>
    describeStep(nextStep(situation(PUSHED, { ...before, ...work }, { ...theirs, ...world })));
  expect(stepAfter(justFixed)).toBe(`fix: ${BUILD}`);
  expect(stepAfter(nextStep(situation(PUSHED, justFixed, theirs)).ledger.work)).toBe('needs-person');
});

test("stats are told of a push of ours that lost its reply, and of a person's push", () => {
  const statsAfter = (work, world) =>
    nextStep(situation(PUSHED, { stats: { started: 0, pushed: HEAD }, ...work }, world)).ledger.work.stats;
  expect(statsAfter({ pushing: OTHER }, moved(true))).toEqual({ started: 0, pushed: OTHER });
  expect(statsAfter({}, moved(false))).toEqual({ started: 0, pushed: HEAD, personPushed: 'after' });
  expect(statsAfter({}, moved(true))).toEqual({ started: 0, pushed: HEAD });
});
