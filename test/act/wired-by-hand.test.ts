import { expect, test } from 'vitest';
import { stringify } from 'yaml';
import { errorsOf, outputsOf, runOnce } from '../support/act/scene.ts';
import { setScene } from '../support/scene/index.ts';

const result = (step: string) => `\${{ steps.${step}.outputs.result }}`;

/** One job with the given actions, each handed the results of those that it names. */
function wired(steps: Record<string, string[]>) {
  const uses = Object.entries(steps).map(([id, needs]) => ({
    id,
    uses: `OWNER/fix-issue/actions/${id}@v1`,
    with: {
      ...((id === 'classify' || id === 'plan') && { 'anthropic-api-key': `\${{ secrets.ANTHROPIC_API_KEY }}` }),
      ...Object.fromEntries(needs.map((name) => [name, result(name)])),
    },
  }));
  const checkout = { uses: 'actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1' };
  const permissions = { actions: 'read', contents: 'read', issues: 'write', 'pull-requests': 'read' };
  return stringify({
    on: { issues: { types: ['labeled'] } },
    jobs: { all: { 'runs-on': 'ubuntu-24.04', permissions, steps: [checkout, ...uses] } },
  });
}

test('classify and plan stand alone on an issue, and post nothing', async () => {
  const scene = await setScene({ caller: wired({ classify: [], plan: ['classify'] }) });
  const run = await runOnce(scene, scene.label());
  expect(outputsOf(run, 'classify'), run.log).toMatchObject({ type: 'bug', title: 'Fix the mean' });
  expect(outputsOf(run, 'plan')?.markdown).toContain('## Plan: Fix the mean');
  expect(scene.github.comments).toEqual([]);
});

test.each([
  ['maintainer', 'success', 'maintainer'],
  ['triager', 'failure', undefined],
])('approve holds the comment gate by itself: a yes from %s gives %s', async (user, conclusion, approver) => {
  const scene = await setScene({
    caller: wired({ route: [], classify: ['route'], plan: ['route', 'classify'], approve: ['route'] }),
  });
  scene.github.afterRequest(({ method, body }) => {
    if (method === 'POST' && body?.body?.startsWith('<!-- fix-issue:plan')) scene.say('/fix-issue approve', { user });
  });
  const run = await runOnce(scene, scene.label());
  expect([run.conclusion, outputsOf(run, 'approve')?.approver], run.log).toEqual([conclusion, approver]);
  expect(errorsOf(run).join().includes('Nobody has approved')).toBe(!approver);
});
