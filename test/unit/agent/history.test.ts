import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { historyTool } from '../../../src/agent/tools/history.ts';
import { ToolError } from '../../../src/agent/tools/tool.ts';
import { checkoutAt, cloneOf, GIT_ONLY, newRepository, temporaryFolder, workspaceOn } from '../workspace/clone.ts';
import { serveGit, TOKEN } from '../workspace/git-server.ts';

/** A base with three commits, then one that a branch or a later time added. */
function project() {
  const origin = newRepository({ 'old.js': 'one\ntwo\nthree\nfour\n', 'gone.txt': 'was here\n' });
  const first = origin.git('rev-parse', 'HEAD');
  origin.git('mv', 'old.js', 'sum.js');
  origin.git('rm', '--quiet', 'gone.txt');
  origin.write({ 'sum.js': 'one\nTWO\nthree\nfour\n' });
  origin.git('commit', '--quiet', '--all', '--message', 'Shout the second line\n\nIt was too quiet.');
  const culprit = origin.git('rev-parse', 'HEAD');
  const base = origin.commit({ 'README.md': 'Sums.\n' });
  origin.git('switch', '--quiet', '--create', 'change');
  const later = origin.commit({ 'sum.js': 'THE FIX\n', 'new.js': 'THE FIX\n' });
  origin.git('switch', '--quiet', 'main');
  return { origin, first, culprit, base, later };
}

function asking(workspace, base: string) {
  const tool = historyTool(workspace.historyOf(base));
  return (input: object) =>
    tool
      .call(input)
      .catch((error) => (error instanceof ToolError ? `refused: ${error.message}` : Promise.reject(error)));
}

test('a shallow checkout gets log, blame, show and old files, and is itself left as it was', async () => {
  const { origin, first, culprit, base } = project();
  const clone = cloneOf(origin, '--depth=1');
  const ask = asking(workspaceOn(clone, { remote: { url: `file://${origin.root}` }, inPlace: true }), base);
  const short = (id: string) => id.slice(0, 10);
  const [blame, log] = await Promise.all([
    ask({ command: 'blame', path: 'sum.js', from: 2, lines: 2 }),
    ask({ command: 'log', path: './sum.js' }),
  ]);
  expect(blame).toMatch(new RegExp(`^${short(culprit)} .*Ada.* 2\\) TWO\n${short(first)} old.js .* 3\\) three$`));
  expect(log).toMatch(new RegExp(`^${short(culprit)} .* Ada: Shout the second line\n${short(first)} [^\n]*$`));
  expect(await ask({ command: 'log', text: 'TWO' })).toMatch(/^[^\n]*Shout the second line$/);
  expect(await ask({ command: 'log', message: 'TOO QUIET' })).toMatch(/^[^\n]*Shout the second line$/);
  expect(await ask({ command: 'show', commit: short(culprit) })).toMatch(/It was too quiet.*\n-two\n\+TWO\n/s);
  expect(await ask({ command: 'file', commit: first, path: 'gone.txt' })).toBe('1\twas here');
  expect(await ask({ command: 'blame', path: 'sum.js', from: 9 })).toBe('refused: There are only 4 lines.');
  expect(clone.git('rev-list', '--count', 'HEAD')).toBe('1');
});

test("a job's shallow, blobless checkout gets its history over HTTP with the token", async () => {
  const { origin, base } = project();
  origin.git('config', 'uploadpack.allowFilter', 'true');
  const remote = { url: `${(await serveGit({ origin })).url}/origin`, token: TOKEN };
  const clone = cloneOf(origin, '--depth=1', '--filter=blob:none');
  clone.git('remote', 'set-url', 'origin', remote.url);
  const ask = asking(workspaceOn(clone, { remote, inPlace: true }), base);
  expect(await ask({ command: 'log', text: 'TWO' })).toMatch(/^[^\n]*Shout the second line$/);
});

test('history that cannot be fetched is said to be missing', async () => {
  const { origin, base } = project();
  const clone = cloneOf(origin, '--depth=1');
  for (const url of ['.', `file://${temporaryFolder()}`]) {
    const ask = asking(workspaceOn(clone, { remote: { url } }), base);
    expect(await ask({ command: 'blame', path: 'sum.js' })).toContain(
      `The history before ${base.slice(0, 10)} could not`,
    );
  }
});

test('no commit after the base can be reached, whether the clone or its remote has it', async () => {
  const { origin, base, later } = project();
  origin.git('config', 'uploadpack.allowFilter', 'true');
  origin.git('config', 'uploadpack.allowAnySHA1InWant', 'true');
  const remote = { url: `file://${origin.root}` };
  for (const clone of [origin, cloneOf(origin, '--depth=1', '--filter=blob:none')]) {
    const ask = asking(workspaceOn(clone, { remote }), base);
    expect(await ask({ command: 'show', commit: later })).toBe(`refused: ${later} is not in the base's history.`);
    const blob = origin.git('rev-parse', `${later}:new.js`);
    for (const commit of [later.slice(0, 7), blob, 'change', '--all', `${base}..${later}`, ':/A change'])
      expect(await ask({ command: 'file', commit, path: 'new.js' }), commit).toMatch(/^refused/);
    for (const path of ['--all', later, 'new.js'])
      expect(await ask({ command: 'log', path })).toBe('No commit matches.');
    expect(await ask({ command: 'log', text: 'THE FIX' })).toBe('No commit matches.');
    expect(await ask({ command: 'log', text: 'TWO' })).toContain('Shout');
  }
});

test("neither its input nor the user's git settings make it run a program, or read or write a file", async () => {
  const { origin, base, culprit } = project();
  const outside = checkoutAt(temporaryFolder());
  const mark = join(outside.root, 'mark');
  outside.write({ program: `#!/bin/sh\ntouch ${mark}\n`, attributes: '* diff=mine\n' }, 0o755);
  const program = join(outside.root, 'program');
  const settings = `[core]\nattributesFile = ${outside.root}/attributes\n[diff]\nexternal = ${program}\n[diff "mine"]\ntextconv = ${program}\n[blame]\nignoreRevsFile = ${outside.root}/attributes\n`;
  outside.write({ gitconfig: settings });
  const environment = { ...GIT_ONLY, GIT_CONFIG_GLOBAL: join(outside.root, 'gitconfig') };
  const ask = asking(workspaceOn(origin, { environment }), base);
  expect(await ask({ command: 'show', commit: culprit })).toContain('+TWO');
  expect(await ask({ command: 'blame', path: 'sum.js' })).toContain('2) TWO');
  expect(await ask({ command: 'log', text: 'TWO' })).toContain('Shout');
  for (const command of ['log', 'blame', 'show', 'file'])
    for (const path of [program, '../git/config', `--output=${mark}`, `--contents=${program}`])
      expect(await ask({ command, path }), `${command} ${path}`).not.toMatch(/touch|repositoryformat/);
  await ask({ command: 'log', text: `--output=${mark}`, message: `--output=${mark}` });
  expect([existsSync(mark), readdirSync(outside.root).length]).toEqual([false, 3]);
});
