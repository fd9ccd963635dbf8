import { describe, expect, test } from 'vitest';
import { diffTool } from '../../../../src/agent/tools/diff.ts';
import { atBasis } from '../../../../src/core/ledger/basis.ts';
import { newWork } from '../../../../src/core/ledger/ledger.ts';
import { withReview } from '../../../../src/core/review/apply-review.ts';
import { githubConventions } from '../../../../src/forge/github/conventions.ts';
import { buildReviewBrief } from '../../../../src/stages/review/brief.ts';
import { buildLaterBrief, coverageOf } from '../../../../src/stages/review/later-review.ts';
import { cloneOf, type Files, newRepository, workspaceOn } from '../../workspace/clone.ts';

const CONFIG = { models: {}, providers: {}, ci: { wait: '0s' } };
const ISSUE = { title: 'Add the rates', body: '' };
const route = { config: {}, base: 'main', defaultBranch: 'main' };
const lines = (name: string, count = 12) => Array.from({ length: count }, (_, at) => `${name}${at}();\n`).join('');

/** A change with a complete review. `later` gives the brief for the present head, in a shallow clone as on a runner. */
async function reviewed(change: Files = {}, files: Files = {}) {
  const origin = newRepository({ 'base.js': lines('base'), ...files });
  const base = origin.git('rev-parse', 'HEAD');
  origin.git('switch', '--quiet', '--create', 'topic');
  const first = origin.commit({ 'large.js': lines('large', 200), ...change });
  const order = { base, head: first, issue: ISSUE, earlier: [] };
  const brief = await buildReviewBrief(
    { forge: githubConventions(null), workspace: workspaceOn(origin), route },
    order,
  );
  const lastComplete = { ...coverageOf(brief, ['correctness'], CONFIG), head: first, round: 1 };
  async function later(more: object = {}, ...flags: string[]) {
    const clone = cloneOf(origin, '--depth=1', '--branch=main', ...flags);
    const services = {
      forge: githubConventions(null),
      workspace: workspaceOn(clone, { remote: { url: `file://${origin.root}` } }),
      route,
    };
    const head = origin.git('rev-parse', 'topic');
    return buildLaterBrief(services, await buildReviewBrief(services, { ...order, head, lastComplete, ...more }));
  }
  return { ...origin, brief, later };
}

describe('a later review reads', () => {
  test('every commit since, and a file that was taken back', async () => {
    const change = await reviewed({ 'base.js': `${lines('base')}guard();\n` });
    change.commit({ 'base.js': lines('base') });
    change.commit({ 'new.js': 'added();\n' });
    const { diff, since } = await change.later();
    expect([diff.match(/^[-+]\w.*/gm), since.unchanged]).toEqual([['+added();', '-guard();'], 1]);
  });

  test('all of a moved file, and of one that was generated before', async () => {
    const attributes = { '.gitattributes': 'built/* linguist-generated\n' };
    const change = await reviewed({ 'notes.txt': lines('moved'), 'built/out.js': lines('hidden') }, attributes);
    expect(change.brief.diff).not.toContain('hidden');
    change.git('mv', 'notes.txt', 'run.js');
    change.git('mv', 'built/out.js', 'out.js');
    change.commit({});
    const { diff, since } = await change.later();
    expect(diff).toMatch(/\+hidden11.*\+moved11/s);
    expect(since.moved).toContainEqual({ from: 'notes.txt', to: 'run.js' });
  });

  test('a file that an earlier push marked as generated', async () => {
    const change = await reviewed({ 'own.js': '// @generated\n' });
    change.commit({ 'own.js': '// @generated\nsteal();\n' });
    expect((await change.later()).diff).toContain('+steal();');
  });

  test('a file that was moved among the generated ones', async () => {
    const attributes = { '.gitattributes': 'built/* linguist-generated\n', 'built/out.js': 'built();\n' };
    const change = await reviewed({ 'guard.test.js': lines('check') }, attributes);
    change.git('mv', 'guard.test.js', 'built/guard.js');
    change.commit({ 'built/out.js': 'rebuilt();\n' });
    const { diff } = await change.later();
    expect(diff).toContain('rename from guard.test.js');
    expect(diff).not.toContain('rebuilt');
  });

  test('a new mode, and a submodule that `.gitmodules` says to ignore', async () => {
    const change = await reviewed({}, { '.gitmodules': '[submodule "lib"]\npath = lib\nurl = ../lib\nignore = all\n' });
    change.git('update-index', '--add', '--cacheinfo', `160000,${'a'.repeat(40)},lib`);
    change.git('update-index', '--chmod=+x', 'large.js');
    change.git('commit', '--quiet', '--message', 'Add the library');
    const { diff } = await change.later();
    expect(diff).toMatch(/new mode 100755.*\+Subproject commit a{40}/s);
    expect(diff).not.toContain('large0');
  });

  test('what a merge of another branch brought in, and what was added in the merge itself', async () => {
    const change = await reviewed();
    change.git('switch', '--quiet', '--create', 'other', 'main');
    change.commit({ 'other.js': 'merged();\n' });
    change.git('switch', '--quiet', 'topic');
    change.git('merge', '--quiet', '--no-commit', 'other');
    change.commit({ 'base.js': `${lines('base')}slippedIn();\n` });
    expect((await change.later()).diff.match(/^[-+]\w.*/gm)).toEqual(['+slippedIn();', '+merged();']);
  });

  test('only the push, even where ids are shortened to another length, but everything after a rewritten history', async () => {
    const change = await reviewed();
    change.commit({ 'new.js': 'added();\n' });
    expect((await change.later({}, '--config=core.abbrev=12'))?.since.unchanged).toBe(1);

    change.git('reset', '--quiet', '--hard', 'HEAD^');
    change.git('commit', '--quiet', '--amend', '--message', 'Reworded');
    change.commit({ 'new.js': 'added();\n' });
    expect(await change.later()).toBeUndefined();
  });

  test('everything once the base calls fewer files generated, or is merged in', async () => {
    const change = await reviewed({ 'built/out.js': 'hidden();\n' }, { '.gitattributes': 'built/* -diff\n' });
    change.commit({ 'new.js': 'added();\n' });
    change.git('switch', '--quiet', 'main');
    const tip = change.commit({ '.gitattributes': '\n' });
    expect(await change.later()).toBeDefined();
    expect(await change.later({ tip })).toBeUndefined();
    change.git('switch', '--quiet', 'topic');
    change.git('merge', '--quiet', '--no-edit', 'main');
    expect(await change.later({ base: tip })).toBeUndefined();
  });
});

test("a lens starts again when its instructions, its rules, the model or the issue change, and others' do not", () => {
  const brief = { order: { issue: ISSUE }, diff: '', guides: { conventions: [] }, ownLenses: [] };
  const lenses = ['correctness', 'conventions', 'scope'];
  const before = coverageOf(brief, lenses, CONFIG).lenses;
  const changedBy = (more: object, config = CONFIG) =>
    lenses.filter((lens) => coverageOf({ ...brief, ...more }, lenses, config).lenses[lens] !== before[lens]);
  expect(changedBy({ diff: 'other' })).toEqual([]);
  expect(changedBy({ ownLenses: [{ name: 'correctness', text: 'Mind cents.', paths: [] }] })).toEqual(['correctness']);
  expect(changedBy({ guides: { conventions: [{ path: 'AGENTS.md', text: 'No tabs.' }] } })).toEqual(['conventions']);
  expect(changedBy({ order: { issue: ISSUE, claims: [{ about: 'title', text: 'Docs only' }] } })).toEqual(['scope']);
  expect(changedBy({ order: { issue: { ...ISSUE, body: 'In euros.' } } })).toEqual(lenses);
  expect(changedBy({}, { ...CONFIG, models: { reviewer: { model: 'claude-opus-5' } } })).toEqual(lenses);
});

test('the ledger keeps a complete review only while it can be relied on', () => {
  const [first, second, base] = ['a', 'b', 'c'].map((letter) => letter.repeat(40));
  const review = {
    head: first,
    round: 1,
    gaps: [],
    findings: [],
    closed: [],
    coverage: { base, diff: '', lenses: {} },
  };
  const work = withReview({ ...newWork({ requester: '', base: 'main', budget: 15 }), head: first }, review);
  const pushed = atBasis(work, { head: second, base: 'main' }, CONFIG, 0);
  const incomplete = { ...review, head: second, round: 2, gaps: ['A lens failed.'] };

  for (const kept of [pushed, withReview(pushed, incomplete), withReview(pushed, undefined)])
    expect(kept.completeReview?.head).toBe(first);
  for (const dropped of [
    atBasis(work, { head: second, base: 'release' }, CONFIG, 0),
    withReview(work, undefined),
    withReview(work, { ...incomplete, head: first }),
    withReview(pushed, { ...incomplete, closed: [{ id: 'correctness-1.1', title: 'Fixed', how: 'resolved' }] }),
    withReview(pushed, { ...review, head: second, coverage: undefined }),
  ])
    expect(dropped.completeReview).toBeUndefined();
});

test('the diff tool shows a file, a folder or all, in pages', async () => {
  const patch = (path: string, count: number) => ({
    path,
    text: `diff --git a/${path} b/${path}\n--- /dev/null\n+++ b/${path}\n@@ -0,0 +1,${count} @@\n${lines('+line', count)}`,
  });
  const { call } = diffTool([patch('src/a.js', 3000), patch('src-b.js', 1)]);
  expect(await call({ path: './src/' })).toMatch(/\+line0\(.*\[page 1 of 2]$/s);
  expect(await call({ path: 'src', page: 2 })).not.toContain('src-b.js');
  expect(await call({ page: 2 })).toMatch(/line2999.*src-b\.js/s);
  await expect(call({ path: 'src-b.js', page: 2 })).rejects.toThrow('The last page is 1.');
});
