import { existsSync, lstatSync, readdirSync, readFileSync, symlinkSync } from 'node:fs';
import { expect, test } from 'vitest';
import { variablesForCopy } from '../../../../src/workspace/tree/ignored-files.ts';
import { GIT_ONLY, newRepository, workspaceOn } from '../clone.ts';

const key = (body: string) => `-----BEGIN ${'PRIVATE'} KEY-----\n${body}\n-----END ${'PRIVATE'} KEY-----\n`;
const files = (paths: string, content: string) =>
  Object.fromEntries(
    paths
      .trim()
      .split(/\s+/)
      .map((path) => [path, content]),
  );

test("a scratch clone gets the checkout's dependencies and build output, and its ignored secrets at no depth", async () => {
  const checkout = newRepository({ 'test/test.key': key('trackeddummy'), 'deploy/run.sh': '' });
  const secrets = {
    ...files(
      `.env deploy/.env certs/server.key certs/a/b/server.pem config/prod/.env.local config/prod/app.env infra/terraform.tfstate
      infra/prod.tfvars local/.ssh/config local/credentials.json local/client_secret_1.json secrets/database out/store.p12
      node_modules/.env node_modules/server.key node_modules/dep/.npmrc .venv/pip.conf .worktrees/other/.git .worktrees/other/idea.js`,
      'dummy-secret',
    ),
    'local/deploy-key': key('dummydummy'),
  };
  const needed = {
    ...files(
      `node_modules/dep/index.js node_modules/dep/test/server.key node_modules/@scope/credentials/secrets.json
      .venv/lib/python3.12/site-packages/certifi/cacert.pem .venv/bin/token out/secrets.js out/credentials/index.js src/_version.py`,
      'installed',
    ),
    'tools/ssl/cacert.pem': '-----BEGIN CERTIFICATE-----\n',
    'out/test/test.key': key('trackeddummy'),
  };
  checkout.write({
    ...secrets,
    ...needed,
    'build/CMakeCache.txt': `SOURCE=${checkout.root}`,
    '.git/info/exclude': '*\n',
  });

  await workspaceOn(checkout).withScratchClone(
    checkout.git('rev-parse', 'HEAD'),
    { installed: true },
    async (scratch) => {
      const copy = scratch.repository.git.folder;
      const copied = Object.keys({ ...secrets, ...needed }).filter((path) => existsSync(`${copy}/${path}`));
      expect(copied).toEqual(Object.keys(needed));
      expect(readFileSync(`${copy}/build/CMakeCache.txt`, 'utf8')).toBe(`SOURCE=${copy}`);
      expect(variablesForCopy({ PATH: `${checkout.root}/.venv/bin:/usr/bin` }, checkout.root, copy)).toEqual({
        PATH: `${copy}/.venv/bin:/usr/bin`,
      });
    },
  );
  expect(Object.keys(secrets).filter((path) => !existsSync(`${checkout.root}/${path}`))).toEqual([]);
});

test('of a home that is itself the checkout, only the dependencies are copied', async () => {
  const checkout = newRepository({ 'script.js': '' });
  const ignored = files('Documents/notes.txt code/other/a.js .config/gh/hosts.yml node_modules/dep/index.js', 'dummy');
  checkout.write({ ...ignored, '.git/info/exclude': '*\n' });

  const workspace = workspaceOn(checkout, { environment: { ...GIT_ONLY, HOME: checkout.root } });
  await workspace.withScratchClone(checkout.git('rev-parse', 'HEAD'), { installed: true }, async (scratch) => {
    const copied = Object.keys(ignored).filter((path) => existsSync(`${scratch.repository.git.folder}/${path}`));
    expect(copied).toEqual(['node_modules/dep/index.js']);
  });
});

test("a linked node_modules is copied from where it leads, and no other link's target is", async () => {
  const [checkout, main] = [newRepository({ 'script.js': '' }), newRepository({ 'script.js': '' })];
  main.write(files('node_modules/dep/index.js node_modules/.env notes/todo.txt', 'dummy'));
  checkout.write({ '.git/info/exclude': '*\n' });
  for (const name of ['node_modules', 'notes']) symlinkSync(`${main.root}/${name}`, `${checkout.root}/${name}`);

  const head = checkout.git('rev-parse', 'HEAD');
  await workspaceOn(checkout).withScratchClone(head, { installed: true }, async (scratch) => {
    const copy = scratch.repository.git.folder;
    expect(lstatSync(`${copy}/node_modules`).isDirectory()).toBe(true);
    expect(readdirSync(`${copy}/node_modules`)).toEqual(['dep']);
    expect(lstatSync(`${copy}/notes`).isSymbolicLink()).toBe(true);
  });
  expect(existsSync(`${main.root}/node_modules/.env`)).toBe(true);
});
