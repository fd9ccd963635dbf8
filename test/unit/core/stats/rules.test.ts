import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { parseSince } from '../../../../src/cli/flag-values.ts';
import { markdownForTerminal } from '../../../../src/cli/terminal/markdown.ts';
import { decodeLedger, ledgerJson } from '../../../../src/core/ledger/format.ts';
import { marker } from '../../../../src/core/ledger/markers.ts';
import { piecesOf, withFollowUpsJoined } from '../../../../src/core/stats/pieces.ts';
import {
  withClosedCounted,
  withOwnPush,
  withPersonsPush,
  withTimeRecorded,
} from '../../../../src/core/stats/record.ts';
import { resultOf } from '../../../../src/core/stats/results.ts';
import { isReverted, parseRevert } from '../../../../src/core/stats/reverts.ts';
import { earlierWithCurrent, summariseWork } from '../../../../src/core/stats/summary.ts';
import { totalsOf } from '../../../../src/core/stats/totals.ts';
import { newStopRecord } from '../../../../src/core/stop.ts';
import { STATUS_WORDS } from '../../../../src/forge/github/ledger-search.ts';
import { statsReport } from '../../../../src/render/stats.ts';
import { ledgerWith, statusWith } from '../../../support/ledgers.ts';

const [A, B] = ['a'.repeat(40), 'b'.repeat(40)];
const VERSION_1 = readFileSync(new URL('../../../formats/v1/status-comment.md', import.meta.url), 'utf8');
const ISSUE = { kind: 'issue', number: 1, title: 'A bug', open: true };
const MONDAY = Date.parse('2026-11-02T00:00:00Z') / 1000;
const at = (seconds: number) => new Date((MONDAY + seconds) * 1000).toISOString();

const pieces = (ledger, more = {}) =>
  piecesOf({ thread: ISSUE, ledger, createdAt: at(0), comments: [], lacksOverflow: false, ...more });
const result = (work, pull?, thread = {}) =>
  resultOf(pieces(ledgerWith(work), { thread: { ...ISSUE, ...thread } })[0], pull);
const halted = (message = 'It ran out.') => ({ outcome: 'halted', halt: newStopRecord('budget', message, '') });

test('the first plan and the first ready count, and work without a start records nothing', () => {
  const planned = withTimeRecorded(ledgerWith().work, 'planned', 5000);
  expect(withTimeRecorded(planned, 'planned', 9000).stats.planned).toBe(5);
  const old = decodeLedger(VERSION_1).work;
  expect(withOwnPush(withTimeRecorded(old, 'ready', 1), A)).toBe(old);
});

test("a person's push is remembered when we push on top of it", () => {
  const touched = withPersonsPush(withOwnPush(ledgerWith().work, A));
  expect(touched.stats).toMatchObject({ pushed: A, personPushed: 'after' });
  expect(withPersonsPush(withOwnPush(touched, B)).stats).toMatchObject({ pushed: B, personPushed: 'before' });
});

test('a finding is counted once, by how it ended', () => {
  const findings = ['security-1.1', 'my-lens-2-1.1'].map((id) => ({ id, lens: id.slice(0, -4) }));
  const closed = [
    { id: 'security-1.1', how: 'resolved' },
    { id: 'my-lens-2-1.1', how: 'refuted' },
    { id: 'security-1.9', how: 'resolved' },
  ];
  const dismissed = [{ id: 'my-lens-2-3.1' }, {}, { id: 'scope-1.1', withdrawn: { reason: '' } }];
  expect(
    summariseWork(withClosedCounted({ ...ledgerWith().work, review: { findings }, dismissed }, closed)).findings,
  ).toEqual({
    security: { fixed: 1 },
    'my-lens-2': { withdrawn: 1, dismissed: 1 },
    scope: { withdrawn: 1 },
    '': { dismissed: 1 },
  });
});

test('however often work is replaced, no dollar is lost and the ledger stays small', () => {
  const closed = Object.fromEntries(
    ['correctness', 'conventions', 'coverage', 'tester'].map((lens) => [lens, { fixed: 3 }]),
  );
  const stats = { started: MONDAY, planned: MONDAY, ready: MONDAY, pushed: A, closed };
  const ledger = ledgerWith({ usd: 1.2345678901234567, pull: 12_345, branch: `fix/12345-${'x'.repeat(40)}`, stats });
  for (let count = 0; count < 150; count++) ledger.earlier = earlierWithCurrent(ledger);
  expect(ledger.earlier.reduce((sum, { spent }) => sum + spent, 0)).toBeCloseTo(150 * 1.23456789);
  expect(ledger.earlier.at(-20).summary).toMatchObject({ pushed: A, wasReady: true, findings: closed });
  expect(ledgerJson(ledger.earlier).length).toBeLessThan(14_000);
});

test('a ledger of format 1 gets its times from its comments, and says what it lacks', () => {
  const ledger = decodeLedger(VERSION_1);
  const comments = [
    { body: marker('plan', { digest: 'x' }), createdAt: at(60) },
    { body: marker('call', { why: 'halted' }), createdAt: at(300) },
    { body: marker('call', { why: 'ready' }), createdAt: at(900) },
  ];
  expect(resultOf(pieces(ledger, { comments })[0], { state: 'open' })).toMatchObject({
    ...{ date: MONDAY, secondsToPlan: 60, secondsToReady: 900, ready: true, hasAllFindings: false },
    stop: { cause: 'checks' },
  });
  // It was pushed to three times, so a person's commit may lie between ours.
  expect(pieces(ledger)[0].pushed).toBeUndefined();
  expect(summariseWork({ ...ledger.work, history: ['Once.'], kept: null }).pushed).toBe(ledger.work.head);
  // A status comment that was rebuilt is newer than the plan, and shows no start.
  expect(resultOf(pieces(ledger, { comments, createdAt: at(600) })[0]).secondsToReady).toBeNull();

  const earlier = [{ pull: 7, branch: 'old', spent: 2 }];
  const all = pieces({ ...ledger, earlier, taken: [{ pull: 5 }, { pull: 7 }] }, { comments }).map((piece) =>
    resultOf(piece, { state: 'merged' }),
  );
  expect(totalsOf(all)).toMatchObject({
    started: 3,
    ready: { value: 0, known: 1, of: 3 },
    cost: { known: 2, of: 3 },
    secondsToPlan: { value: null, known: 0, of: 3 },
    findings: { known: 0, of: 3 },
  });
});

test('search can find the status comments of every release', () => {
  for (const body of [VERSION_1, statusWith(), statusWith(halted())])
    for (const word of STATUS_WORDS) expect(body.replace(/<!--.*?-->/gs, '')).toContain(word);
});

test.each([
  ['under way', {}, undefined, {}, undefined],
  ['merged, though the ledger says halted', { ...halted(), pull: 2 }, { state: 'merged' }, {}, undefined],
  ['halted', halted(), undefined, {}, 'budget'],
  ['halted, and then closed', { ...halted(), pull: 2 }, { state: 'closed' }, {}, 'budget'],
  ['waiting', { outcome: 'awaiting-approval' }, undefined, {}, 'awaiting-approval'],
  ['closed, though the ledger waits', { outcome: 'awaiting-approval' }, undefined, { open: false }, 'closed'],
  ['closed, though the ledger says ready', { outcome: 'ready', pull: 2 }, { state: 'closed' }, {}, 'closed'],
  ['under way, with a pull request that cannot be read', { pull: 2 }, undefined, {}, undefined],
])('why work stopped: %s', (_name, work, pull, thread, cause) => {
  expect(result(work, pull, thread).stop?.cause).toBe(cause);
});

test('a later ledger on the pull request adds only its own cost', () => {
  const charges = [
    { stage: 'earlier passes', model: 'x', usd: 3 },
    { stage: 'implement', model: 'x', usd: 2 },
  ];
  const later = ledgerWith({
    pull: 2,
    stats: undefined,
    history: ['More.'],
    account: { budget: 9, charges, reserved: {} },
  });
  const both = [
    ...pieces(ledgerWith({ usd: 4, pull: 2, stats: { started: 1, pushed: A } })),
    ...pieces(later, { thread: { ...ISSUE, kind: 'pull', number: 2 } }),
  ];
  expect(withFollowUpsJoined(both)).toMatchObject([{ cost: 6, pushed: undefined }]);
});

test.each([
  [`Revert it\n\nThis reverts commit ${A}.`, true],
  [`Revert "Other"\n\nThis reverts commit ${B}.`, false],
  [`Revert "Fix the mean"\n\nThis reverts commit ${B}.`, false],
  ['Undo (#9)\n\nReverts Octo/demo#7', true],
  ['Revert "Fix the mean" (#9)\n\nReverts other/demo#7', false],
  ['Undo\n\nReverts octo/demo#77', false],
  ['Undo\n\nThis reverts merge request !7', true, '!'],
  ['Undo\n\nReverts #7', false, '!'],
  ['Revert "Other (#7)"', false, null],
  ['revert #7', true],
  ['Add a flag\n\nIf it fails we can\nrevert #7.', false],
  ['revert: the mean (#7) (#9)', true],
  ['revert(maths): "Fix the mean" (#9)', true],
  ['revert: Fix the mean', true],
  ['Revert "Fix the mean (#7)" and what needs it (#9)', true],
  ['Revert "Fix the mean (#3)" (#9)', false],
  ['Revert the workaround (#7)', false],
  ['Revert the lock file to unblock #7', false],
  ['Revert "Divide well"\n\nThis reverts commit 0123abc.', true],
  ['Revert "Fix the mean" (#9)', true],
  ['Revert "Divide well"', true],
  ['Do not revert #7', false],
])('%j reverts pull request 7: %s', (message, expected, pullSign = '#') => {
  const commit = (sha: string, subject: string, committedAt = 5) => ({ sha, subject, author: sha, committedAt });
  const change = { number: 7, title: 'Fix the mean', commits: [commit(A, 'Divide well')] };
  const { shas, ...named } = parseRevert(message, { repository: 'octo/demo', pullSign });
  const known = shas.filter((sha) => sha === A || sha === B);
  const revert = { ...commit('c', 'Revert', 9), ...named, commits: known.map((sha) => commit(sha, '')) };
  expect(isReverted(change, [revert])).toBe(expected);
  if (named.title && known.length === 0) expect(isReverted(change, [{ ...revert, committedAt: 1 }])).toBe(false);
});

const WORK = [
  result({ usd: 2, pull: 2, stats: { started: MONDAY + 6.9 * 86_400 } }, { state: 'merged', unchanged: true }),
  result(
    { usd: 4, ...halted('Ask @octo | `x` <b>\n# Fixes #3'), stats: { started: MONDAY + 14 * 86_400 } },
    undefined,
    { title: '[a](http://x.test) @team' },
  ),
  result(
    { outcome: 'halted', halt: newStopRecord('checks', 'The secret leaks.', ''), stats: { started: MONDAY } },
    undefined,
    { confidential: true, title: 'A secret' },
  ),
];
const report = (view = {}, work = WORK) =>
  statsReport(
    { ...totalsOf(work), work, unreadable: [], undated: 0, historyProblem: null },
    { scope: 'octo/demo', pullRequest: 'pull request', nameOf: ({ number }) => `#${number}`, ...view },
  );

test('work counts in the week in which it started, and failed work adds to the cost of what was merged', () => {
  expect(totalsOf(WORK)).toMatchObject({
    costPerMerged: { value: 7 },
    weeks: [
      { week: '2026-11-02', started: 2, merged: 1, cost: 3 },
      { week: '2026-11-09', started: 0 },
      { week: '2026-11-16', started: 1 },
    ],
  });
  expect(totalsOf(WORK.slice(1)).costPerMerged.value).toBeNull();
  const unknown = { value: null, known: 0, of: 1 };
  expect(totalsOf([result({ pull: 2 })])).toMatchObject({ merged: unknown, reverted: unknown, costPerMerged: unknown });
});

test('the report keeps titles and messages as text, and tells nothing of a confidential issue', () => {
  const markdown = report();
  expect(markdown).toContain('| Later reverted | not known | 0 of 1 |');
  expect(markdown).toContain('  bar [2, 0, 1]\n  line [1, 0, 0]');
  expect(markdown).toContain('#1 (confidential) |');
  expect(markdown).not.toMatch(/secret|@octo|@team|Fixes #3|[^\\]<b>|\[a\]\(/);
  expect(JSON.stringify(WORK)).not.toContain('secret');
  expect(report({}, [])).toContain('There is no work yet.');
  expect(report({ since: MONDAY * 1000 }, [])).toContain('since 2026-11-02\n');
  expect(report({ since: (MONDAY + 3660) * 1000 }, [])).toContain('since 2026-11-02 01:01 UTC');
});

test.each([100, 60, 53, 45])('the report fits a terminal of %i columns', (columns) => {
  const text = markdownForTerminal(report({ columns }), { colour: false, width: columns });
  expect(Math.max(...text.split('\n').map((line) => line.length))).toBeLessThanOrEqual(columns);
  expect([text.includes('█░'), text.includes('xychart')]).toEqual([columns > 50, false]);
});

test('--since takes a date or a duration', () => {
  expect(parseSince('2026-11-02')).toBe(MONDAY * 1000);
  for (const text of ['2w', '14 days', '336h']) expect((Date.now() - parseSince(text)) / 86_400_000).toBeCloseTo(14);
  for (const text of ['2026-02-30', '3m', '30', 'May', '']) expect(() => parseSince(text)).toThrow('Give a date');
  expect(() => parseSince('2999-01-01')).toThrow('future');
});
