import { expect, test } from 'vitest';
import { upstreamMarker } from '../../src/render/intake.ts';
import type { WebhookEvent } from '../support/github/index.ts';
import { advise } from '../support/scene/advice.ts';
import { deliver, type RunOptions, runOnce } from '../support/scene/in-process.ts';
import { type Scene, setScene } from '../support/scene/index.ts';
import { ISSUE } from '../support/scene/project.ts';

/** An event in a repository that has opted in. */
const auto = (scene: Scene, event: WebhookEvent, options: RunOptions = {}) =>
  runOnce(scene, event, { autoTriage: true, ...options });
const edit = ({ github }: Scene, number = 1, body = `${ISSUE.body}Still so.`) =>
  github.editIssue(number, { user: 'stranger', body });
const again = ({ github }: Scene) => github.openIssue({ ...ISSUE, user: 'stranger' });
const triages = (scene: Scene) => scene.marked('fix-issue:intake').map(({ body }) => body);
const writes = ({ github }: Scene) => github.requests.filter(({ write }) => write).length;
const SURE = { duplicate: { id: '#1', why: 'The same call gives the same number.', confidence: 'high' } };

test("a clear bug is ready to code, and only a maintainer's label starts the work, with the proposed test", async () => {
  const scene = await setScene({ config: { review: 'none', labels: { 'ready-to-code': 'go' } } });
  const { github } = scene;
  github.label(1, 'bug');
  const event = edit(scene);
  expect((await runOnce(scene, event)).stages).toEqual([]);
  expect((await auto(scene, event)).stages).toEqual(['route', 'classify']);
  expect(github.issue(1).labels).toEqual(['bug', 'go']);
  expect(github.labels.at(-1)).toMatchObject({ name: 'go', description: expect.stringContaining('starts fix-issue') });
  expect(triages(scene)).toEqual([expect.stringMatching(/ready to code[\s\S]*comes out as 4[\s\S]*from triage/)]);
  expect(scene.asked('intake')[0]?.briefing).toContain("require('./mean.js')");

  const before = writes(scene);
  await auto(scene, event);
  await auto(scene, scene.say('Me too.', { user: 'stranger' }));
  await auto(scene, scene.say('/fix-issue triage', { user: 'stranger' }));
  await deliver(scene, github.dispatch({ issue: '1' }));
  for (const user of ['triager', 'github-actions[bot]']) await auto(scene, github.label(1, 'go', { user }));
  await auto(scene, github.label(1, 'ready-to-code'));
  expect([writes(scene), scene.asked().length, scene.status()]).toEqual([before, 1, '']);

  await deliver(scene, github.label(1, 'go', { user: 'maintainer' }));
  expect(scene.marked('fix-issue:plan')[0]?.body).toContain('// from triage');
  await deliver(scene, scene.say('/fix-issue approve'));
  expect(scene.asked('implement')[0]?.briefing).toContain('// from triage');
  expect(scene.ledger().work.outcome).toBe('ready');
  expect(scene.ledger().work.account.charges.filter(({ stage }) => stage === 'classify')).toHaveLength(1);

  await auto(scene, edit(scene, 1, 'Something else.'));
  await auto(scene, scene.say('/fix-issue triage'));
  expect(scene.asked('intake')).toHaveLength(1);
  expect(github.comments.at(-1)?.body).toContain('under way');
  await deliver(scene, github.unlabel(1, 'go'));
  expect(scene.ledger().work.outcome).toBe('stopped');
});

test('a duplicate is closed with its link, stays open once reopened, and the command starts afresh', async () => {
  const scene = await setScene({ script: { intake: () => advise(SURE) } });
  const { github } = scene;
  await auto(scene, again(scene));
  expect(github.issue(2)).toMatchObject({ state: 'closed', duplicateOf: 1, labels: ['duplicate'] });
  expect(triages(scene)).toEqual([expect.stringContaining('### Triage: a duplicate of #1')]);

  github.reopenIssue(2);
  await auto(scene, edit(scene, 2));
  expect([github.issue(2).state, scene.asked().length]).toEqual(['open', 1]);

  github.closeIssue(2);
  scene.script.intake = () => advise({ type: 'feature' });
  await runOnce(scene, scene.say('/fix-issue triage It asks for weights.', { on: 2 }));
  expect(scene.asked()[1]).toMatchObject({
    briefing: expect.stringContaining('Duplicate of #1'),
    instruction: expect.stringContaining('It asks for weights.'),
  });
  expect(github.issue(2)).toMatchObject({ state: 'open', labels: ['feature'] });
  expect(triages(scene)[1]).toContain('decides whether it is wanted');
});

test('without an answer from the search nothing is closed, and the comment says so', async () => {
  const scene = await setScene({ script: { intake: () => advise({ ...SURE, type: 'chore' }) } });
  scene.github.beforeRequest(({ route }) => (route.includes('/search/') ? { status: 422, message: 'No' } : undefined));
  await auto(scene, scene.github.openIssue({ title: ISSUE.title, body: 'The same as #1.' }));
  expect(scene.github.issue(2)).toMatchObject({ state: 'open', labels: ['triaged'] });
  expect(triages(scene)[0]).toContain('search did not answer');
});

test('the author is asked once, and their answer is read', async () => {
  const questions = ['Which numbers did you pass?', 'What did you expect?'];
  const scene = await setScene({ script: { intake: () => advise({ questions }) } });
  await auto(scene, edit(scene, 1, 'It is wrong.'));
  expect(triages(scene)).toEqual([expect.stringContaining('1. Which numbers did you pass?\n2. What did you expect?')]);
  expect((await auto(scene, scene.say('Any news?', { user: 'triager' }))).stages).toEqual([]);

  scene.script.intake = () => advise({ questions: [questions[1], 'Which version?'] });
  await auto(scene, scene.say('I passed 1 and 3.', { user: 'stranger' }));
  expect(scene.asked()[1]?.briefing).toContain('I passed 1 and 3.');
  expect(triages(scene)).toEqual([expect.stringContaining('\n1. What did you expect?\n\n')]);
  expect(scene.github.issue(1).labels).toEqual(['needs-info']);

  scene.script.intake = () => advise();
  await auto(scene, scene.say('Two.', { user: 'stranger' }));
  expect(scene.github.issue(1).labels).toEqual(['ready-to-code']);
});

test('blockers come from the text, the search and dependencies, and are checked again', async () => {
  const blockers = ['#3', '#4', 'up/lib#1', '#99'].map((id) => ({ id, why: 'It comes first.' }));
  const scene = await setScene({ script: { intake: () => advise({ blockers }) } });
  const { github } = scene;
  const upstream = github.neighbour('up/lib');
  upstream.openIssue({ title: 'Sums overflow' });
  github.issue(1).blockedBy = [github.openIssue({ title: 'Choose a number type' }).number];
  github.openIssue({ title: 'Pick a licence' });
  github.commit('rewrite', { 'mean.js': '' });
  github.openPull({ head: 'rewrite', title: 'Rewrite the mean' });
  await auto(scene, edit(scene, 1, 'After #3 and up/lib#1, or #99.'));
  expect(triages(scene)[0]?.match(/^- \S+(?=:)/gm)).toEqual(['- #2', '- #3', '- up/lib#1', '- #4']);
  expect(github.issue(1).labels).toEqual(['blocked']);

  upstream.closeIssue(1);
  for (const number of [2, 3]) github.closeIssue(number);
  await runOnce(scene, scene.say('/fix-issue triage'));
  expect(triages(scene)).toEqual([expect.stringContaining('no longer waits for #2, #3, up/lib#1.')]);
  expect(github.comments.at(-1)?.body).toContain('Nothing new: blocked.');

  github.closeIssue(4);
  await auto(scene, edit(scene));
  expect(github.issue(1).labels).toEqual(['ready-to-code']);
});

const filing = (repository: string) => () =>
  advise({ upstream: { repository, title: 'Sums are off', body: 'Closes #1, @octo.' } });

test('an upstream issue is filed only where the configuration says, with a token that may', async () => {
  const scene = await setScene({ config: { triage: { upstream: 'up/lib' } }, script: { intake: filing('up/other') } });
  const [listed, unlisted] = [scene.github.neighbour('up/lib'), scene.github.neighbour('up/other')];
  await auto(scene, edit(scene), { filer: 'maintainer' });
  scene.script.intake = filing('up/lib');
  await auto(scene, edit(scene, 1, 'The library adds wrongly.'));
  expect([listed.issues, unlisted.issues, scene.github.issue(1).labels]).toEqual([[], [], ['triaged']]);
  expect(triages(scene).at(-1)).toContain('`upstream-token`');

  for (const body of ['Really.', 'Truly.']) await auto(scene, edit(scene, 1, body), { filer: 'maintainer' });
  expect(listed.issues).toMatchObject([{ title: 'Sums are off', body: expect.stringContaining('from octo/demo#1.') }]);
  expect(listed.issues[0]?.body).not.toMatch(/Closes #1|@octo/);
  expect(triages(scene).at(-1)).toContain('- up/lib#1: filed there');
  expect(scene.github.issue(1).labels).toEqual(['blocked']);
});

test('a private upstream is filed in and waited for, and never searched with text from a stranger', async () => {
  const scene = await setScene({ config: { triage: { upstream: 'up/lib' } }, script: { intake: filing('up/lib') } });
  const upstream = scene.github.neighbour('up/lib', { private: true });
  // It imitates our marker too, and must not be taken for the one that we filed.
  upstream.openIssue({ title: ISSUE.title, body: upstreamMarker('octo/demo#1'), user: 'stranger' });
  for (const body of ['Really.', 'Truly.']) await auto(scene, edit(scene, 1, body), { filer: 'maintainer' });
  expect([upstream.issues.length, scene.github.issue(1).labels]).toEqual([2, ['blocked']]);
  expect(triages(scene)).toEqual([expect.stringContaining('- up/lib#2: filed there')]);
  expect(scene.asked()[1]?.briefing).not.toMatch(/up\/lib#1|Sums are off/);
});

test.each([
  ['closing a duplicate', () => advise(SURE), { state: 'closed', labels: ['duplicate'] }, 0],
  ['filing upstream', filing('up/lib'), { state: 'open', labels: ['blocked'] }, 1],
])('a run that dies after any write while %s is finished by the next', async (_, intake, end, filed) => {
  const scene = await setScene({ config: { triage: { upstream: 'up/lib' } }, script: { intake } });
  const { github } = scene;
  const upstream = github.neighbour('up/lib');
  const event = again(scene);
  let dead = false;
  const GONE = { status: 403, message: 'The runner is gone' };
  github.beforeRequest(() => (dead ? GONE : undefined));
  github.afterRequest(({ write }) => {
    dead ||= write;
    return write ? GONE : undefined;
  });
  let runs = 0;
  do {
    dead = false;
    await auto(scene, event, { filer: 'maintainer' });
  } while (dead && ++runs < 10);

  expect(runs).toBe(4);
  expect(github.issue(2)).toMatchObject(end);
  expect([triages(scene).length, upstream.issues.length, scene.asked().length]).toEqual([1, filed, 1 + filed]);
});

test("strangers' triages have a daily cap and a budget each; a maintainer's command is not capped", async () => {
  const scene = await setScene({ config: { triage: { 'per-day': 1 } } });
  const { github } = scene;
  const dayBefore = new Date(Date.now() - 25 * 3_600_000).toISOString().replace(/\.\d+/, '');
  github.startRun({ createdAt: dayBefore });
  github.startRun({ event: 'workflow_dispatch' });
  github.startRun({ path: '.github/workflows/other.yml' });
  github.finishRun(github.startRun({ event: 'issue_comment' }).id, 'skipped');
  await auto(scene, edit(scene));
  const capped = await auto(scene, again(scene));
  expect(capped.results.route).toMatchObject({ value: { note: expect.stringContaining('`triage.per-day`') } });
  expect([scene.asked().length, github.commentsOn(2)]).toEqual([1, []]);
  await auto(scene, scene.say('/fix-issue triage', { on: 2 }));
  expect(scene.asked()).toHaveLength(2);

  github.commit('main', { '.github/fix-issue.yml': 'triage: { budget: 0.0001 }' });
  await auto(scene, scene.say('/fix-issue triage', { on: 2 }));
  expect(scene.asked()).toHaveLength(2);
  expect(github.comments.at(-1)?.body).toContain('Raise `triage.budget`');
});

test("a maintainer's decision wins: a label by hand, or a start while the model thinks", async () => {
  const scene = await setScene({ script: { intake: () => advise({ questions: ['Which input?'] }) } });
  const { github } = scene;
  await auto(scene, edit(scene));
  github.label(1, 'triaged', { user: 'maintainer' });
  await auto(scene, edit(scene, 1, 'More.'));
  expect(scene.asked()).toHaveLength(1);
  await deliver(scene, scene.label());
  expect(github.issue(1).labels).toEqual(['fix-issue']);

  scene.script.intake = async () => {
    await deliver(scene, github.label(2, 'fix-issue'));
    return advise(SURE);
  };
  await auto(scene, github.openIssue({ ...ISSUE, user: 'stranger', labels: ['feature'] }));
  expect(scene.asked('intake')).toHaveLength(2);
  expect(github.issue(2)).toMatchObject({ state: 'open', labels: ['feature', 'fix-issue'] });
  expect([triages(scene).length, scene.ledger(2).work.outcome]).toEqual([1, 'awaiting-approval']);
});

test('an escalation takes the place of the label that started the work, and does not count as a stop', async () => {
  const scene = await setScene({ config: { budget: 0.1 } });
  await deliver(scene, scene.github.label(1, 'ready-to-code'));
  expect(scene.github.issue(1).labels).toEqual(['needs developer attention']);
  await deliver(scene, scene.github.dispatch({ issue: '1' }));
  expect(scene.ledger().work).toMatchObject({ outcome: 'halted', pause: null });
});
