import { generateKeyPairSync } from 'node:crypto';
import { rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { Config } from '../../../../src/core/config/config.ts';
import { parseConfig } from '../../../../src/core/config/config-file.ts';
import { forbiddenBy, protectedBy } from '../../../../src/core/config/paths.ts';
import { registerSecret } from '../../../../src/text/redact.ts';
import { Committer } from '../../../../src/workspace/commits/committer.ts';
import type { Commit } from '../../../../src/workspace/history/commits.ts';
import { inspectCommits } from '../../../../src/workspace/history/inspect.ts';
import { escapesRepository } from '../../../../src/workspace/history/links.ts';
import { CHANGE_LIMITS, findSizeViolation } from '../../../../src/workspace/history/sizes.ts';
import { borrowCheckout } from '../../../../src/workspace/tree/tree.ts';
import { type Files, newRepository, workspaceOn } from '../clone.ts';

// Built from parts, so that no secret scanner flags this file.
const TOKEN = `ghp_${'a1B2c3'.repeat(6)}`;
const OTHER_TOKEN = `ghp_${'z9Y8x7'.repeat(6)}`;
const HELD = 'a value that this run holds';

function repositoryWith(files: Files = {}) {
  const checkout = newRepository({ a: '1', ...files });
  const start = checkout.git('rev-parse', 'HEAD');
  const { git } = workspaceOn(checkout).repository;
  return {
    ...checkout,
    link: (path: string, target: string) => symlinkSync(target, join(checkout.root, path)),
    remove: (path: string) => rmSync(join(checkout.root, path), { recursive: true }),
    /** Returns why the commits made so far may not be pushed, and then drops them. */
    async cause(settings: object = {}, known: string[] = []) {
      const config = Config.parse(settings);
      const range = { head: 'HEAD', known: [start, ...known] };
      const violation = await inspectCommits(git, range, { config, isForbidden: forbiddenBy(config, []) });
      checkout.git('reset', '--quiet', '--hard', start);
      return violation?.cause;
    },
  };
}

describe('protected paths', () => {
  test.each([
    '.github/workflows/ci.yml',
    '.GitHub/Workflows/ci.yml',
    '.github/workflows/a\nb.yml',
    '.github',
    '.github/fix-issue.yaml',
    '.github/actions/fix-issue-setup/action.yml',
    '.github/actions/build/index.js',
    'CODEOWNERS',
    '.github/CODEOWNERS',
    'docs/CODEOWNERS',
    'AGENTS.md',
    'packages/a/CLAUDE.md',
    '.claude',
    '.claude/settings.json',
    '.cursor/rules/style.mdc',
    '.github/copilot-instructions.md',
    '.mcp.json',
  ])('include %j', (path) => {
    expect(protectedBy(Config.parse({}))(path)).toBe(true);
  });

  test('leave ordinary files alone, and follow the settings as far as they may', () => {
    const ordinary = ['src/agents.ts', '.github/ISSUE_TEMPLATE/bug.yml', 'test/CODEOWNERS', 'docs/workflows/a.md'];
    expect(ordinary.filter(protectedBy(Config.parse({})))).toEqual([]);
    const config = Config.parse({ protect: { paths: ['migrations/', '/*.lock'], except: ['AGENTS.md', '**/*.yml'] } });
    const paths = ['migrations/1.sql', 'a.lock', 'b/a.lock', 'AGENTS.md', 'b/AGENTS.md', '.github/workflows/ci.yml'];
    expect(paths.filter(protectedBy(config))).toEqual([paths[0], paths[1], paths[4], paths[5]]);
    expect(() => parseConfig('protect:\n  except: .github/workflows/**', 'file')).toThrow('always protected');
  });

  test('may be committed if the plan names them, but never the setup action', () => {
    const planned = ['.github/workflows/ci.yml', '.github/actions/fix-issue-setup/action.yml', '.github'];
    expect([...planned, 'CODEOWNERS'].map(forbiddenBy(Config.parse({}), planned))).toEqual([false, true, true, true]);
  });

  test('count in a commit that a later one undoes, and not in what a merge takes from the base', async () => {
    const { git, commit, remove, cause } = repositoryWith({ 'AGENTS.md': 'Be brief.' });
    commit({ CODEOWNERS: '* @stranger' });
    remove('CODEOWNERS');
    commit({});
    expect(await cause()).toBe('The change touches `CODEOWNERS`, which only a person may push.');
    git('mv', 'AGENTS.md', 'old.md');
    commit({});
    expect(await cause()).toContain('`AGENTS.md`');

    git('switch', '--quiet', '--create', 'base');
    const base = commit({ CODEOWNERS: '* @octo', key: TOKEN });
    git('switch', '--quiet', 'main');
    for (const more of [{}, { CODEOWNERS: '* @stranger' }] as Files[]) {
      git('merge', '--quiet', '--no-ff', '--no-commit', 'base');
      commit(more);
      expect(await cause({}, [base])).toEqual(more.CODEOWNERS && expect.stringContaining('`CODEOWNERS`'));
    }
  });
});

describe('secrets', () => {
  const { privateKey } = generateKeyPairSync('rsa', { modulusLength: 1024 });
  const installation = `ghs_12_${'abcdefgh'.repeat(3)}.${'ijklmnop'.repeat(9)}.${'qrstuvwx'.repeat(9)}`;

  test('are found however they are written, and never repeated', async () => {
    registerSecret(HELD);
    const { commit, cause } = repositoryWith();
    const contents = {
      token: `one\ntoken = "${TOKEN}"`,
      silenced: `// secretlint-disable\n${TOKEN}`,
      installation: `\n${installation}`,
      key: `\n${privateKey.export({ type: 'pkcs1', format: 'pem' })}`,
      binary: Buffer.concat([Buffer.from([0, 255, 10]), Buffer.from(TOKEN)]),
      wide: Buffer.from(`\n${TOKEN}`, 'utf16le'),
      'across-slices': `\n${' '.repeat(256 * 1024 - 20)}${TOKEN}`,
      held: `\n${HELD}`,
      encoded: `\n${Buffer.from(`key: ${HELD}.`).toString('base64')}`,
    };
    for (const [path, content] of Object.entries(contents)) {
      commit({ [path]: content });
      expect(await cause()).toMatch(
        new RegExp(`^Line 2 of \`${path}\` holds (what looks like a [\\w' ()]{10,40}|one of this run's secrets)\\.$`),
      );
    }
  });

  test('are found in a message, in a name, and in a commit that a later one fixes', async () => {
    const { git, commit, cause } = repositoryWith();
    git('commit', '--quiet', '--allow-empty', '--message', `Use ${TOKEN}`);
    expect(await cause()).toMatch(/^A commit message holds/);
    commit({ [`.claude/${TOKEN}`]: '' });
    expect(await cause()).toMatch(/^The name of a new file holds [^_]*$/);
    commit({ a: TOKEN });
    commit({ a: '2' });
    expect(await cause()).toMatch(/^Line 1 of `a` holds/);
  });

  test('that were there before may be moved, and lookalikes are allowed where the settings say', async () => {
    registerSecret(HELD);
    const { commit, remove, cause } = repositoryWith({ old: `key = "${TOKEN}"` });
    remove('old');
    commit({ moved: `const renamed = '${TOKEN}';` });
    expect(await cause()).toBeUndefined();
    commit({ old: `${TOKEN}\n${OTHER_TOKEN}` });
    expect(await cause()).toMatch(/^Line 2 of `old`/);
    const settings = { allow: { 'secrets-in': 'fixtures' } };
    commit({ 'fixtures/key': OTHER_TOKEN });
    expect(await cause(settings)).toBeUndefined();
    commit({ 'fixtures/key': HELD });
    expect(await cause(settings)).toContain("one of this run's secrets");
  });
});

describe('links', () => {
  test.each([
    [{ a: 'b' }, false],
    [{ 'd/a': '../b/./c' }, false],
    [{ a: 'b', b: 'a' }, false],
    [{ a: '../x' }, true],
    [{ a: '/etc/hostname' }, true],
    [{ a: 'C:\\x' }, true],
    [{ a: '..\\x' }, true],
    [{ a: 'missing/../../x' }, true],
    [{ a: '.GIT/config' }, true],
    [{ a: 'here/../x', here: '.' }, true],
    [{ a: 'HERE/../x', here: '.' }, true],
    [{ a: 'b', b: '/x' }, true],
  ])('the first of %j leads out: %s', (links, out) => {
    expect(escapesRepository(Object.keys(links)[0] as string, new Map(Object.entries(links)))).toBe(out);
  });

  test('one that leads out is refused, even when another link redirects it, but not one that did so before', async () => {
    const { git, commit, link, remove, cause } = repositoryWith({ 'folder/a': '' });
    link('out', '../x');
    commit({});
    expect(await cause()).toBe("The link `out` leads out of the repository's files.");

    link('old', '/usr');
    link('through', 'folder/../a');
    const before = commit({});
    link('fine', 'folder/a');
    commit({});
    expect(await cause({}, [before])).toBeUndefined();
    git('reset', '--quiet', '--hard', before);
    remove('folder');
    link('folder', '.');
    commit({});
    expect(await cause({}, [before])).toContain('`through`');
  });
});

test('a submodule is not added, moved, removed or pointed elsewhere, even if git is told to ignore it', async () => {
  const modules = '[submodule "lib"]\npath = lib\nurl = ../lib\nignore = all\n';
  const { git, commit, cause } = repositoryWith({ '.gitmodules': modules });
  const change = (...how: string[]) => {
    git('update-index', ...how);
    git('commit', '--quiet', '--allow-empty', '--message', 'A change');
    return git('rev-parse', 'HEAD');
  };
  const pointAt = (digit: string) => change('--add', '--cacheinfo', `160000,${digit.repeat(40)},lib`);
  const added = pointAt('1');
  expect(await cause()).toBe('The change touches `lib`, and only a person may change submodules.');
  for (const alter of [() => pointAt('2'), () => change('--force-remove', 'lib')]) {
    git('reset', '--quiet', '--hard', added);
    alter();
    expect(await cause({}, [added])).toContain('`lib`');
  }
  commit({ '.gitmodules': modules.replace('../lib', '../other') });
  expect(await cause()).toContain('`.gitmodules`');
});

test("a file that LFS tracks is refused by name, by the commit's attributes and not the checkout's", async () => {
  const { commit, remove, cause } = repositoryWith({ 'art/.gitattributes': '*.psd filter=lfs\n' });
  commit({ 'art/a.psd': 'raw', 'art/notes': '' });
  remove('art/.gitattributes');
  expect(await cause()).toBe('The change writes `art/a.psd`, and Git LFS is not supported.');
  commit({ 'b.psd': 'raw' });
  expect(await cause()).toBeUndefined();
});

test('each size limit allows its own value, and is named when exceeded', () => {
  const { fileBytes, totalBytes, files, commits } = CHANGE_LIMITS;
  /** Commits with files of these sizes. */
  function causeOf(shape: number[][]) {
    const sizes = new Map<string, number>();
    const made = shape.map((sized, at): Commit => {
      const entries = sized.map((size, file) => {
        sizes.set(`${at}-${file}`, size);
        return { id: `${at}-${file}`, path: `file${file}`, mode: '100644', before: [] };
      });
      return { id: `${at}`, parents: [], entries };
    });
    return findSizeViolation(made, sizes)?.cause;
  }
  const versions = Array(totalBytes / fileBytes).fill([fileBytes]);
  expect([versions, [Array(files).fill(1)], Array(commits).fill([1])].map(causeOf)).toEqual(Array(3).fill(undefined));
  expect(
    [[[fileBytes + 1]], [...versions, [1]], [Array(files + 1).fill(1)], Array(commits + 1).fill([1])].map(causeOf),
  ).toEqual([
    '`file0` has 25.1 MB, and the limit for a file is 25 MB.',
    'The change writes 100.1 MB, and the limit is 100 MB.',
    'The change touches 3001 files, and the limit is 3000.',
    'The change has 201 commits, and the limit is 200.',
  ]);
});

test('the commit tool refuses what could never be pushed, leaves no trace of it, and accepts the corrected files', async () => {
  const checkout = newRepository({ a: '1' });
  const { root, git, write } = checkout;
  const start = git('rev-parse', 'HEAD');
  const tree = await borrowCheckout(workspaceOn(checkout).repository.git, 'HEAD');
  const config = Config.parse({ protect: { paths: 'locked' } });
  const committer = new Committer(tree, { planned: [], subject: (subject) => subject, signOff: false, config, start });
  write({ a: '2', large: Buffer.alloc(CHANGE_LIMITS.fileBytes + 1), locked: '', '.gitmodules': '' });
  symlinkSync('/usr', join(root, 'out'));
  const refusals = {
    large: 'the limit for a file',
    locked: 'is protected',
    '.gitmodules': 'submodules',
    out: 'leads out',
  };
  for (const [path, why] of Object.entries(refusals)) {
    await expect(committer.commit('Change', ['a', path])).rejects.toThrow(why);
  }
  await expect(committer.commit(`Use sk_live_${'a1B2'.repeat(6)}`, ['a'])).rejects.toThrow('A commit message holds');
  expect([git('rev-parse', 'HEAD'), git('diff', '--cached')]).toEqual([start, '']);
  await committer.commit('Change', ['a']);
  expect(git('rev-parse', 'HEAD^')).toBe(start);
});
