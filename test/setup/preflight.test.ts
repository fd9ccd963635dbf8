import { expect, test } from 'vitest';
import type { WebhookEvent } from '../support/github/index.ts';
import { runOnce } from '../support/scene/in-process.ts';
import { example, setScene } from '../support/scene/index.ts';
import { BRANCH } from '../support/scene/project.ts';

const CALLER = '.github/workflows/fix-issue.yml';

test('`route` names what would fail later before any model is called, with one request, and none on a wake-up', async () => {
  const caller = example('fix-issue.yml').replace(/ {2}workflow_dispatch:\n( {4}.*\n)+/, '');
  const scene = await setScene({ caller, config: { 'sign-commits': false } });
  const { github } = scene;
  github.signatureRules.set(BRANCH, 'ruleset');
  expect((await runOnce(scene, scene.label())).stages).toEqual(['route']);
  expect(scene.asked()).toEqual([]);
  expect(github.comments.at(-1)?.body).toMatch(
    /did not start.*cannot be dispatched.*only signed commits.*workflow_dispatch/s,
  );

  github.signatureRules.clear();
  github.commit('main', { [CALLER]: example('fix-issue.yml') });
  const isPreflight = ({ route, path }: { route: string; path: string }) =>
    /\/rules\/|\/runs\/\{run_id\}$/.test(route) || decodeURIComponent(path).includes(CALLER);
  async function askedByRoute(event: WebhookEvent) {
    const from = github.requests.length;
    let count = 0;
    await runOnce(scene, event, {
      after(stage) {
        if (stage === 'route') count = github.requests.slice(from).filter(isPreflight).length;
      },
    });
    return count;
  }
  expect(await askedByRoute(scene.say('/fix-issue'))).toBe(1);
  expect(scene.ledger().work.outcome).toBe('awaiting-approval');
  expect(await askedByRoute(github.dispatch({ issue: `${scene.number}` }))).toBe(0);
});
