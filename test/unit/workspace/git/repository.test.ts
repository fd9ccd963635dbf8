import { chownSync, readdirSync, statSync } from 'node:fs';
import { expect, test } from 'vitest';
import { cloneOf, GIT_ONLY, newRepository, workspaceOn } from '../clone.ts';
import { serveGit, TOKEN } from '../git-server.ts';
import { inSandbox } from '../in-sandbox.ts';

test('a token is added to the git settings that came in the environment, and replaces none', async () => {
  const app = newRepository({ 'a.txt': '' });
  const { url } = await serveGit({ app });
  const options = { remote: { url: `${url}/app`, token: TOKEN } };
  const head = app.git('rev-parse', 'HEAD');
  expect(await workspaceOn(app, options).repository.readRemoteHead('main')).toBe(head);

  const environment = {
    ...GIT_ONLY,
    GIT_CONFIG_COUNT: '1',
    GIT_CONFIG_KEY_0: 'protocol.http.allow',
    GIT_CONFIG_VALUE_0: 'never',
  };
  const refused = workspaceOn(app, { ...options, environment }).repository.readRemoteHead('main');
  await expect(refused).rejects.toThrow("transport 'http' not allowed");
});

test.each([
  ['at a terminal', false],
  ['in a job', true],
])('%s, a blobless clone of a private repository gets the files that it lacks', async (_, inPlace) => {
  const app = newRepository({ 'a.txt': 'oldest\n' });
  const [oldest, base] = [app.git('rev-parse', 'HEAD'), app.commit({ 'a.txt': 'old\n' })];
  app.commit({ 'a.txt': 'new\n' });
  app.git('config', 'uploadpack.allowFilter', 'true');
  const clone = cloneOf(app, '--filter=blob:none');
  const { url } = await serveGit({ app });
  clone.git('remote', 'set-url', 'origin', `${url}/app.git`);
  const options = { inPlace, remote: { url: `${url}/app`, token: TOKEN } };
  await inSandbox(clone, { ...options, base, config: { sandbox: 'none' } }, async (run, runner) => {
    await runner.prepare(base, []);
    expect(await run('cat a.txt')).toBe('old\n');
  });
  // At a terminal, the clone itself is read with the user's own credentials.
  if (inPlace) expect(await workspaceOn(clone, options).repository.readFile(oldest, 'a.txt')).toBe('oldest');
});

test.runIf(process.getuid() === 0)("a job's checkout may belong to another user, as in a container", async () => {
  const clone = newRepository({ 'src/a.txt': 'a\n' });
  const [head, before] = [clone.git('rev-parse', 'HEAD'), clone.state()];
  for (const path of ['.', ...readdirSync(clone.root, { recursive: true })])
    chownSync(`${clone.root}/${path}`, 1001, 1001);
  await inSandbox(clone, { inPlace: true, head }, async (run) => {
    expect(await run('echo b | tee new.txt > src/a.txt; git status --short')).toBe(' M src/a.txt\n?? new.txt\n');
  });
  expect(statSync(clone.root).uid).toBe(1001);
  for (const path of ['.', '.git']) chownSync(`${clone.root}/${path}`, 0, 0);
  expect(clone.state()).toEqual(before);
});
