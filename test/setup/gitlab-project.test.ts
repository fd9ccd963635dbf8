// A clone of a GitLab project: `init`, and where the other commands find the configuration.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { readVariants } from '../../src/cli/backtest/variants.ts';
import { doctor } from '../../src/cli/doctor.ts';
import { init } from '../../src/cli/init/index.ts';
import { readContext } from '../../src/cli/project/context.ts';
import { openLocalProject } from '../../src/cli/project/index.ts';
import { ProjectFiles } from '../../src/features/doctor/project-files.ts';
import { readConfig } from '../../src/state/issue-state.ts';
import { readCustomLenses } from '../../src/workspace/project/custom-lenses.ts';
import { type Files, GIT_ONLY, newRepository, PRODUCT, temporaryFolder, workspaceOn } from '../unit/workspace/clone.ts';
import { Screen } from './clone.ts';

const CONFIG = '.gitlab/fix-issue.yml';
const [ON_GITLAB, ON_GITHUB] = ['git@gitlab.com:acme/team/demo.git', 'https://github.com/acme/demo'];
const PROJECT = {
  Makefile: 'test:\n\ttrue\nlint:\n\tfalse\n',
  '.gitlab-ci.yml': 'image: gcc:14\ntest: { script: make test }\nlint: { script: make lint }\n',
};

function cloneWith(files: Files, remotes: Record<string, string> = {}) {
  const clone = newRepository({ 'README.md': '', ...files });
  for (const [name, url] of Object.entries(remotes)) clone.git('remote', 'add', name, url);
  const environment = { ...GIT_ONLY, HOME: temporaryFolder() };
  return {
    clone,
    request: { cwd: clone.root, product: PRODUCT, environment, json: true },
  };
}

test.each<[Record<string, string>, Files, string | undefined, boolean]>([
  [{ origin: ON_GITLAB }, {}, undefined, true],
  [{ origin: 'ssh://git@Code.example.com:2222/a/b' }, {}, 'https://code.example.com/gitlab', true],
  [{ origin: 'https://code.example.com/a/b' }, {}, undefined, false],
  [{ backup: ON_GITHUB, origin: ON_GITLAB }, {}, undefined, true],
  [{ mirror: ON_GITLAB, origin: ON_GITHUB }, { ...PROJECT, [CONFIG]: '' }, undefined, false],
  [{}, PROJECT, undefined, true],
  [{}, { [CONFIG]: '' }, undefined, true],
])('remotes %j and files %j, with GITLAB_HOST %s, are a GitLab project: %s', async (remotes, files, host, expected) => {
  const { request } = cloneWith(files, remotes);
  const { home } = await readContext({ ...request, environment: { ...request.environment, GITLAB_HOST: host } });
  expect(home.kind === 'gitlab').toBe(expected);
});

test('an alias of SSH or git counts if it stands for the named GitLab, and only then', async () => {
  // ssh ignores HOME, so the real one cannot be given other settings.
  const bin = temporaryFolder();
  const ssh = 'case $3 in work) echo hostname gitlab.com;; hub) echo hostname github.com;; *) echo hostname $3;; esac';
  writeFileSync(join(bin, 'ssh'), `#!/bin/sh\n${ssh}\n`, { mode: 0o755 });
  const { clone, request } = cloneWith({}, { origin: ON_GITLAB });
  clone.git('config', 'url.https://gitlab.com/.insteadOf', 'lab:');
  const environment = { ...request.environment, PATH: `${bin}:${process.env.PATH}`, GITLAB_TOKEN: 'lab' };
  async function remoteOf(url: string) {
    clone.git('remote', 'set-url', 'origin', url);
    return (await readContext({ ...request, environment })).remote;
  }
  for (const url of ['work:a/b/c.git', 'ssh://git@work:2222/a/b/c', 'lab:a/b/c'])
    expect(await remoteOf(url)).toMatchObject({
      path: 'a/b/c',
      site: { serverUrl: 'https://gitlab.com', token: 'lab' },
    });
  expect(await remoteOf('hub:a/b')).toBeUndefined();
  expect((await remoteOf('git@gitlab-ssh.example.com:a/b'))?.site).toMatchObject({
    token: undefined,
    obstacle: { remedy: expect.stringContaining('only for SSH') },
  });
});

test('init writes only the configuration, tries it when asked, and then changes nothing', async () => {
  const { clone, request } = cloneWith(PROJECT, { origin: ON_GITLAB });
  const screen = new Screen(['y', 'y']);
  expect(await init(screen, request)).toBe(0);
  expect(screen.questions).toEqual([expect.stringContaining('Write this file'), expect.stringContaining('sandbox')]);
  expect(clone.state().status).toBe(`?? ${CONFIG}`);
  expect(clone.read(CONFIG)).toMatch(
    /job test\.\n {2}test: make test\n.*job lint\. Not seen to pass\.\n {2}lint: make lint\n$/,
  );
  expect(screen.text).toMatch(/Before the checks can run.*GCC 14.*Wrote.*GITLAB_TOKEN.*`fix-issue run`/s);
  expect(screen.text).not.toMatch(/GitHub|workflow/);

  clone.write({ [CONFIG]: 'budget: 5\n' });
  const again = new Screen();
  await init(again, { ...request, environment: { ...request.environment, GITLAB_TOKEN: 'any' } });
  expect([again.questions, again.object]).toMatchObject([[], { written: [], kept: [CONFIG], left: [] }]);
});

test('init keeps a configuration in the usual place, and on a GitHub repository it ignores the GitLab files', async () => {
  const initOn = async (origin: string, files: Files) => {
    const screen = new Screen();
    await init(screen, {
      ...cloneWith({ ...PROJECT, ...files }, { origin }).request,
      yes: true,
      ...(origin === ON_GITHUB && { source: 'acme/fix-issue' }),
    });
    return screen.object;
  };
  expect(await initOn(ON_GITLAB, { '.github/fix-issue.yml': '' })).toMatchObject({
    written: [],
    kept: ['.github/fix-issue.yml'],
  });
  expect((await initOn(ON_GITHUB, { [CONFIG]: 'not: valid' })).written).toEqual([
    '.github/workflows/fix-issue.yml',
    '.github/fix-issue.yml',
  ]);
});

test.each([
  [ON_GITLAB, ['.gitlab', '.github'], 'gitlab'],
  [ON_GITLAB, ['.github'], 'github'],
  [ON_GITHUB, ['.gitlab', '.github'], 'github'],
])('with the remote %s and the folders %j, the settings come from .%s', async (origin, folders, expected) => {
  const files = folders.flatMap((folder) => [
    [`${folder}/fix-issue.yml`, `setup: [echo ${folder.slice(1)}]\nsandbox: none\n`],
    [`${folder}/fix-issue/lenses/${folder.slice(1)}.md`, 'Look closely.'],
  ]);
  const { clone, request } = cloneWith(Object.fromEntries(files), { origin });
  const { forge } = await openLocalProject(await readContext(request), { description: 'A fault' }, undefined);
  expect((await readConfig({ forge, mode: {} })).setup).toEqual([`echo ${expected}`]);
  expect(await readCustomLenses(workspaceOn(clone).repository, 'HEAD', forge.paths.config)).toMatchObject([
    { name: expected },
  ]);

  const [variant] = readVariants(
    request,
    new ProjectFiles(clone.root, '.', (await readContext(request)).home.configPaths),
  );
  expect([variant.config.setup, Object.keys(variant.lenses)]).toEqual([[`echo ${expected}`], [`${expected}.md`]]);
  const screen = new Screen();
  await doctor(screen, { ...request, only: 'checks' });
  expect(screen.object.lines[0].message).toBe(`.${expected}/fix-issue.yml is valid.`);
});
