// Things that GitHub does which its API description does not lead one to expect.
import { expect, test } from 'vitest';
import { github as connect } from '../../src/forge/github/index.ts';
import { everyScope } from '../support/github/scenario.ts';
import { deliver } from '../support/scene/in-process.ts';
import { type Scene, setScene } from '../support/scene/index.ts';
import { reviewScene } from '../support/scene/reviewing.ts';

const UNGATED = { approval: 'none', review: 'none' };
const replies = ({ github }: Scene, on: number) =>
  github.commentsOn(on).flatMap(({ body }) => (body.includes('did not start') ? [body] : []));

test('a label that the token may not create does not stop a review', async () => {
  const scene = await reviewScene();
  scene.github.beforeRequest(({ route }) =>
    /^POST .*\/labels$/.test(route)
      ? { status: 403, message: 'You do not have permission to create labels' }
      : undefined,
  );
  await scene.review(scene.open());
  expect([scene.ledger(2).work.outcome, scene.labels()]).toEqual(['ready', []]);
});

test.each([
  ['read', false, [expect.stringMatching(/create the label "new"\. Create it/)]],
  ['write', true, []],
] as const)('with `issues: %s`, creating a label gives %s and warns once at most', async (issues, made, expected) => {
  const { github } = await setScene();
  const { apiUrl, serverUrl, owner, repo } = github;
  const warnings: string[] = [];
  const waiting = { signal: new AbortController().signal, note: (text: string) => warnings.push(text) };
  const token = github.actionsToken({ ...everyScope, issues });
  const { forge } = connect({ token, apiUrl, graphqlUrl: `${apiUrl}/graphql`, serverUrl, owner, repo, waiting });
  const ensure = () => forge.labels.ensure('new', { color: 'ededed', description: '' });
  expect([await ensure(), await ensure(), warnings]).toEqual([made, made, expected]);
});

test("an administrator's bypass is named, and approves nothing", async () => {
  const scene = await setScene({ config: { approval: 'environment' } });
  scene.github.setEnvironment('fix-issue', { reviewers: ['maintainer'] });
  await deliver(scene, scene.label(), { after: (stage, run) => stage === 'plan' && scene.github.bypassGate(run) });
  expect(scene.status()).toContain("octo bypassed the environment's reviewers, and a bypass is no approval.");
  expect(scene.ledger().work).toMatchObject({ approval: null, plan: { gate: 'environment' } });
  expect(scene.github.pushes).toEqual([]);
});

test('a transferred issue and the pull request that it left get one reply each, but work in a renamed repository carries on', async () => {
  const before = await setScene({ config: UNGATED, repository: 'octo/before' });
  await deliver(before, before.label());
  const moved = await setScene({ config: UNGATED });
  for (const { body, user } of before.github.commentsOn(1)) moved.github.comment(1, body, { user });
  await deliver(moved, moved.say('/fix-issue continue'));
  expect(replies(moved, 1)).toEqual([expect.stringMatching(/transferred from octo\/before.*delete the status/s)]);

  // After a rename, the ledger's links have the old name too.
  const [status] = before.marked('fix-issue:ledger');
  Object.assign(status ?? {}, { body: status?.body.replaceAll('octo/before', 'octo/older') });
  expect(before.ledger().work.pull?.url).toContain('octo/older');
  const [run] = await deliver(before, before.say('/fix-issue continue'));
  expect([replies(before, 1), run?.results.route?.stop]).toEqual([[], undefined]);

  before.github.neighbour('octo/other').takeIssue(1);
  for (const _time of [1, 2]) await deliver(before, before.github.pullEvent(2, 'synchronize'));
  expect(replies(before, 2)).toEqual([expect.stringContaining('Issue 1 was transferred to octo/other')]);
});
