import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { Config } from '../../../../src/core/config/config.ts';
import { protectedBy } from '../../../../src/core/config/paths.ts';
import { readGuides } from '../../../../src/workspace/project/guides.ts';
import { withProtectedPaths } from '../../../../src/workspace/project/protected-paths.ts';
import { type Files, newRepository, workspaceOn } from '../clone.ts';

function repositoryWith(files: Files, links: Record<string, string> = {}) {
  const checkout = newRepository(files);
  for (const [path, target] of Object.entries(links)) symlinkSync(target, join(checkout.root, path));
  return { base: checkout.commit({ 'index.js': '' }), repository: workspaceOn(checkout).repository };
}

test("every agent's rule files are read, each for the files that it covers", async () => {
  const { repository, base } = repositoryWith({
    '.github/copilot-instructions.md': 'For Copilot.',
    '.github/instructions/py.instructions.md': '---\napplyTo: "**/*.py,**/*.pyi"\n---\nFor Python.',
    '.cursor/rules/all.mdc': '---\nglobs: *.go\nalwaysApply: true\n---\nAlways so.',
    '.cursor/rules/ts.mdc': '---\ndescription: Types\nglobs: *.{ts,tsx}, *.mts\nalwaysApply: false\n---\nFor types.',
    '.claude/rules/sql.md': '---\r\npaths:\r\n  - "db/**"\r\n  - "*.sql"\r\n---\r\nFor SQL.',
    'docs/guide/agents.md': 'A page about agents.',
    '.cursorrules': 'The old form.',
    'packages/stats/AGENTS.md': 'For stats.',
    'packages/stats/.cursor/rules/src.mdc': '---\nglobs: ["src/*.ts"]\n---\nFor its source.',
    'packages/web/AGENTS.md': `For the web. ${'x'.repeat(35_000)}`,
  });
  const pathsFor = async (...changed: string[]) =>
    (await readGuides(repository, base, changed)).conventions.map(({ path }) => path);
  const always = ['.cursor/rules/all.mdc', '.cursorrules', '.github/copilot-instructions.md'];
  expect(await pathsFor('index.js')).toEqual(always);
  expect(await pathsFor('a/b.pyi', 'c.sql')).toEqual([
    ...always,
    '.claude/rules/sql.md',
    '.github/instructions/py.instructions.md',
  ]);
  expect(await pathsFor('packages/stats/src/a.ts')).toEqual([
    ...always,
    '.cursor/rules/ts.mdc',
    'packages/stats/.cursor/rules/src.mdc',
    'packages/stats/AGENTS.md',
  ]);
  const { conventions, unshown } = await readGuides(repository, base, [], { mayChangeOthers: true });
  expect([conventions.length, unshown?.map(({ path }) => path)]).toEqual([8, ['packages/web/AGENTS.md']]);
});

test('imports and links are followed inside the commit, and the documents that they name are protected', async () => {
  const { repository, base } = repositoryWith(
    {
      'CLAUDE.md': '@docs/rules.md',
      'docs/rules.md':
        'See @more[1].md, @../README.md and @package.json. Not `@code.md`, a@code.md, @/etc/hostname or @../../x.',
      'docs/more[1].md': 'Back to @rules.md again.',
      'docs/code.md': 'Not imported.',
      'docs/linked.md': 'Behind a link.',
      'README.md': 'Read me.',
      'package.json': '{ }',
    },
    { 'AGENTS.md': 'docs/linked.md', 'GEMINI.md': 'AGENTS.md' },
  );
  const { conventions } = await readGuides(repository, base);
  const read = ['docs/linked.md', 'docs/rules.md', 'docs/more[1].md', 'README.md', 'package.json'];
  expect(conventions.map(({ path }) => path)).toEqual(read);

  const protectedWith = async (protect: object) =>
    [...read, 'docs/code.md', 'a/docs/rules.md'].filter(
      protectedBy(await withProtectedPaths({ config: Config.parse({ protect }) }, repository, { base })),
    );
  expect(await protectedWith({})).toEqual(read.slice(0, 3));
  expect(await protectedWith({ except: ['docs/rules.md'] })).toEqual(['docs/linked.md', 'docs/more[1].md']);
});

test('a rule in a language without spaces is not taken for a link', async () => {
  const { repository, base } = repositoryWith(
    { 'AGENTS.md': 'テストは必ず書くこと。\n' },
    { 'CLAUDE.md': 'AGENTS.md' },
  );
  expect((await readGuides(repository, base)).conventions.map(({ path }) => path)).toEqual(['AGENTS.md']);
});
