import { expect, test } from 'vitest';
import { terminalWording } from '../../../src/cli/terminal/wording.ts';
import { notProven } from '../../../src/core/checks/proof.ts';
import { parseConfig } from '../../../src/core/config/config-file.ts';
import { newDiagnosis } from '../../../src/core/diagnose/schema.ts';
import { type Ledger, newLedger, newWork } from '../../../src/core/ledger/ledger.ts';
import { notificationFor, personToMention } from '../../../src/core/ledger/notifications.ts';
import { raiseBudgetRemedy } from '../../../src/core/ledger/spend.ts';
import { newCiRecord, withPlanRejected } from '../../../src/core/ledger/work.ts';
import { newStopRecord } from '../../../src/core/stop.ts';
import { GITHUB_WORDING, type Wording } from '../../../src/core/wording.ts';
import { GITLAB_WORDING } from '../../../src/forge/gitlab/wording.ts';
import { report } from '../../../src/render/report.ts';
import { statusComment } from '../../../src/render/status.ts';

const config = parseConfig('', 'empty');
const [HEAD, LATER] = ['a'.repeat(40), 'b'.repeat(40)];
const plan = { url: null, type: 'bug', summary: 'Fix it.', criteria: { total: 1, covered: 1 }, gate: 'comment' };
const approved = { plan, approval: { by: 'octo', evidence: { kind: 'comment', id: 1 } } };
const ci = (state: string | null) => ({ ...newCiRecord(config, 0), state });
const pushed = { ...approved, head: HEAD, pull: { number: 2, url: '', ours: true, fork: false }, ci: ci(null) };
const leftToCi = (state: string) => ({ ...pushed, outcome: 'awaiting-ci', ci: ci(state) });
const STAYS_DRAFT = 'so the pull request stays a draft';
const paying = (job: string) => ({ account: { budget: 15, charges: [], reserved: { [job]: 1 } } });
const validation = (status: string) => ({
  head: HEAD,
  checks: [{ name: 't', run: 't', status }],
  log: '',
  blockedHosts: [],
});
const UNRELATED_FAILURE = { name: 'test', caused: false, explanation: 'The registry is down.' };
const halt = { reason: 'checks', message: 'It fails.', mend: '' };

function ledgerOf(work: object, pass?: string, more: object = {}): Ledger {
  const owner = pass ? { id: '1', attempt: 1, claim: 'one', pass, expires: null } : null;
  const fresh = newWork({ requester: 'octo', base: 'main', budget: 15 });
  return { ...newLedger({ ...fresh, ...work }), owner, ...more } as Ledger;
}

const shown = (ledger: Ledger) =>
  statusComment(ledger, 'The goal', { config, local: false, runUrl: null, wording: GITHUB_WORDING }).replace(
    /^.*\n/,
    '',
  );

test.each<[string, string | undefined, object, string]>([
  ['reproducing the bug', 'diagnose', { diagnosis: newDiagnosis(), ...paying('implement') }, '⏳ Reproduction'],
  ['planning', 'first', paying('plan'), '⏳ Plan'],
  ['the plan is waiting for approval', 'first', { plan }, 'comment `/fix-issue approve`'],
  ['the plan is waiting for approval', 'first', { plan: { ...plan, gate: 'terminal' } }, 'at the terminal'],
  ['starting the next pass', undefined, { plan: { ...plan, gate: 'environment' } }, 'Nothing for now'],
  ['implementing', 'first', { ...approved, ...paying('implement') }, '⬜ Proof'],
  ['fixing', 'fix', { ...pushed, ci: ci('red'), ...paying('implement') }, '❌ CI: red'],
  ['reviewing', 'fix', { ...pushed, ...paying('review') }, '⏳ Review'],
  ['reviewing', 'review', { ...pushed, ci: ci('pending'), ...paying('review') }, '⏳ CI: running'],
  ['CI is waiting for your approval', 'fix', { ...pushed, ci: ci('held') }, 'Approve the held runs'],
  [`no CI ran, ${STAYS_DRAFT}`, undefined, leftToCi('none'), 'set `ci: none`'],
  ['CI is waiting for your approval', undefined, leftToCi('held'), 'Approve the held runs'],
  [`CI skipped its checks, ${STAYS_DRAFT}`, undefined, leftToCi('skipped'), 'Mark it ready yourself to start them'],
  [`CI has not finished, ${STAYS_DRAFT}`, undefined, leftToCi('timed-out'), 'When it has finished'],
  [
    'CI fails, but not because of this change',
    undefined,
    { ...pushed, outcome: 'awaiting-ci', ci: { ...ci('red'), judged: { failures: [UNRELATED_FAILURE] } } },
    'The registry is down',
  ],
  ['stopped', undefined, { ...approved, outcome: 'halted', halt, validation: validation('failed') }, '❌ Checks'],
  ['stopped', undefined, { outcome: 'halted', halt }, '**Next:** Comment `/fix-issue`'],
  [
    'ready for your review',
    undefined,
    { ...pushed, outcome: 'ready', validation: { ...validation('passed'), proof: notProven('No test.') } },
    'No test proves this fix',
  ],
])('the status says "%s" (pass: %s, row %#)', (headline, pass, work, line) => {
  const status = shown(ledgerOf(work, pass));
  expect(status.split('\n')[0]).toBe(`### fix-issue: ${headline}`);
  expect(status).toContain(line);
});

test('the report has no row for steps that the work has not reached, and earlier work is not left out of the cost', () => {
  const status = shown(ledgerOf({ outcome: 'halted', halt }, undefined, { earlier: [{ spent: 2 }, { spent: 1 }] }));
  expect(status.split('<details>')[1]?.match(/(?<=^\*\*)\w+/gm)).toEqual(['Goal', 'Outcome', 'Cost', 'Next']);
  expect(status).toContain('$3.00 for earlier work');
});

const reported = (work: object, wording: Wording) =>
  report(ledgerOf(work), 'The goal', { config, local: false, runUrl: null, wording });

test('a report is worded for its front end, and what it quotes stays as it was written', () => {
  const message = 'The test expects "Comment `/fix-issue plan`".';
  const work = { outcome: 'halted', halt: newStopRecord('budget', message, raiseBudgetRemedy(15)) };
  const [posted, printed] = [GITHUB_WORDING, terminalWording(GITHUB_WORDING)].map((wording) => reported(work, wording));
  expect(posted).toContain('**Next:** To go on, comment `/fix-issue continue budget=30`.');
  expect(printed).toContain('**Next:** To go on, run again with `--budget 30`.');
  expect(printed).toContain(message);
});

test.each<object>([
  { outcome: 'ready' },
  { outcome: 'awaiting-ci', ci: ci('timed-out') },
  { outcome: 'awaiting-ci', ci: { ...ci('not-started'), checks: [{ name: 't', url: null, cause: 'draft' }] } },
  { outcome: 'needs-person', pause: { why: 'objected', by: null } },
  { outcome: 'needs-person' },
])('another forge needs only another wording for the report (row %#)', (work) => {
  const text = reported({ ...pushed, ...work }, { ...GITHUB_WORDING, pullRequest: 'merge request' });
  expect(text).toContain('merge request');
  expect(text).not.toMatch(/pull request|\[object/);
});

test("on GitLab no state of CI speaks of GitHub's things, or promises that anything follows by itself", () => {
  const wording = GITLAB_WORDING.about({ kind: 'issue', number: 7 });
  const causes = ['no-jobs', 'no-run', 'filter'].map((cause) => ({ name: cause, url: null, cause }));
  const states = ['pending', 'held', 'red', 'none', 'not-started', 'skipped', 'timed-out', 'conflicted'];
  for (const state of states) {
    const work = { ...pushed, outcome: 'awaiting-ci', ci: { ...ci(state), checks: causes, wakes: true } };
    const text = statusComment(ledgerOf(work), 'The goal', { config, local: false, runUrl: null, wording });
    expect.soft(text).toMatch(/\*\*Next:\*\*.*un `fix-issue run 7/);
    expect.soft(text).not.toMatch(/github|pull request|workflow|Actions|push-token|carr\w+ on when|`\/fix-issue/i);
  }
});

test('the cost table calls the judge a judge', () => {
  const account = { budget: 15, charges: [{ stage: 'triage', model: 'm', usd: 1 }], reserved: {} };
  expect(reported({ account }, GITHUB_WORDING)).toContain('| judge | m | $1.00 |');
});

test('whoever rejects their own plan is not told so, whatever the message says', () => {
  const afterRejection = (by: string) => {
    const { halt } = withPlanRejected(ledgerOf({}).work, { by, words: '' });
    return notificationFor(ledgerOf({ outcome: 'halted', halt: { ...halt, message: 'Reworded.' } }), undefined);
  };
  expect(afterRejection('octo')).toBeUndefined();
  expect(afterRejection('another')).toMatchObject({ why: 'halted' });
});

test('only a person is mentioned', () => {
  const names = ['octo-cat', 'dependabot[bot]', 'ghost', 'the command line', 'octo/team', 'octo\n@all', ''];
  expect(names.filter((requester) => personToMention({ requester }))).toEqual(['octo-cat']);
});

test('held CI is one notification for each head, whether or not a job waits for it', () => {
  const held = { ...pushed, ci: ci('held'), outcome: 'awaiting-ci' };
  const [waiting, resting, later] = [ledgerOf(held, 'first'), ledgerOf(held), ledgerOf({ ...held, head: LATER })].map(
    (ledger) => notificationFor(ledger, undefined),
  );
  expect(waiting).toEqual({ why: 'ci-held', at: resting?.at });
  expect(later).not.toEqual(waiting);
  expect(notificationFor(ledgerOf({ ...held, ci: ci('pending') }), undefined)).toBeUndefined();
});

test("a person's pushes are one notification until a command comes between them", () => {
  const paused = { ...pushed, outcome: 'needs-person', pause: { why: 'pushed', by: 'octo' } };
  const after = (head: string, comment: number, before = ledgerOf(paused, 'review')) =>
    notificationFor(ledgerOf({ ...paused, head }, undefined, { handled: { comment, reviews: [] } }), before);
  expect(after(LATER, 1)).toEqual(after(HEAD, 1));
  expect(after(LATER, 2)).not.toEqual(after(HEAD, 1));
  expect(after(HEAD, 2, ledgerOf(paused))).toBeUndefined();
});
