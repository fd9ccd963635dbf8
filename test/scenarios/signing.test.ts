import { expect, test } from 'vitest';
import type { Context } from '../../src/context/context.ts';
import { Config } from '../../src/core/config/config.ts';
import type { KeptChange, Validation } from '../../src/core/results/index.ts';
import { pushChange } from '../../src/state/push.ts';
import type { Fault, GitHub, LoggedRequest } from '../support/github/index.ts';
import { deliver, labelAndApprove, servicesFor } from '../support/scene/in-process.ts';
import { setScene } from '../support/scene/index.ts';
import { BRANCH, call, commit, done, FIXED } from '../support/scene/project.ts';

const LIGHT = { approval: 'none', review: 'none', ci: 'none' };
const SIGNING = { ...LIGHT, 'sign-commits': true };
const DEAD: Fault = { status: 403, message: 'The runner is gone' };

const movesRef = ({ route, write }: LoggedRequest) => write && route.includes('/git/refs');

/** Whether each of the branch's own commits is signed, newest first. */
const signatures = ({ git, log }: GitHub) =>
  log(`main..${BRANCH}`).map(({ sha }) => git.run(['cat-file', 'commit', sha]).includes('\ngpgsig '));

test('where the base requires signatures, odd files and a merge arrive signed and as validated', async () => {
  const odd = 'é "x".txt';
  const command = `mv before after; printf '\\0\\377' > binary; ln -s mean.js link; chmod +x tool; printf 'a\\r\\nb' > '${odd}'
    rm -r folder file; mkdir file; printf '\\357\\273\\277é' > file/marked; : > folder`;
  const paths = ['before', 'after', 'binary', 'link', 'tool', odd, 'folder/a', 'folder', 'file/marked'];
  const scene = await setScene({
    config: { approval: 'none', review: 'correctness' },
    files: { before: 'text\n', tool: 'echo\n', 'folder/a': 'a', file: 'b' },
    script: {
      implement: [
        [call('shell', { command }), call('commit', { message: 'Odd\n\nÉ.', paths }), ...commit({ 'mean.js': FIXED })],
        done(),
      ],
      fix: [commit({ 'mean.js': `// Averages.\n${FIXED}` }, 'Merge the base'), done()],
    },
  });
  const { github } = scene;
  github.signatureRules.set('main', 'ruleset');
  const validated: string[] = [];
  await deliver(scene, scene.label(), {
    pusher: 'octo',
    after(stage, _runId, { value }) {
      if (stage !== 'validate' || validated.push((value as Validation).tree) > 1) return;
      github.commit('main', { 'mean.js': '// Averages.\n', '.github/workflows/other.yml': 'on: push\n' });
    },
  });

  const [merge, ...first] = github.log(`main..${BRANCH}`);
  expect([first[0]?.tree, merge?.tree], scene.status()).toEqual(validated);
  expect(merge?.parents).toEqual([first[0]?.sha, github.head('main')]);
  expect(first.at(-1)?.message).toBe('Odd\n\nÉ.');
  expect(github.git.run(['ls-tree', BRANCH, 'file', 'link', 'tool'])).toMatch(/^040000 .*\n120000 .*\n100755 /);
  expect(signatures(github)).toEqual([true, true, true]);
  // A person's token gets no signature, and the workflow's starts no CI.
  expect(github.pushes.map(({ actor }) => actor)).toEqual(['octo', 'octo']);

  const head = merge?.sha as string;
  const { work } = scene.ledger();
  expect([work.head, work.promoted, work.review?.head, work.validation?.head]).toEqual(Array(4).fill(head));
  expect(work.outcome).toBe('ready');
  expect(github.pull(2).body).toContain(head.slice(0, 7));
  expect(scene.marked('fix-issue:summary').at(-1)?.body).toContain(head);
});

test('no branch is made from an altered tree or unsigned commits, and a run that dies on either side of moving it leaves one signed commit', async () => {
  const scene = await setScene({ config: SIGNING });
  const { github } = scene;
  const stopAltering = github.beforeRequest(({ route, body }) => {
    if (route.endsWith('/git/trees')) body.tree[0].mode = '100755';
  });
  await deliver(scene, scene.label());
  expect(scene.status()).toContain('not the ones that were validated');
  stopAltering();
  await deliver(scene, scene.say('/fix-issue continue'), { token: github.userToken() });
  expect(scene.status()).toContain('GitHub did not sign the commits (unsigned)');
  expect(github.branches()).toEqual(['main']);

  for (const hook of [github.beforeRequest, github.afterRequest]) {
    let dead = false;
    const die = (request: LoggedRequest) => {
      dead ||= movesRef(request);
      return dead ? DEAD : undefined;
    };
    const unhooks = [hook(die), github.beforeRequest(() => (dead ? DEAD : undefined))];
    await deliver(scene, scene.say('/fix-issue'));
    for (const unhook of unhooks) unhook();
    expect(dead).toBe(true);
  }
  const head = github.head(BRANCH);
  expect(scene.ledger().work.pushing).toBe(head);
  await deliver(scene, scene.say('/fix-issue continue'));
  expect(github.pulls, scene.status()).toMatchObject([{ headSha: head, draft: false }]);
  expect(signatures(github)).toEqual([true]);
  expect(scene.asked('implement').filter(({ turn }) => turn === 0)).toHaveLength(1);
});

test("a rule that only the refused push reveals is obeyed, and a person's push meanwhile survives", async () => {
  const scene = await setScene({ config: LIGHT });
  const { github } = scene;
  github.signatureRules.set(BRANCH, 'protection');
  await deliver(scene, scene.label());
  expect(signatures(github), scene.status()).toEqual([true]);

  let theirs: string | undefined;
  github.beforeRequest((request) => {
    if (movesRef(request)) theirs = github.commit(BRANCH, { a: '' });
  });
  await deliver(scene, scene.say('/fix-issue fix Add a comment.'));
  expect(github.head(BRANCH)).toBe(theirs);
  expect(scene.status()).toContain('a person has pushed');
});

test('at a terminal, where GitHub signs nothing, a rule on the base alone gives unsigned commits and a warning', async () => {
  const scene = await setScene();
  const { github } = scene;
  github.signatureRules.set('main', 'ruleset');
  const run = { id: 1, attempt: 1, actor: 'octo', signal: new AbortController().signal };
  const services = await servicesFor(scene, run, { token: github.userToken() });
  const { git } = services.workspace.repository;
  await git.run(['rm', '--quiet', 'README.md']);
  await git.run(['commit', '--quiet', '--message', 'A change']);
  const change = {
    start: github.head(),
    base: github.head(),
    head: await git.run(['rev-parse', 'HEAD']),
  } as KeptChange;
  const warnings: string[] = [];
  const progress = { warn: (line: string) => warnings.push(line) };
  const context = { ...services, progress, mode: { kind: 'terminal' }, route: { config: Config.parse({}) } };
  const to = { branch: BRANCH, base: 'main', remote: undefined, beforeMove: async () => undefined };
  await pushChange(context as unknown as Context<'publish'>, change, to);
  expect(github.head(BRANCH)).toBe(change.head);
  expect(warnings).toEqual([expect.stringContaining('Sign them before merging')]);
});

test('signed commits that reached the branch without a pull request are built on, and not made again', async () => {
  const scene = await setScene({
    config: { ...SIGNING, approval: 'comment' },
    settings: { actionsCanCreatePulls: false },
  });
  const { github } = scene;
  await labelAndApprove(scene);
  const first = github.head(BRANCH);
  github.settings.actionsCanCreatePulls = true;
  scene.script.implement = [commit({ 'README.md': '# The mean\n' }), done()];
  await deliver(scene, scene.say('/fix-issue approve and retitle the README'));
  expect(github.log(`main..${BRANCH}`), scene.status()).toMatchObject([{ parents: [first] }, { sha: first }]);
});
