// What the stages rely on, tested alike on every forge.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { moment } from '../../src/core/clock.ts';
import { marker } from '../../src/core/ledger/markers.ts';
import { MAX_BODY } from '../../src/core/plan/plan-format.ts';
import { issueThread, pullThread, threadOf } from '../../src/core/thread.ts';
import { linksBlock } from '../../src/render/umbrella.ts';
import { formatReference, referenceInPath, referencesIn } from '../../src/text/issue/references.ts';
import { temporaryFolder } from '../unit/workspace/clone.ts';
import { FEATURES, type Feature, FILES, FORGES, ISSUE, type Site } from './forges.ts';

const THE_ISSUE = issueThread(1);
const PULL = { branch: 'fix', base: 'main', title: 'Accept empty input', body: 'It returns nothing.' };

const bodiesOf = (posts: { body: string }[]) => posts.map(({ body }) => body);

function openPull({ forge, commit }: Site) {
  commit(PULL.branch, { 'a.txt': 'one\ntwo\n' });
  return forge.openPull(PULL);
}

describe.each(FORGES)('$name', ({ has, start }) => {
  function always(name: string, body: (site: Site) => Promise<void>) {
    test(name, async () => {
      const site = await start();
      onTestFinished(() => expect(site.violations?.() ?? []).toEqual([]));
      await body(site);
    });
  }
  const given = (feature: Feature, ...rest: Parameters<typeof always>) => has.includes(feature) && always(...rest);
  const lacking = (feature: Feature, ...rest: Parameters<typeof always>) => !has.includes(feature) && always(...rest);

  always('has just the features that it is tested for', async ({ forge }) => {
    const found = Object.entries(FEATURES).flatMap(([name, isIn]) => (isIn(forge) ? name : []));
    expect(found.sort()).toEqual(has.toSorted());
  });

  always('reads files and branches, and compares commits', async ({ forge, commit }) => {
    const base = await forge.readBranchHead('main');
    const head = commit('fix', { 'a.txt': 'a\n' });
    commit('main', { 'b.txt': 'b\n' });
    expect(await forge.readRepository()).toMatchObject({ defaultBranch: 'main' });
    expect([await forge.readFile('README.md'), await forge.readFile('a.txt')]).toEqual([FILES['README.md'], undefined]);
    expect([await forge.readBranchHead('fix'), await forge.readBranchHead('gone')]).toEqual([head, undefined]);
    expect(await forge.compare('main', head)).toMatchObject({
      ...{ mergeBase: base, ahead: 1, behind: 1 },
      commits: [{ sha: head, parents: [base] }],
    });
  });

  always('reads an issue, and says when there is none', async ({ forge }) => {
    expect(await forge.readIssue(THE_ISSUE)).toMatchObject({ ...THE_ISSUE, ...ISSUE, open: true, labels: [] });
    await expect(forge.readIssue(issueThread(99))).rejects.toMatchObject({ reason: 'usage' });
    await expect(forge.readThread(issueThread(99))).rejects.toMatchObject({ reason: 'usage' });
  });

  always("keeps an issue's comments apart from its pull request's, in one order of ids", async (site) => {
    const { forge } = site;
    const pull = await openPull(site);
    const posted = [];
    for (const [index, thread] of [THE_ISSUE, pull, THE_ISSUE].entries())
      posted.push(await forge.addComment(thread, `${marker('reply')}\nNumber ${index}.`));
    const [first, onPull, last] = posted;
    expect(first.id < onPull.id && onPull.id < last.id).toBe(true);
    expect([first.thread, onPull.thread]).toEqual([THE_ISSUE, threadOf(pull)]);
    expect(await forge.isTrusted(first.author)).toBe(true);
    expect([await forge.listComments(THE_ISSUE), await forge.listComments(pull)]).toEqual([[first, last], [onPull]]);
    expect(await forge.readThread(THE_ISSUE, { pull: pull.number })).toMatchObject({ comments: [first, last] });
    expect(await forge.readThread(pull)).toMatchObject({
      issue: { ...threadOf(pull), title: PULL.title, open: true },
      comments: [onPull],
    });

    await forge.editComment({ thread: pull, id: onPull.id }, 'Changed.');
    expect(await forge.readComment({ thread: pull, id: onPull.id })).toMatchObject({ body: 'Changed.' });
    expect(await forge.readComment({ thread: pull, id: last.id + 1000 })).toBeUndefined();
  });

  always('takes a comment of the length that it names, which holds our longest', async ({ forge }) => {
    const { maxTextLength } = forge.capabilities;
    expect(maxTextLength).toBeGreaterThanOrEqual(MAX_BODY);
    await forge.addComment(THE_ISSUE, 'a'.repeat(maxTextLength));
    expect((await forge.listComments(THE_ISSUE))[0].body.length).toBe(maxTextLength);
  });

  always('takes a pull request from draft to merged', async (site) => {
    const { forge } = site;
    const { number, ...opened } = await openPull(site);
    expect(opened).toMatchObject({ ...PULL, kind: 'pull', state: 'open', draft: true, fork: false });
    expect(await forge.listPulls()).toMatchObject([{ number }]);
    expect(await forge.listPulls('other')).toEqual([]);

    const head = site.commit(PULL.branch, { 'b.txt': 'b\n' });
    await forge.setDraft(number, false, 'Ready.');
    expect(await forge.readPull(number)).toMatchObject({ title: PULL.title, head, draft: false, body: 'Ready.' });
    await forge.setDraft(number, true);
    expect(await forge.readPull(number)).toMatchObject({ title: PULL.title, draft: true, body: 'Ready.' });

    await forge.setDraft(number, false);
    site.merge({ number, branch: PULL.branch });
    expect([await forge.listPulls(), await forge.listPulls(PULL.branch)]).toMatchObject([[], [{ state: 'merged' }]]);
  });

  always('never answers with a pull request from before the moment asked for, or our own change', async (site) => {
    const { forge } = site;
    const { number, head } = await openPull(site);
    const since = moment();
    const changes: [() => Promise<unknown>, object][] = [
      [() => forge.editPull(number, 'Edited.'), { pull: { body: 'Edited.' } }],
      [() => forge.setDraft(number, false), { pull: { draft: false } }],
      [() => forge.postReview(number, { head, body: `${marker('review')}\nFine.`, inline: [] }), { reviews: [{}] }],
    ];
    for (const [change, expected] of changes) {
      await forge.readThread(THE_ISSUE, { pull: number });
      await change();
      expect(await forge.readPullState(number, { since })).toMatchObject(expected);
    }
    for (const hints of [() => ({ since: moment() }), () => ({ since, polling: true }), () => undefined]) {
      const pushed = site.commit(PULL.branch, { 'b.txt': `${moment()}\n` });
      expect((await forge.readPullState(number, hints())).pull.head).toBe(pushed);
    }
    expect(forge.hasWaitedSince(since)).toBe(false);
  });

  always('holds back a review with a refused comment, and repeats nothing at the next try', async (site) => {
    const { forge } = site;
    const { number, head } = await openPull(site);
    const inline = [
      { id: 'placed', path: 'a.txt', line: 2, body: 'Here.' },
      { id: 'outside', path: 'a.txt', line: 50, body: 'Nowhere.' },
    ];
    const body = `${marker('review')}\nTwo findings.`;
    const { refused } = await forge.postReview(number, { head, body, inline });
    expect(refused).toContain('outside');
    expect(await forge.listReviews(number)).toEqual([]);

    const rest = inline.filter(({ id }) => !refused.includes(id));
    expect(await forge.postReview(number, { head, body, inline: rest })).toEqual({ refused: [] });
    expect(await forge.listReviews(number)).toMatchObject([{ body, requestsChanges: false, approves: false }]);
    const threads = (await forge.reviewThreads?.list(number)) ?? [];
    expect(bodiesOf(threads.flatMap(({ comments }) => comments))).toEqual(bodiesOf(rest));
  });

  always('reads the references that it writes', async ({ forge: { syntax } }) => {
    const written = [issueThread(7), pullThread(8), { ...issueThread(9), repository: 'up/lib' }];
    const text = written.map((reference) => formatReference(syntax, reference)).join(' and ');
    const read = referencesIn(text, syntax).issues;
    expect(read.map((reference) => formatReference(syntax, reference)).join(' and ')).toBe(text);
    expect(read.map(({ number }) => number)).toEqual([7, 8, 9]);
  });

  given('sharedNumbers', "reads a pull request whose number was taken for an issue's", async (site) => {
    const pull = await openPull(site);
    const guess = issueThread(pull.number);
    expect(await site.forge.readIssue(guess)).toMatchObject(threadOf(pull));
    expect((await site.forge.readThread(guess)).issue).toMatchObject(threadOf(pull));
  });

  lacking('sharedNumbers', 'tells an issue from the pull request with its number', async (site) => {
    expect(await openPull(site)).toMatchObject(pullThread(1));
    expect(await site.forge.readIssue(issueThread(1))).toMatchObject({ kind: 'issue', title: ISSUE.title });
    expect(await site.forge.readIssue(pullThread(1))).toMatchObject({ kind: 'pull', title: PULL.title });
  });

  given('closingWords', 'keeps and reads our closing words, and no other link', async (site) => {
    const { forge } = site;
    const { number } = await openPull(site);
    await forge.editPull(number, linksBlock({ issue: 1, parent: '#5' }));
    expect(forge.syntax.issuesClosedBy((await forge.readPull(number)).body)).toMatchObject([THE_ISSUE]);
  });

  given('otherPeople', 'tells a maintainer from a stranger, and sees an edit', async ({ forge, commentAs }) => {
    for (const login of ['maintainer', 'stranger']) commentAs(login, 'Hello.');
    await forge.editComment(await forge.addComment(THE_ISSUE, 'Once.'), 'Twice.');
    const [maintainers, strangers, ours] = await forge.listComments(THE_ISSUE);
    expect([await forge.canWrite('maintainer'), await forge.canWrite('stranger')]).toEqual([true, false]);
    expect([await forge.isTrusted(maintainers.author), await forge.isTrusted(strangers.author)]).toEqual([true, false]);
    expect([await forge.wasEdited(maintainers), await forge.wasEdited(ours)]).toEqual([false, true]);
  });

  given('otherPeople', 'gives URLs that name their repository and thread', async (site) => {
    const { forge } = site;
    const pull = await openPull(site);
    const { name: repository } = await forge.readRepository();
    const urls = [pull.url, (await forge.addComment(THE_ISSUE, 'Hello.')).url];
    expect(urls.map((url) => referenceInPath(new URL(url), forge.syntax))).toEqual([
      { ...threadOf(pull), repository },
      { ...THE_ISSUE, repository },
    ]);
    expect(referencesIn(urls.join(' '), forge.syntax).issues).toHaveLength(2);
  });

  given('deleteComment', 'deletes a comment, and does not mind if it is gone', async ({ forge }) => {
    const comment = await forge.addComment(THE_ISSUE, 'Too much.');
    for (const _time of [1, 2]) await forge.deleteComment(comment);
    expect(await forge.listComments(THE_ISSUE)).toEqual([]);
  });

  given('labels', 'labels only the thread that is named', async (site) => {
    const { forge } = site;
    const [pull, since] = [await openPull(site), moment()];
    const read = async () => [
      (await forge.readPull(pull.number, { since })).labels,
      (await forge.readIssue(THE_ISSUE)).labels,
    ];
    expect(await forge.labels.ensure('stuck', { color: 'ededed', description: 'Needs a person' })).toBe(true);
    await forge.readThread(pull);
    await forge.labels.set(pull, 'stuck', true);
    expect(await read()).toEqual([['stuck'], []]);
    for (const thread of [pull, THE_ISSUE]) await forge.labels.set(thread, 'stuck', false);
    expect(await read()).toEqual([[], []]);
  });

  given('reviewThreads', 'opens a thread for an inline comment, and says who resolved it', async (site) => {
    const { forge } = site;
    const { number, head } = await openPull(site);
    const inline = [{ id: 'one', path: 'a.txt', startLine: 1, line: 2, body: 'Here.' }];
    await forge.postReview(number, { head, body: `${marker('review')}\nOne finding.`, inline });
    const [thread] = await forge.reviewThreads.list(number);
    expect(thread).toMatchObject({ path: 'a.txt', line: 2, resolved: false, resolvedBy: null });
    expect(bodiesOf(await forge.listComments(pullThread(number)))).not.toContain('Here.');
    await forge.reviewThreads.resolve(number, thread.id);
    expect(await forge.reviewThreads.list(number)).toMatchObject([
      { resolved: true, resolvedBy: thread.comments[0].author },
    ]);
  });

  given('reviewThreads', "reads a thread's replies with their authors and edits, and replies there", async (site) => {
    const { forge } = site;
    const { number, head } = await openPull(site);
    const inline = [{ id: 'one', path: 'a.txt', line: 2, body: 'Here.' }];
    await forge.postReview(number, { head, body: `${marker('review')}\nOne finding.`, inline });
    const read = async () => (await forge.reviewThreads.list(number))[0];
    const { id } = await read();
    site.replyAs('maintainer', id, 'Why?');
    site.replyAs('stranger', id, 'Yes, why?');
    const thread = await read();
    site.editReply(thread.comments[2].id, 'No matter.');
    await forge.reviewThreads.react?.(number, thread.comments[1].id, 'eyes');
    await forge.reviewThreads.reply(number, thread, 'Because.');

    const { comments, resolved } = await read();
    expect(comments).toMatchObject([
      { body: 'Here.', edited: false },
      { body: 'Why?', edited: false, author: { login: 'maintainer', bot: false } },
      { body: 'No matter.', edited: true, author: { login: 'stranger' } },
      { body: 'Because.', edited: false, author: thread.comments[0].author },
    ]);
    expect([new Set(comments.map((comment) => comment.id)).size, resolved]).toEqual([4, false]);
    expect((await forge.readPullState(number)).mayHaveReplies).not.toBe(false);
    expect(bodiesOf(await forge.listComments(pullThread(number)))).not.toContain('Because.');
  });

  lacking('reviewThreads', 'refuses every inline comment', async (site) => {
    const { number, head } = await openPull(site);
    const inline = [{ id: 'one', path: 'a.txt', line: 2, body: 'Here.' }];
    expect(await site.forge.postReview(number, { head, body: 'One finding.', inline })).toEqual({ refused: ['one'] });
  });

  given('ci', 'reads a failed job and its log, and runs it again', async (site) => {
    const { ci } = site.forge;
    const pull = await openPull(site);
    site.failCi(PULL.branch, 'Error: no input\n');
    const { checks } = await ci.read(pull);
    expect(checks).toMatchObject([{ name: 'test', state: 'failed' }]);
    const [{ run }] = checks;
    const file = join(temporaryFolder(), 'ci.log');
    expect(await ci.saveLog({ name: 'test', run: run.id }, file)).toBe(true);
    expect(readFileSync(file, 'utf8')).toContain('Error: no input');
    expect(await ci.rerunFailedJobs(run.id, run.attempt)).toBe(true);
  });

  given('bulkReads', 'lists the threads that have a ledger, and says what became of pull requests', async (site) => {
    const { forge } = site;
    const pull = await openPull(site);
    const [ledger, plan, quiet] = ['<!-- fix-issue:ledger {} -->', marker('plan'), () => undefined];
    await forge.addComment(THE_ISSUE, `Not first: ${ledger}`);
    const list = async (since?: number) => (await forge.bulkReads.listThreadsWithLedger(since, quiet)).threads;
    expect(await list()).toEqual([]);
    for (const body of [ledger, plan]) await forge.addComment(THE_ISSUE, body);
    const { id, author } = await forge.addComment(pull, ledger);
    site.merge(pull);
    expect(await list()).toMatchObject([
      { ...THE_ISSUE, title: ISSUE.title, open: true, comments: [{ body: ledger }, { body: plan }] },
      { ...threadOf(pull), title: PULL.title, open: false, comments: [{ id, author }] },
    ]);
    expect(await list(Date.now() + 86_400_000)).toEqual([]);
    const { number, title, branch, base, head } = pull;
    expect(await forge.bulkReads.readPullOutcomes([99, number], quiet)).toMatchObject([
      { number, title, branch, base, head, state: 'merged', mergeCommit: await forge.readBranchHead('main') },
    ]);
  });

  given('tracker', 'opens, finds, closes and reopens issues', async (site) => {
    const { tracker } = site.forge;
    const pull = await openPull(site);
    const filed = await tracker.openIssue({ title: 'Slow start', body: 'It takes a minute.' });
    expect(filed).toMatchObject({ kind: 'issue', open: true, repository: (await site.forge.readRepository()).name });
    expect(await tracker.listNewestIssues()).toMatchObject([threadOf(filed), THE_ISSUE]);
    expect(await tracker.searchIssues({ text: 'parser crashes' })).toMatchObject([THE_ISSUE]);
    expect(await tracker.findIssue(pull)).toMatchObject({ ...threadOf(pull), title: PULL.title });
    expect(await tracker.findIssue(issueThread(99))).toBeUndefined();

    await tracker.closeAsDuplicate(filed.number, 1);
    expect(await tracker.findIssue(filed)).toMatchObject({ open: false });
    await tracker.reopen(filed.number);
    expect(await tracker.listChanges(filed.number)).toMatchObject([{ kind: 'reopened' }]);
  });
});
