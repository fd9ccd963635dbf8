// Run by `npm run test:new-user`, which packs and installs the product first.
import { execFile, execFileSync } from 'node:child_process';
import { mkdtempSync, readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { delimiter, join } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { promisify } from 'node:util';
import { type TestContext, test } from 'vitest';
import { crate, monorepo, type Newcomer, withDatabase } from '../setup/repositories.ts';
import { followDispatches, runWorkflow } from '../support/act/index.ts';
import { jobsOf, logsOf } from '../support/act/scene.ts';
import { startGitHub } from '../support/github/index.ts';
import { CI_PATH } from '../support/github/model/ci.ts';
import { startMessages } from '../support/messages/index.ts';
import { GREEN, KEY } from '../support/scene/index.ts';
import { BRANCH, call, commit, doneWithProof, ISSUE, PLAN, submit } from '../support/scene/project.ts';
import { playing } from '../support/scene/script.ts';
import { checkoutAt, GIT_ONLY } from '../unit/workspace/clone.ts';

const { NEW_USER_FOLDER: PREPARED = '', NEW_USER_PNPM: PNPM } = process.env;
const doubleOf = (name: string) => fileURLToPath(new URL(`doubles/${name}`, import.meta.url));
const TIME_LIMIT = 1_200_000;

function modelsFor({ test: tests, run, symptom, fix }: Newcomer) {
  const tasks = [{ ...PLAN.tasks[0], files: Object.keys({ ...tests, ...fix }) }];
  const writes = Object.entries(tests).map(([path, content]) => call('write', { path, content }));
  const { answer } = playing({
    plan: [submit({ ...PLAN, tasks })],
    implement: [
      [...writes, call('red', { paths: Object.keys(tests), run, symptom })],
      [...commit({ ...tests, ...fix }), ...doneWithProof()],
    ],
  });
  return startMessages({ key: KEY, answer });
}

/** The GitHub test double runs CI only from one path, and fix-issue waits for a workflow that never starts. */
const withCiWhereItRuns = (files: Newcomer['files']) =>
  Object.fromEntries(
    Object.entries(files).map(([path, text]) => [/\/(tests|rust)\.yml$/.test(path) ? CI_PATH : path, text]),
  );

/** `init`, a push of what it wrote, `doctor` as a dispatch, a label, and one click. */
async function fromNothing({ expect, onTestFinished }: TestContext, newcomer: Newcomer) {
  const folder = mkdtempSync(join(PREPARED, 'trial-'));
  const github = await startGitHub({
    files: withCiWhereItRuns(newcomer.files),
    settings: { secrets: ['ANTHROPIC_API_KEY'] },
  });
  const models = await modelsFor(newcomer);
  const runner = {
    PATH: [doubleOf('bin'), process.env.PATH].join(delimiter),
    TRIAL_FOLDER: folder,
    TRIAL_PYTHON: execFileSync('python3', ['-c', 'import sys; print(sys.executable)'], { encoding: 'utf8' }).trim(),
    RUSTUP_HOME: process.env.RUSTUP_HOME ?? join(homedir(), '.rustup'),
    PIP_INDEX_URL: pathToFileURL(join(PREPARED, 'index')).href,
    npm_config_cache: join(PREPARED, 'npm'),
    npm_config_offline: 'true',
    ANTHROPIC_BASE_URL: models.url,
  };
  onTestFinished(async () => {
    execFileSync(doubleOf('bin/docker'), ['rm'], { env: runner });
    await Promise.all([github.close(), models.close()]);
    expect([...github.violations, ...models.violations]).toEqual([]);
  });
  github.setCi(GREEN);

  execFileSync('git', ['clone', '--quiet', github.git.path, join(folder, 'clone')], { env: GIT_ONLY });
  const clone = checkoutAt(join(folder, 'clone'));
  clone.git('remote', 'set-url', 'origin', `${github.serverUrl}/octo/demo`);
  const env = { ...GIT_ONLY, ...github.env, HOME: folder, GH_TOKEN: github.userToken() };
  const fixIssue = (...args: string[]) =>
    promisify(execFile)(join(PREPARED, 'installed/bin/fix-issue'), args, { cwd: clone.root, env });
  const said = await fixIssue('init', '--yes', '--source', 'acme/fix-issue');
  const paths = clone.git('ls-files', '--others').split('\n');
  const written = Object.fromEntries(paths.map((path) => [path, clone.read(path)]));
  github.commit('main', written, { message: 'Set up fix-issue' });
  const examined = await fixIssue('doctor', '--only', 'settings');

  const pins = Object.values(written).flatMap((text) => [...text.matchAll(/uses: (actions\/(setup-\w+)@\w{40})/g)]);
  const options = {
    github,
    env: runner,
    secrets: { ANTHROPIC_API_KEY: KEY },
    actions: Object.fromEntries(pins.map(([, uses, name]) => [uses, doubleOf(name as string)])),
    beforeJob: (job: string, runId: number) => job === 'approve' && github.approveRun(runId),
  };
  const doctorRun = await runWorkflow({ ...options, event: github.dispatch({ doctor: 'true' }) });
  expect(jobsOf(doctorRun), doctorRun.log).toBe('doctor doctor-checks');

  const { number } = github.openIssue({ user: 'stranger', ...ISSUE });
  const first = await runWorkflow({ ...options, event: github.label(number, 'fix-issue', { user: 'octo' }) });
  const runs = [first, ...(await followDispatches(options))];
  const status = github.commentsOn(number)[0]?.body.replace(/^.*\n/, '');
  expect(jobsOf(first), logsOf(runs)).toBe('route plan approve implement validate publish review finalize');
  expect(github.pulls, status).toMatchObject([{ head: BRANCH, state: 'open', draft: false }]);
  expect(github.git.run(['diff', '--name-only', 'main', BRANCH]).trim().split('\n').sort()).toEqual(
    Object.keys({ ...newcomer.test, ...newcomer.fix }).sort(),
  );
  expect(first.steps.find(({ uses }) => uses?.includes('/validate'))?.outputs).toMatchObject({
    passed: 'true',
    proof: 'proven',
  });
  const lines = doctorRun.log.split('\n').filter((line) => /[✓✗?!] [\w -]+: /.test(line));
  process.stdout.write([said.stdout, examined.stdout, ...lines, status, ''].join('\n'));
  return { folder, written };
}

test.concurrent('a pnpm monorepo', { timeout: TIME_LIMIT }, async (context) => {
  await fromNothing(context, monorepo(PNPM));
});

test.concurrent('a Python repository whose checks need PostgreSQL', { timeout: TIME_LIMIT }, async (context) => {
  const { folder, written } = await fromNothing(context, withDatabase);
  context.expect(written['.github/fix-issue.yml']).not.toContain('sandbox: none');
  context
    .expect(readFileSync(join(folder, 'postgres.log'), 'utf8'))
    .toContain('select sum(x) / count(*) from (values (1), (3))');
});

test.concurrent('a Rust crate', { timeout: TIME_LIMIT }, async (context) => {
  await fromNothing(context, crate);
});
