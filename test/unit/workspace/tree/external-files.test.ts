import { existsSync, readdirSync, symlinkSync } from 'node:fs';
import { expect, test } from 'vitest';
import { describeRestrictions } from '../../../../src/workspace/commands/command-runner.ts';
import { findProgram } from '../../../../src/workspace/sandbox/prerequisites.ts';
import { checkoutAt, cloneOf, GIT_ONLY, newRepository, temporaryFolder, workspaceOn } from '../clone.ts';
import { AUTHORIZATION, addSubmodule, serveGit, TOKEN } from '../git-server.ts';
import { inSandbox } from '../in-sandbox.ts';

const UNCONFINED = { sandbox: 'none' };
const headOf = (repository) => repository.git('rev-parse', 'HEAD');

/** `app` has `lib` by a relative URL, and that has `deep` by an SSH address. The server wants a token for all three. */
async function nestedSubmodules() {
  const [app, lib, deep] = ['app', 'lib', 'deep'].map((name) => newRepository({ [`${name}.txt`]: `${name} 1\n` }));
  const server = await serveGit({ app, lib, deep });
  addSubmodule(lib, 'deep', 'git@127.0.0.1:acme/deep.git', headOf(deep));
  const base = addSubmodule(app, 'vendor/lib', '../lib.git', headOf(lib));
  return { app, lib, deep, base, server, remote: { url: `${server.url}/app`, token: TOKEN } };
}

test.each([
  ['at a terminal', false],
  ['in a job', true],
])('%s, private and nested submodules are there in every state, and the token is not', async (_, inPlace) => {
  const { app, lib, base, remote } = await nestedSubmodules();
  const head = addSubmodule(app, 'vendor/lib', '../lib.git', lib.commit({ 'lib.txt': 'lib 2\n' }));
  const clone = cloneOf(app);
  clone.git('remote', 'set-url', 'origin', remote.url);
  const before = clone.state();
  const read = 'cat vendor/lib/*.txt vendor/lib/deep/*.txt';

  const warnings = await inSandbox(clone, { inPlace, remote, base, head }, async (run, runner) => {
    const usual = 'git submodule --quiet update --init --recursive; git status --short';
    expect(await run(`${usual}; ${read}`)).toBe('lib 2\ndeep 1\n');
    const seen = await run(
      'env; cd vendor/lib; git config --list; grep -rah . "$(git rev-parse --git-dir)"/../*/config',
    );
    expect(seen).toContain('/acme/lib.git');
    for (const secret of [TOKEN, AUTHORIZATION]) expect(seen).not.toContain(secret);
    expect(await run('git -C vendor/lib/deep config core.fsmonitor x; echo > vendor/lib/.git')).toMatch(
      /(Read-only.*){2}/s,
    );

    await run('echo edited | tee vendor/lib/{,deep/}new.txt vendor/lib/deep/deep.txt');
    await runner.prepare(base, []);
    expect(await run(read)).toBe('lib 1\ndeep 1\n');
    await runner.prepare(`${base}^`, []);
    expect(await run('find . -name "*.txt"')).toBe('./app.txt\n');
    await runner.checkOut(head);
    await runner.prepare(head, ['cp vendor/lib/lib.txt vendor/lib/built'], { keep: true });
    await runner.tree.wipe();
    await runner.tree.reset(base);
    expect(await run(`${read}; rm -f vendor/lib/built`)).toBe('lib 1\ndeep 1\n');
    await runner.prepare(head, ['cp vendor/lib/lib.txt vendor/lib/built']);
    expect([runner.startedFromCopy, await run('cat vendor/lib/built')]).toEqual([true, 'lib 2\n']);
    expect(await run(read)).toBe('lib 2\ndeep 1\n');
  });
  expect([warnings, clone.state(), readdirSync(`${clone.root}/vendor/lib`)]).toEqual([[], before, []]);
  expect(existsSync(`${clone.root}/.git/modules`)).toBe(false);
});

test('a change cannot move a submodule to another server, and another server never gets the token', async () => {
  const { app, lib, deep, remote } = await nestedSubmodules();
  const [open, planted] = [newRepository({ 'open.txt': 'open\n' }), newRepository({ 'planted.txt': '' })];
  const elsewhere = await serveGit({ open, planted }, { isPublic: true });
  const base = addSubmodule(app, 'open', `${elsewhere.url}/open`, headOf(open));
  const moved = `${elsewhere.url}/planted`;
  addSubmodule(app, 'added', moved, headOf(planted));
  const head = addSubmodule(
    app,
    'vendor/lib',
    moved,
    addSubmodule(lib, 'deep', moved, deep.commit({ 'deep.txt': '2\n' })),
  );

  const warnings = await inSandbox(cloneOf(app), { remote, base, head, config: UNCONFINED }, async (run, runner) => {
    expect(await run('cat open/*.txt vendor/lib/deep/*.txt; ls -A added')).toBe('open\n2\n');
    expect(describeRestrictions(runner)).toContain('The submodule `added` is missing');
  });
  expect(warnings).toEqual([
    "The submodule `added` is missing for the tests: it is not in the base branch's `.gitmodules`.",
  ]);
  expect(elsewhere.visits.join()).not.toContain('planted');
  expect(new Set(elsewhere.logins)).toEqual(new Set([undefined]));
});

test.each([
  ['at a terminal', false],
  ['in a job', true],
])('%s, a submodule that is checked out needs no server, and is left as it was', async (_, inPlace) => {
  const [app, lib] = [newRepository({ 'app.txt': '' }), newRepository({ 'lib.txt': 'committed\n' })];
  addSubmodule(app, 'lib', lib.root, headOf(lib));
  app.git('-c', 'protocol.file.allow=always', 'submodule', '--quiet', 'update', '--init');
  const own = checkoutAt(`${app.root}/lib`);
  own.write({ 'lib.txt': 'uncommitted\n', 'built.txt': '' });
  const before = own.state();
  const warnings = await inSandbox(app, { inPlace, config: UNCONFINED }, async (run) => {
    expect(await run('cat lib/lib.txt; echo edited | tee lib/lib.txt lib/new.txt')).toBe('committed\nedited\n');
  });
  expect([warnings, own.state()]).toEqual([[], before]);
});

test('a trial names what cannot be had: a refused submodule, one on this machine, and LFS files without git-lfs', async () => {
  const pointer = `version https://git-lfs.github.com/spec/v1\noid sha256:${'a'.repeat(64)}\nsize 12\n`;
  const app = newRepository({ '.gitattributes': '*.bin filter=lfs\n', 'data/a.bin': pointer });
  const [other, server] = [newRepository({ 'other.txt': '' }), await serveGit({ app })];
  addSubmodule(app, 'gone', '../gone', '1'.repeat(40));
  const base = addSubmodule(app, 'local', other.root, headOf(other));
  const PATH = temporaryFolder();
  symlinkSync(findProgram('git', process.env), `${PATH}/git`);
  const warnings: string[] = [];
  const options = { remote: { url: `${server.url}/app`, token: TOKEN }, environment: { ...GIT_ONLY, PATH } };
  await workspaceOn(app, { ...options, warn: (line) => warnings.push(line) }).tryExternalFiles(base);
  expect(warnings).toEqual([
    'Git LFS files are only pointers for the tests (`data/a.bin`): git-lfs is not installed.',
    expect.stringMatching(/^The submodule `gone` is missing for the tests: .*\/acme\/gone.*not found/),
    expect.stringMatching(/^The submodule `local` is missing for the tests: .*'file' not allowed/),
  ]);
});

test.each([
  ['at a terminal', false],
  ['in a job', true],
])("%s, none of the user's git filters runs, so an encrypted file stays encrypted", async (_, inPlace) => {
  const app = newRepository({ '.gitattributes': '*.secret filter=my.crypt\n', 'a.secret': 'encrypted 1\n' });
  const base = headOf(app);
  app.commit({ 'a.secret': 'encrypted 2\n' });
  const home = checkoutAt(temporaryFolder());
  const filter = `touch ${home.root}/ran && echo decrypted`;
  home.write({ config: `[filter "my.crypt"]\nsmudge = ${filter}\nclean = ${filter}\nrequired = true\n` });
  const environment = { GIT_CONFIG_GLOBAL: `${home.root}/config` };
  await inSandbox(app, { inPlace, environment, base, config: UNCONFINED }, async (run, runner) => {
    expect(await run('cat a.secret; echo edited > a.secret')).toBe('encrypted 2\n');
    await runner.prepare(base, ['true']);
    expect(await run('cat a.secret')).toBe('encrypted 1\n');
  });
  expect(readdirSync(home.root)).toEqual(['config']);
});

test("the user's merge driver does not run, and its files are merged line by line", async () => {
  const app = newRepository({ '.gitattributes': '* merge=mine\n', 'a.txt': '1\n2\n3\n4\n5\n' });
  const [clean, conflicting, head] = ['1\n2\n3\n4\nfive\n', 'uno\n2\n3\n4\n5\n', 'one\n2\n3\n4\n5\n'].map((text) => {
    app.git('switch', '--quiet', '--detach', 'main');
    return app.commit({ 'a.txt': text });
  });
  const home = checkoutAt(temporaryFolder());
  home.write({ config: `[merge "mine"]\ndriver = touch ${home.root}/ran\n` });
  const environment = { ...GIT_ONLY, GIT_CONFIG_GLOBAL: `${home.root}/config` };
  await workspaceOn(app, { environment }).withTree(head, async ({ git, root }) => {
    await git.run(['merge', '-m', 'Merge', clean]);
    expect(checkoutAt(root).read('a.txt')).toBe('one\n2\n3\n4\nfive\n');
    expect((await git.exec(['merge', '-m', 'Merge', conflicting])).exitCode).toBe(1);
    expect(checkoutAt(root).read('a.txt')).toMatch(/^<{7} ours\none\n={7}\nuno\n>{7} theirs\n/);
  });
  expect(readdirSync(home.root)).toEqual(['config']);
});
