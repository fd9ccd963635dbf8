import { expect, test } from 'vitest';
import { gatherIssueContext } from '../../../src/context/issue-context/index.ts';
import { Config } from '../../../src/core/config/config.ts';
import { newLedger, newWork } from '../../../src/core/ledger/ledger.ts';
import { issueThread } from '../../../src/core/thread.ts';
import { createForge } from '../../../src/forge/adapter.ts';
import { githubConventions } from '../../../src/forge/github/conventions.ts';
import { route } from '../../../src/stages/route/index.ts';
import { listItems } from '../../../src/state/umbrella/items.ts';

const MARKER = '<!-- fix-issue:request digest=1 -->\n';
const author = { login: 'maintainer', bot: false };
const OPEN = { id: 1, thread: issueThread(1), author, body: 'For all.' };
const INTERNAL = { ...OPEN, id: 2, body: 'A secret.', internal: true };
const common = { open: true, repository: 'a/b', labels: [], author };
const ISSUES = [
  { ...common, ...issueThread(1), title: 'Umbrella', body: '- [ ] #2\n- [ ] #3' },
  {
    ...common,
    ...issueThread(2),
    title: 'A secret',
    body: `${MARKER}A secret.`,
    labels: ['secret'],
    confidential: true,
  },
  { ...common, ...issueThread(3), title: 'Plain', body: 'For all.' },
];

const find = async ({ number }) => ISSUES[number - 1];
const forge = createForge({
  ...githubConventions('example.test'),
  readRepository: async () => ({ name: 'a/b' }),
  readIssue: find,
  readPull: async () => ({ kind: 'pull', number: 4 }),
  listPulls: async () => [],
  listComments: async () => [OPEN, INTERNAL],
  listReviews: async () => [OPEN, INTERNAL],
  readComment: async ({ id }) => [OPEN, INTERNAL][id - 1],
  reviewThreads: { list: async () => [{ comments: [OPEN, INTERNAL] }, { comments: [INTERNAL, OPEN] }] },
  tracker: {
    findIssue: find,
    searchIssues: async () => ISSUES,
    listNewestIssues: async () => ISSUES,
    listSubIssues: async () => ISSUES.slice(1),
    listBlockers: async () => ISSUES,
  },
});

test('no read gives an internal comment', async () => {
  const { comments, reviews } = await forge.readPullState(4);
  const lists = [await forge.listComments(OPEN.thread), (await forge.readThread(OPEN.thread)).comments];
  expect([...lists, comments, reviews, await forge.listReviews(4)]).toEqual(Array(5).fill([OPEN]));
  expect([await forge.readComment(OPEN), await forge.readComment(INTERNAL)]).toEqual([OPEN, undefined]);
  expect(await forge.reviewThreads.list(4)).toEqual([{ comments: [OPEN] }]);
});

test('the tracker gives only our markers of a confidential issue, and no search finds it', async () => {
  const { tracker } = forge;
  const found = [await tracker.listNewestIssues(), await tracker.listSubIssues(1), await tracker.listBlockers(1)];
  expect(JSON.stringify(found)).not.toContain('secret');
  expect(await tracker.findIssue(issueThread(2))).toMatchObject({ title: '(confidential)', body: MARKER });
  expect(await tracker.searchIssues({ text: 'secret' })).toEqual([ISSUES[0], ISSUES[2]]);
});

test("a confidential issue is not shown to the planner, and is not taken as an umbrella's item", async () => {
  const services = { forge, progress: { note() {} }, signal: new AbortController().signal };
  const { issues, leftOut } = await gatherIssueContext(services, ISSUES[0], []);
  expect([issues.map(({ about }) => about), leftOut]).toEqual([
    ['#3, an open issue'],
    ['#2 does not exist, or is not public'],
  ]);
  const ledger = newLedger(newWork({ requester: '', base: 'main', budget: 1 }));
  expect(await listItems(forge, ISSUES[0], ledger, Config.parse({}))).toMatchObject([
    { title: '#2', held: 'is confidential' },
    { title: 'Plain', held: null },
  ]);
});

test('no work starts on a confidential issue', async () => {
  const services = { forge, mode: { kind: 'terminal' }, run: { id: 'terminal-1' } };
  await expect(route(services, { thread: issueThread(2) })).rejects.toThrow('Issue 2 is confidential');
});
