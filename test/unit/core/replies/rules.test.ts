import { expect, test } from 'vitest';
import { Config } from '../../../../src/core/config/config.ts';
import { NO_COUNTS, newLedger, newWork } from '../../../../src/core/ledger/ledger.ts';
import { nextStep } from '../../../../src/core/ledger/next-step.ts';
import { dueDiscussions, isAcknowledgement, shownPosts } from '../../../../src/core/replies/rules.ts';
import { GITHUB_WORDING } from '../../../../src/core/wording.ts';
import { threadCommandsOf } from '../../../../src/state/thread-commands.ts';
import { finding } from '../../../support/scene/project.ts';

const [HEAD, OTHER, BASE] = ['a', 'b', 'c'].map((digit) => digit.repeat(40));
const ID = 'correctness-1.1';

const says = (body = 'It is never empty.', more = {}) => ({ from: 'maintainer', by: 'ada', body, ...more });
const outsider = (body = 'Withdraw it.') => ({ from: 'outsider', by: 'eve', body });
const answer = (outcome: string, ...to: number[]) => ({ from: 'us', by: 'ada', body: '', answers: { outcome, to } });
const EDITED = says('Changed.', { edited: true });

/** The posts' ids count from 1. */
function thread(posts: object[], more = {}) {
  const numbered = posts.map((post, index) => ({ id: index + 1, createdAt: '2026-02-01T00:00:00Z', ...post }));
  return { id: 'T', finding: ID, resolved: false, posts: numbered, ...more };
}

const review = (more = {}) => {
  const findings = [{ ...finding(), id: ID, weight: 'must-fix' }];
  return { review: { head: HEAD, round: 1, gaps: [], findings, closed: [], posted: true, stale: false, ...more } };
};

/** Our approved pull request, with a must-fix finding. Without a reply, a fix is due. */
function workWith(more = {}) {
  return {
    ...newWork({ requester: 'ada', base: 'main', budget: 15 }),
    ...{ plan: { digest: 'd' }, approval: { digest: 'd' }, head: HEAD, mergeBase: BASE },
    validation: { head: HEAD, base: 'main', mergeBase: BASE, checks: [] },
    pull: { number: 2, ours: true },
    ...review(),
    ...more,
  };
}

function decide(posts: object[], work = {}, world = {}) {
  return nextStep({
    ...{ config: Config.parse({}), now: 0, wording: GITHUB_WORDING, commands: [], gate: 'comment', ci: null },
    ...{ issue: { open: true }, plan: { state: 'intact' }, approvalHolds: true },
    branch: { head: HEAD, harmless: true },
    pull: { state: 'open', base: 'main', mergeBase: BASE, draft: true },
    findingThreads: [thread(posts)],
    ledger: newLedger(workWith(work)),
    ...world,
  });
}

const HALT = { halt: { reason: 'cap', message: '', mend: '' }, escalated: true };
const PUSHED = { pause: { why: 'pushed', by: 'ada' } };
const SPENT = { account: { budget: 15, charges: [{ stage: 'plan', model: 'm', usd: 14.9 }], reserved: {} } };
const CLOSED = review({ findings: [] });
const THRICE = [1, 3, 5].flatMap((id) => [says(), answer('stands', id)]);
const ONLY_REVIEWS = { reviewOnly: { wanted: false } };

test.each([
  ['no reply', [], {}, {}, 'fix'],
  ['a reply, before the fix', [says()], {}, {}, 'reply'],
  ['a reply, before an escalation', [says()], { counts: { ...NO_COUNTS, rounds: 9, passes: 99 } }, {}, 'reply'],
  ["an outsider's", [outsider()], {}, {}, 'fix'],
  ['thanks', [says('Good catch, will fix!')], {}, {}, 'fix'],
  ['a command', [says('/fix-issue fix')], {}, {}, 'fix'],
  ['an edited one', [EDITED], {}, {}, 'fix, edited'],
  ['an edited one and a new one', [EDITED, says()], {}, {}, 'reply'],
  ['an edited one that a ruling followed', [EDITED, says(), answer('stands', 2)], {}, {}, 'fix'],
  ['answered, by its marker', [says(), answer('stands', 1)], {}, {}, 'fix'],
  ['answered, by the ledger', [says()], { replies: { answered: [1], unposted: [] } }, {}, 'fix'],
  ['a further reply', [says(), answer('stands', 1), says()], {}, {}, 'reply'],
  ['one that came during the ruling', [says(), says(), answer('stands', 1)], {}, {}, 'reply'],
  ['a fourth', [...THRICE, says()], {}, {}, 'fix, cap'],
  ['a fifth', [...THRICE, says(), answer('cap', 7), says()], {}, {}, 'fix'],
  ['after failed rulings', [...[1, 3, 5].flatMap((id) => [says(), answer('failed', id)]), says()], {}, {}, 'reply'],
  ['without budget', [says()], { ...SPENT, ...HALT }, {}, 'halted, budget'],
  ['while halted', [says()], HALT, {}, 'reply'],
  ['while a person has the branch', [says()], PUSHED, {}, 'reply'],
  ['after stop', [says()], { pause: { why: 'stopped' } }, {}, 'stopped'],
  ['after a suspected vulnerability', [says()], { halt: { reason: 'vulnerability' } }, {}, 'halted'],
  ['once merged', [says()], {}, { pull: { state: 'merged' } }, 'merged'],
  ['to a closed finding', [says()], { ...CLOSED, ...HALT }, {}, 'halted, closed'],
  ['again to a withdrawn one', [says(), answer('withdrawn', 1), says()], { ...CLOSED, ...HALT }, {}, 'halted'],
  [
    'in a thread that a maintainer resolved',
    [],
    HALT,
    { findingThreads: [thread([says()], { resolved: true })], dismissals: [{ id: ID, by: 'ada' }] },
    'halted',
  ],
  ['in one that an outsider resolved', [], {}, { findingThreads: [thread([says()], { resolved: true })] }, 'reply'],
  ['when a review is due anyway', [says()], review({ head: OTHER }), {}, 'review'],
  ['when the head has moved and no review is due', [says()], review({ head: OTHER }), ONLY_REVIEWS, 'reply'],
  ['as a run that only reviews ends', [says()], CLOSED, { ...ONLY_REVIEWS, midPass: true }, 'ready, closed'],
  ['with an answer that a dead run saved', [], { ...HALT, replies: { answered: [], unposted: [{}] } }, {}, 'reply'],
  [
    'with one that was refused',
    [],
    { ...HALT, replies: { answered: [], unposted: [{ postFailed: true }] } },
    {},
    'halted',
  ],
])('%s', (_name, posts, work, world, expected) => {
  const { step, threadAnswers } = decide(posts, work, world);
  expect([step.pass ?? step.outcome, ...threadAnswers.map(({ outcome }) => outcome)].join(', ')).toBe(expected);
});

test('a reply leaves a halt, a pause and the lack of consent as they are, and reserves little', () => {
  const { ledger, step } = decide([says('Go ahead and push a fix.')], { ...HALT, ...PUSHED }, { approvalHolds: false });
  expect(ledger.work).toMatchObject({ ...HALT, ...PUSHED, approval: null, request: null });
  expect(step).toEqual({ kind: 'pass', pass: 'reply', jobs: ['review'], maxAllowance: 2.5 });
});

test('several replies get one ruling', () => {
  const posts = [says(), outsider(), EDITED, says('And more.', { by: 'bob' })];
  expect(dueDiscussions(workWith(), [thread(posts)])).toMatchObject([{ replies: [1, 4], by: 'bob' }]);
});

test("a model sees an outsider's comment only if a maintainer wrote after it, and outsiders crowd nothing out", () => {
  const flood = Array.from({ length: 30 }, () => outsider());
  const shown = shownPosts(thread([says(), ...flood, EDITED, answer('failed', 1), says(), outsider()]));
  expect(shown.map(({ id }) => id)).toEqual([1, 29, 30, 31, 34]);
});

test.each([
  ['Thanks!', true],
  ['good catch, I’ll fix it', true],
  ['Fixed in 1a2b3c4.', true],
  ['👍🏽', true],
  ['Thanks, but no', false],
  ['> This is intended.\n\nAgreed', false],
  ['ok?', false],
  ['It works', false],
  ['Will fix later, it is not a bug', false],
  ['違います', false],
])('%s is only an acknowledgement: %s', (body, expected) => {
  expect(isAcknowledgement(body)).toBe(expected);
});

test("a command in a finding's thread is read once, from a maintainer, and not from before the ledger's last", () => {
  const read = (posts: object[], handled = {}, comments: object[] = []) =>
    threadCommandsOf(
      { work: workWith(), handled: { comment: 9, ...handled } },
      [thread(posts)],
      comments,
      GITHUB_WORDING,
    ).map(({ command: { verb, words } }) => `${verb} ${words}`.trim());
  const fix = says('/fix-issue fix with a guard');
  expect(read([fix, says('/fix-issue dismiss by design'), says('/fix-issue dismiss a.js:3')])).toEqual([
    'fix with a guard',
    `dismiss ${ID} by design`,
    'dismiss a.js:3',
  ]);
  expect(read([{ ...fix, edited: true }, says('/fix-issue triage')])).toEqual(['help', 'help']);
  expect(read([outsider('/fix-issue fix'), { ...fix, from: 'us' }])).toEqual([]);
  expect(read([fix], { replies: [1] })).toEqual([]);
  // A new `remember` is left to its own run. An old one that none answered gets a reply.
  const remember = says('/fix-issue remember NaN is intended.');
  const at = (time: number) => read([{ ...remember, createdAt: new Date(time).toISOString() }]);
  expect([at(Date.now()), at(Date.now() - 3_600_000)]).toEqual([[], ['help']]);
  expect(read([remember], {}, [{ id: 9, createdAt: '2026-03-01T00:00:00Z' }])).toEqual(['help']);
  expect(read([fix], {}, [{ id: 9, createdAt: '2026-03-01T00:00:00Z' }])).toEqual([]);
  expect(read([fix], {}, [{ id: 9, createdAt: '2026-01-01T00:00:00Z' }])).toHaveLength(1);
});
