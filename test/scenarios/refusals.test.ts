import { readdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import type { KeptChange, Route, Validation } from '../../src/core/results/index.ts';
import { folderStore } from '../../src/workspace/storage/folder-store.ts';
import { deliver, storeOf } from '../support/scene/in-process.ts';
import { type Scene, setScene } from '../support/scene/index.ts';
import { BRANCH, call, commit, done, FIXED, PLAN, submit } from '../support/scene/project.ts';
import { type Checkout, checkoutAt } from '../unit/workspace/clone.ts';

const LIGHT = { approval: 'none', review: 'none', ci: 'none' };
const TOKEN = `ghp_${'a1B2c3'.repeat(6)}`;

const patchesOf = (scene: Scene) => readdirSync(storeOf(scene)).filter((name) => name.endsWith('.patch'));

test('a fix that needs a workflow is validated, stopped before the push, and handed over as a patch', async () => {
  const workflow = '.github/workflows/ci.yml';
  const scene = await setScene({
    config: LIGHT,
    script: {
      plan: [
        submit({ ...PLAN, tasks: [{ ...PLAN.tasks[0], files: ['mean.js', 'logo.png', workflow, 'ci/new.yml'] }] }),
      ],
      implement: [
        [
          ...commit({ 'mean.js': FIXED, [workflow]: 'on: push\r\n', 'ci/new.yml': 'a: { script: b }\n' }),
          call('shell', { command: "printf '\\0\\377' > logo.png" }),
          call('commit', { message: 'Add a logo', paths: ['logo.png'] }),
          call('write', { path: '.github/workflows/other.yml', content: '' }),
          call('write', { path: 'ci/other.yml', content: '' }),
        ],
        done(),
      ],
    },
  });
  scene.github.commit('main', { '.gitlab-ci.yml': 'include: ci/*.yml\n' });
  const [{ results }] = (await deliver(scene, scene.label())) as [{ results: { validate: { value: Validation } } }];
  expect(scene.asked('implement')[1]?.results).toMatch(
    /workflows\/other.yml is protected.*ci\/other.yml is protected/s,
  );
  expect(scene.marked('fix-issue:plan')[0]?.body).toMatch(
    /Only a person may push `.github\/workflows\/ci.yml`.*`ci\/new.yml`.*patch/,
  );
  expect(scene.github.pushes).toEqual([]);
  expect(scene.status()).toContain(`The change touches \`${workflow}\`, \`ci/new.yml\`, which only a person may push.`);

  const { git } = checkoutAt(scene.github.clone().path);
  git('apply', '--index', /`(\S+\.patch)`/.exec(scene.status())?.[1] as string);
  expect(git('write-tree')).toBe(results.validate.value.tree);
});

test('whatever the earlier jobs hand over, publish pushes only what is validated and allowed', async () => {
  const scene = await setScene({ config: LIGHT });
  const { github } = scene;
  const unowned = github.head() as string;
  github.commit('main', { CODEOWNERS: '* @octo' });
  const clone = checkoutAt(github.clone().path);
  const store = folderStore(storeOf(scene), '1');
  const main = github.head() as string;
  const outage = github.beforeRequest(({ job }) => (job === 'publish' ? { status: 403 } : undefined));
  await deliver(scene, scene.label());
  outage();

  /** A pass in which the kept change and its validation are swapped for these commits on their way to `publish`. */
  async function handOver(
    make: (checkout: Checkout) => unknown,
    { change = {}, validation = {} }: { change?: Partial<KeptChange>; validation?: Partial<Validation> } = {},
  ) {
    clone.git('reset', '--quiet', '--hard', main);
    await make(clone);
    const [head, tree] = clone.git('rev-parse', 'HEAD', 'HEAD^{tree}').split('\n');
    const file = join(github.folder, 'forged.bundle');
    clone.git('bundle', 'create', '--quiet', file, 'HEAD', `^${change.start ?? main}`);
    const bundle = { ...(await store.put('forged.bundle', file)), ...change.bundle };
    let kept: KeptChange | undefined;
    await deliver(scene, scene.say('/fix-issue continue'), {
      after(stage, _runId, { value }) {
        if (stage === 'route') kept = (value as { route: Route }).route.keptChange as KeptChange;
        if (stage !== 'validate') return;
        Object.assign(kept as KeptChange, { head, files: [], ...change, bundle });
        Object.assign(value as Validation, { head, tree, ...validation });
      },
    });
    return scene.ledger().work.halt;
  }
  const plain = ({ commit }: Checkout) => commit({ 'mean.js': FIXED });
  const causeOf = async (...handed: Parameters<typeof handOver>) => (await handOver(...handed))?.message;

  expect(await causeOf(plain, { validation: { head: main } })).toContain('not the ones that were validated');

  const fork = github.openPull({ head: 'x', user: 'stranger', fork: { CODEOWNERS: '* @stranger' } });
  const start = github.pull(fork.number).headSha;
  const onFork = (checkout: Checkout) => {
    checkout.git('fetch', '--quiet', github.git.path, start);
    checkout.git('reset', '--quiet', '--hard', start);
    plain(checkout);
  };
  expect(await causeOf(onFork, { change: { start, base: start } })).toContain('do not start from `main`');

  // Such a merge differs from both its parents only in `mean.js`, and yet has no CODEOWNERS.
  const merging = (parent: string) => (checkout: Checkout) => {
    checkout.git('reset', '--quiet', '--hard', unowned);
    plain(checkout);
    const merge = checkout.git('commit-tree', '-p', main, '-p', parent, '-m', 'Merge', 'HEAD^{tree}');
    checkout.git('reset', '--quiet', '--hard', merge);
  };
  const root = clone.git('commit-tree', '-m', 'Root', `${unowned}^{tree}`);
  expect(await causeOf(merging(unowned), { change: { base: unowned } })).toContain('merge in something other than');
  expect(await causeOf(merging(root))).toContain('merge in something other than');

  const leaked = await handOver(({ commit }) => [commit({ 'mean.js': TOKEN }), commit({ 'mean.js': FIXED })]);
  expect(leaked?.message).toMatch(/^Line 1 of `mean.js` holds/);
  expect(leaked?.mend).toMatch(/^No patch is offered/);
  expect(patchesOf(scene)).toEqual([]);

  const linked = ({ root, commit }: Checkout) => [symlinkSync('../x', join(root, 'out')), commit({})];
  expect(await causeOf(linked)).toContain('The link `out` leads out');
  expect(patchesOf(scene)).toHaveLength(1);

  const otherDigest = { bundle: { sha256: '0'.repeat(64) } } as Partial<KeptChange>;
  expect(await causeOf(plain, { change: otherDigest })).toContain('is not the one that was made');
  expect(github.pushes).toEqual([]);
  expect(JSON.stringify(github.comments)).not.toContain(TOKEN);
});

test("a merge that drops the base's change to a protected file or to submodules is not pushed", async () => {
  const scene = await setScene({ config: LIGHT });
  const { github } = scene;
  await deliver(scene, scene.label());
  const head = github.head(BRANCH);
  const gitlab = { '.gitlab-ci.yml': 'include: ci.yml\n', 'ci.yml': '' };
  github.commit('main', { 'mean.js': '// Another.\n', CODEOWNERS: '* @octo', '.gitmodules': '# None.\n', ...gitlab });
  const command = 'git rm --quiet --force CODEOWNERS .gitmodules ci.yml';
  scene.script.fix = [[call('shell', { command }), ...commit({ 'mean.js': FIXED }, 'Merge')], done()];
  await deliver(scene, scene.say('/fix-issue continue'));
  expect(scene.status()).toContain(
    'The change touches `.gitmodules`, `CODEOWNERS`, `ci.yml`, which only a person may push.',
  );
  expect(github.head(BRANCH)).toBe(head);
});

test('the implementer is told of a secret while it can still fix that, and none reaches a bundle', async () => {
  const leak = (name: string, secret: string) => `echo ${secret} > ${name}`;
  const behindTheTool = (name: string) =>
    call('shell', {
      command: `${leak(name, TOKEN)}; git add ${name}; git -c user.name=x -c user.email=x@x commit -qm x`,
    });
  const scene = await setScene({
    config: LIGHT,
    script: {
      implement: [
        [...commit({ 'mean.js': FIXED }), ...commit({ 'client.js': `\n'${TOKEN}'` })],
        [behindTheTool('client.js'), ...done()],
        [...commit({ 'client.js': "'made-up'" }, 'Add a client'), behindTheTool('late.js')],
        [call('give_up', { reason: 'Stuck.' })],
      ],
    },
  });
  await deliver(scene, scene.label());
  const told = scene.asked('implement').map(({ results }) => results);
  expect(told[1]).toMatch(/Line 2 of `client.js` holds what looks like a secret.*Nothing was committed\. Take it out/);
  expect(told[2]).toMatch(/Line 1 of `client.js` holds.*have been undone/);

  const { git } = checkoutAt(scene.github.clone().path);
  const bundles = readdirSync(storeOf(scene)).filter((name) => name.endsWith('.bundle'));
  expect(bundles).toHaveLength(1);
  git('fetch', '--quiet', join(storeOf(scene), bundles[0] as string), 'HEAD');
  expect(git('log', '--format=%s', 'main..FETCH_HEAD')).toBe('Add a client\nDivide by the number of values');
  expect(git('cat-file', '--batch-all-objects', '--batch')).not.toContain(TOKEN);
});
