// Unpublished commits outlive their plan. Only `code` and `restart` drop them, and those say so.
import { rmSync } from 'node:fs';
import { expect, test } from 'vitest';
import { deliver, labelAndApprove, storeOf } from '../support/scene/in-process.ts';
import { type Scene, setScene } from '../support/scene/index.ts';
import { BRANCH, call, done, doneWithProof, FIXED, PLAN, PROVEN_FIX, submit } from '../support/scene/project.ts';

const MISSING = { name: 'lint', run: 'sh lint.sh' };
const GIVE_UP = call('give_up', { explanation: 'lint.sh does not exist.' });
const [writeTest = [], fixAndSubmit = []] = PROVEN_FIX;

/** The first plan has a check that cannot run. Its implementer commits a right fix and gives up. */
async function givenUp() {
  const scene = await setScene({
    config: { review: 'none' },
    script: {
      plan: ({ conversation }) => submit({ ...PLAN, checks: [...PLAN.checks, ...(conversation ? [] : [MISSING])] }),
      implement: ({ conversation, turn, briefing }) => {
        if (conversation === 0) return [writeTest, fixAndSubmit.slice(0, -1), [GIVE_UP]][turn];
        return briefing.includes('<committed-so-far>') && turn === 0 ? doneWithProof() : PROVEN_FIX[turn % 2];
      },
    },
  });
  await labelAndApprove(scene);
  const made = /^Committed (\w+)/m.exec(scene.asked('implement')[2]?.results ?? '')?.[1] as string;
  expect(scene.status()).toContain('lint.sh does not exist');
  return { scene, made };
}

const say = (scene: Scene, words: string) => deliver(scene, scene.say(`/fix-issue ${words}`));
const commitsOn = (scene: Scene, base = 'main') => scene.github.log(`${base}..${BRANCH}`);
const lastImplementer = (scene: Scene) => scene.asked('implement').findLast(({ turn }) => turn === 0);

test('a new plan, a rejection and a void plan all keep the commit, which is shown, checked and proven again', async () => {
  const { scene, made } = await givenUp();
  await say(scene, 'plan');
  await say(scene, 'reject');
  await say(scene, 'plan Leave out the linter');
  await say(scene, 'reject Say it shorter');
  scene.github.editIssue(1, { title: 'The mean is too high!' });
  await say(scene, 'approve');
  expect(scene.status()).toMatch(/any approval are void.*Earlier commits:\*\* they are kept/s);
  await say(scene, 'continue');

  const [first, ...later] = scene.asked('plan');
  expect(first?.briefing).not.toContain('<earlier-commits>');
  expect(later).toHaveLength(4);
  for (const { briefing } of later)
    expect(briefing).toMatch(/<earlier-commits>.*\/ values\.length;.*<earlier-attempt.*lint\.sh does not exist/s);
  expect(scene.marked('fix-issue:plan').at(-1)?.body).toContain("The earlier attempt's commits are kept** (2 files)");
  expect(scene.github.pushes).toEqual([]);

  await say(scene, 'approve');
  expect(lastImplementer(scene)?.instruction).toContain('made for an earlier plan');
  expect(JSON.stringify(commitsOn(scene))).toContain(made);
  expect(scene.ledger().work).toMatchObject({
    outcome: 'ready',
    validation: { checks: [{ name: 'test', status: 'passed' }], proof: { verdict: 'proven' } },
  });
  expect(scene.status()).not.toContain('Earlier commits');
});

test("kept commits move onto the current base, and must pass the new plan's checks there", async () => {
  const { scene } = await givenUp();
  scene.github.commit('main', { 'lint.sh': '! grep -q "values.length;" mean.js\n' });
  scene.script.plan = [submit({ ...PLAN, checks: [...PLAN.checks, MISSING] })];
  scene.script.implement = ({ turn }) => (turn === 0 ? done() : [GIVE_UP]);
  await say(scene, 'plan');
  await say(scene, 'approve');
  expect(scene.asked('implement').at(-1)?.results).toMatch(/`lint`/);
  expect(scene.github.pushes).toEqual([]);

  scene.github.commit('main', { 'lint.sh': 'grep -q "values.length;" mean.js\n' });
  scene.script.implement = [done()];
  await say(scene, 'plan');
  await say(scene, 'approve');
  expect(scene.ledger().work.outcome).toBe('ready');
  expect(commitsOn(scene)).toHaveLength(1);
  expect(scene.github.readFile('mean.js', BRANCH)).toBe(FIXED);
});

test('on another base that they conflict with, they stay kept until `code` drops them', async () => {
  const { scene } = await givenUp();
  scene.github.commit('release', { 'mean.js': `${scene.github.readFile('mean.js', 'main')?.trim()} // old\n` });
  scene.github.commit('main', { 'NEWS.md': 'Only on main.\n' });
  scene.script.implement = [[GIVE_UP]];
  await say(scene, 'plan');
  await say(scene, 'approve');
  await say(scene, 'plan base=release');
  await say(scene, 'approve');
  expect(scene.status()).toMatch(/conflict with `release`.*`\/fix-issue code`.*they are kept/s);

  scene.script.implement = PROVEN_FIX;
  await say(scene, 'code');
  expect(lastImplementer(scene)?.briefing).not.toContain('<committed-so-far>');
  expect(commitsOn(scene, 'release')).toHaveLength(1);
  expect(scene.status()).toContain('were dropped, because the plan was to be implemented afresh');
});

test('`restart` drops them and says so, and with no commits it says nothing', async () => {
  const { scene } = await givenUp();
  await say(scene, 'restart');
  expect(scene.status()).toContain('were dropped, because the work was restarted');
  expect(scene.asked('plan').at(-1)?.briefing).not.toContain('<earlier-commits>');
  await say(scene, 'restart');
  expect(scene.status()).not.toContain('dropped');
});

test('a planner that suspects a vulnerability in a public repository leaves nothing of them', async () => {
  const { scene } = await givenUp();
  scene.script.plan = [[call('vulnerability', {})]];
  await say(scene, 'plan');
  expect(scene.ledger().work).toMatchObject({ halt: { reason: 'vulnerability' }, kept: null });
  expect(scene.ledger().work.earlierCommits).toBeUndefined();
  expect(scene.ledger().work.extras.red).toBeUndefined();
});

test('commits that have expired are not promised, and are made again', async () => {
  const { scene } = await givenUp();
  rmSync(storeOf(scene), { recursive: true });
  await say(scene, 'plan');
  expect(scene.marked('fix-issue:plan').at(-1)?.body).not.toContain('commits are kept');
  expect(scene.status()).not.toContain('they are kept');
  await say(scene, 'approve');
  expect(scene.ledger().work.outcome).toBe('ready');
});
