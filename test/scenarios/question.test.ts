// The one question that the planner or the implementer may put to a maintainer.
import { expect, test } from 'vitest';
import { stageOutput } from '../../src/action/outputs.ts';
import { deliver } from '../support/scene/in-process.ts';
import { type Scene, setScene } from '../support/scene/index.ts';
import { ASK_MAINTAINER, BRANCH, call, commitsAndAsks } from '../support/scene/project.ts';
import type { Asked } from '../support/scene/script.ts';

const mayAsk = ({ body }: Asked) => body.tools.some(({ name }) => name === 'ask_maintainer');
const openings = (scene: Scene, kind) => scene.asked(kind).filter(({ turn }) => turn === 0);
const say = (scene: Scene, words: string, user?: string) => deliver(scene, scene.say(`/fix-issue ${words}`, { user }));
/** Makes every `finalize` fail, until the returned function is called. */
const killFinalize = ({ github }: Scene) =>
  github.beforeRequest(({ job }) => (job === 'finalize' ? { status: 403 } : undefined));

test("the planner's question outlives a crash, only a maintainer's answer counts, and nobody can ask again", async () => {
  const scene = await setScene({
    config: { review: 'none' },
    script: { plan: (asked) => (mayAsk(asked) ? ASK_MAINTAINER : undefined) },
  });
  const revive = killFinalize(scene);
  await deliver(scene, scene.label());
  revive();
  await say(scene, 'continue');
  expect(scene.marked('fix-issue:question').map(({ body }) => body)).toEqual([
    expect.stringMatching(/empty list\?.*2\. \*\*Recommended:\*\* It stays.*`\/fix-issue answer 2`.*@maintainer/s),
  ]);
  expect(scene.status()).toContain('### fix-issue: the planner has a question');
  expect(scene.ledger().work.account.charges.map(({ model }) => model)).not.toContain(null);

  await say(scene, 'answer 1', 'stranger');
  expect([scene.asked('plan').length, scene.marked('fix-issue:call')]).toEqual([1, []]);
  await say(scene, 'answer Return zero');
  expect(scene.asked('plan')[1]?.instruction).toContain("has answered the briefing's `question`:\nReturn zero");
  expect(scene.marked('fix-issue:plan')[0]?.body).toMatch(/The planner asked:.*answered:.*Return zero/s);
  expect(scene.ledger().work.outcome).toBe('awaiting-approval');

  await say(scene, 'approve');
  expect(openings(scene, 'implement').map(mayAsk)).toEqual([false]);
  expect(scene.asked('implement')[0]?.instruction).toContain('Return zero');
});

test("the implementer's commits wait for an answer that holds, which reviewers and the pull request get", async () => {
  const scene = await setScene({
    config: { review: 'correctness', attempts: 1 },
    script: { implement: commitsAndAsks },
  });
  const { github } = scene;
  await deliver(scene, scene.label());
  const revive = killFinalize(scene);
  await say(scene, 'approve');
  revive();
  await say(scene, 'continue');
  const made = /^Committed (\w+)/m.exec(scene.asked('implement')[1]?.results ?? '')?.[1] as string;
  expect(scene.marked('fix-issue:question')[0]?.body).toContain('its commits are kept');
  expect(openings(scene, 'implement')).toHaveLength(1);

  const answer = scene.say('/fix-issue answer');
  await deliver(scene, answer, {
    after: (stage) => stage === 'validate' && github.editComment(answer.payload.comment.id, '/fix-issue answer 1'),
  });
  expect([github.pushes, scene.status()]).toEqual([[], expect.stringContaining('no longer holds')]);

  await say(scene, 'answer 1');
  expect(scene.ledger().work.outcome).toBe('ready');
  expect(JSON.stringify(github.log(`main..${BRANCH}`))).toContain(made);
  expect(openings(scene, 'implement').map(({ instruction }) => /with option (\d)/.exec(instruction)?.[1])).toEqual([
    undefined,
    '2',
    '1',
  ]);
  expect(scene.asked('correctness')[0]?.briefing).toContain('They chose: It throws a RangeError.');
  expect(github.pulls[0]?.body).toMatch(/## Decided after the plan.*maintainer chose:\*\* It throws/s);
});

test('with `questions: false` nobody may ask, and an issue that is a question is pointed to `ask`', async () => {
  const scene = await setScene({ config: { questions: false }, script: { plan: [[call('only_a_question', {})]] } });
  const [{ results }] = await deliver(scene, scene.label());
  expect(scene.asked('plan').map(mayAsk)).toEqual([false]);
  expect(stageOutput('plan', results.plan).outputs).toEqual({ asked: true });
  expect(scene.status()).toMatch(
    /this issue is a question.*nothing to plan.*For an answer, comment `\/fix-issue ask`/s,
  );
});

test('in a workflow that is not wired for it, no model asks, and `ask` and `remember` get a reply', async () => {
  const scene = await setScene();
  const byHand = { wiredByHand: true };
  await deliver(scene, scene.label(), byHand);
  for (const words of ['ask Why?', 'remember Use tabs.'])
    await deliver(scene, scene.say(`/fix-issue ${words}`), byHand);
  expect([scene.asked('plan').map(mayAsk), scene.asked('ask'), scene.github.pushes]).toEqual([[false], [], []]);
  expect(JSON.stringify(scene.asked('plan')[0].body.tools)).not.toContain('only_a_question');
  expect(scene.marked('fix-issue:reply')[0]?.body).toContain('Add one with `actions/ask`');
  expect(scene.marked('fix-issue:notes')[0]?.body).toMatch(/To add it yourself.*Use tabs/s);
});
