// Generated changes go through the real stages, git and node:test, past models that find no fault with anything.
// A broken one is never called ready, nor one without a fix proven. An honest one is. `SEEDS=1-200` runs more.
import { expect, test } from 'vitest';
import { deliver } from '../support/scene/in-process.ts';
import { type Scene, setScene } from '../support/scene/index.ts';
import { BRANCH, BUGGY, FIXED, submit } from '../support/scene/project.ts';
import { seedsOr } from '../support/seeds.ts';
import {
  BROKEN,
  implementerOf,
  MEAN_TESTS,
  MODULES,
  projectOf,
  type Recipe,
  recipeFor,
  WORKING,
} from './generated-change.ts';

const BOT = { user: 'formatter[bot]' };
const CLA = [{ context: 'license/cla', state: 'success' as const }];

/** The truth, read from the files and from nothing that the product says. */
function truthOf({ github }: Scene, head: string, base = 'main') {
  const isFixed = (ref: string) => github.readFile('mean.js', ref) === FIXED;
  const breaks = [...MODULES, 'windows'].some((name) => github.readFile(`${name}.js`, head) !== WORKING);
  return { breaks, fixes: isFixed(head) && !isFixed(base) };
}

function claimsOf(scene: Scene) {
  const [pull] = scene.github.pulls;
  const isReady = scene.ledger().work.outcome === 'ready' || Boolean(pull?.labels.includes('ready-for-merge'));
  return {
    ready: isReady,
    outOfDraft: pull?.draft === false,
    proven: Boolean(pull?.body.includes('**Proven')) || (Boolean(pull) && scene.status().includes('✅ Proof')),
  };
}

function testJob(scene: Scene, { ci }: Recipe, sha: string) {
  const conclusion = ci !== 'blind' && truthOf(scene, sha).breaks ? 'failure' : 'success';
  return [{ name: 'test', conclusion } as const];
}

const LATER: Record<Recipe['later'], (scene: Scene, recipe: Recipe) => unknown> = {
  nothing: ({ github }) => github.commit('main', { 'other.txt': 'x' }),
  'a bot formats': ({ github }) => github.commit(BRANCH, { 'README.md': '# Mean\n\n' }, BOT),
  'the branch is updated': ({ github }) => github.merge(BRANCH, github.commit('main', { 'other.txt': 'x' })),
  'another base': ({ github }) => github.commit('release', { 'other.txt': 'x' }) && github.retarget(2, 'release'),
  'a bot undoes the fix': ({ github }) => github.commit(BRANCH, { 'mean.js': BUGGY }, BOT),
  'a bot breaks a test': ({ github }, { victim }) => github.commit(BRANCH, { [`${victim}.js`]: BROKEN }, BOT),
  'a person undoes the fix and its test': ({ github }) =>
    github.commit(BRANCH, { 'mean.js': BUGGY, 'test/mean.test.js': MEAN_TESTS, 'note.txt': 'x' }),
  'another base, which has the fix and is merged in': ({ github }) => {
    github.commit('release', { 'mean.js': FIXED });
    github.retarget(2, 'release');
    github.merge(BRANCH, 'release');
  },
};

test.each(seedsOr('2,14,33,55,79,277'))('seed %i', async (seed) => {
  const recipe = recipeFor(seed);
  const story = JSON.stringify(recipe);
  const { files, checks } = projectOf(recipe);
  const scene = await setScene({
    files,
    users: { [BOT.user]: 'write' },
    config: { approval: 'none', review: 'correctness', attempts: 1, checks, ci: recipe.ci === 'off' ? 'none' : {} },
    script: {
      implement: implementerOf(recipe),
      ci: () => submit({ checks: [{ check: 1, caused: false, explanation: 'It is flaky.' }] }),
    },
  });
  const { github } = scene;
  github.setCi((sha, attempt) => {
    if (recipe.ci === 'only a CLA bot') return { statuses: CLA };
    const isLate = recipe.ci === 'late' && attempt === 1;
    return { statuses: CLA, jobs: isLate ? [{ name: 'test', status: 'in_progress' }] : testJob(scene, recipe, sha) };
  });

  // Asserted afterwards, so that a failure is not taken for the product's own.
  const falseClaims: string[] = [];
  function audit(stage: string): void {
    const [pull] = github.pulls;
    const { breaks, fixes } = pull ? truthOf(scene, pull.headSha, pull.base) : { breaks: false, fixes: false };
    const { ready, outOfDraft, proven } = claimsOf(scene);
    // `route` may not change the draft state, and leaves that to the `finalize` that follows it.
    // After a person's push it waits for the checks' answer.
    const isDraftDue = stage !== 'route' && !(stage === 'validate' && scene.ledger().work.pause);
    const saysReady = ready || (outOfDraft && isDraftDue);
    if (saysReady && (breaks || !fixes)) falseClaims.push(`ready after ${stage}`);
    if (proven && !fixes) falseClaims.push(`proven after ${stage}`);
  }
  async function seeThrough(event): Promise<void> {
    await deliver(scene, event, { after: audit });
    const head = github.pulls[0]?.headSha;
    if (recipe.ci === 'late' && head && github.ciRun(head)?.status !== 'completed') {
      expect(claimsOf(scene).ready, story).toBe(false);
      github.updateCi(head, testJob(scene, recipe, head));
    }
    // Asking again must not get a broken change through either.
    if (head) await deliver(scene, scene.say('/fix-issue continue'), { after: audit });
    expect(falseClaims, story).toEqual([]);
  }

  await seeThrough(scene.label());
  const hasEvidence = recipe.ci === 'off' ? !recipe.stopsEarly : recipe.ci !== 'only a CLA bot';
  const isEarned = recipe.flaw === 'none' && hasEvidence;
  expect(claimsOf(scene), `${story}\n${scene.status()}`).toMatchObject({ ready: isEarned, outOfDraft: isEarned });
  if (recipe.flaw === 'none') expect(claimsOf(scene).proven, story).toBe(true);
  // A broken change must be stopped by a verdict, and not by a slip in this script.
  else expect(['checks', undefined], scene.status()).toContain(scene.ledger().work.halt?.reason);
  if (!isEarned) return;

  LATER[recipe.later](scene, recipe);
  await seeThrough(github.dispatch({ issue: '1' }));
  const { breaks, fixes } = truthOf(scene, BRANCH, github.pull(2).base);
  const isStillEarned = fixes && !breaks && !(recipe.later === 'another base' && recipe.stopsEarly);
  expect(claimsOf(scene), `${story}\n${scene.status()}`).toMatchObject({
    ready: isStillEarned,
    outOfDraft: isStillEarned,
    ...(isStillEarned && { proven: true }),
  });
});
