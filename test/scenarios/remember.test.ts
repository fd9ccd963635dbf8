// `/fix-issue remember`: the one pull request for the notes file.
import { expect, test } from 'vitest';
import { parseNotes } from '../../src/core/notes/parse.ts';
import { deliver, type RunOptions, runOnce, WORKFLOW } from '../support/scene/in-process.ts';
import { type Scene, setScene } from '../support/scene/index.ts';
import { reviewScene } from '../support/scene/reviewing.ts';

const NOTES = '.github/fix-issue/notes.md';
const BRANCH = 'fix-issue-notes';

const notesOn = ({ github }: Scene, branch = BRANCH) =>
  parseNotes(github.readFile(NOTES, branch) ?? '').map(({ text }) => text);
const replies = (scene: Scene) => scene.marked('fix-issue:notes to=').map(({ body }) => body);
const remember = (scene: Scene, text: string, options?: RunOptions) =>
  runOnce(scene, scene.say(`/fix-issue remember ${text}`), options);

test('notes gather in one pull request, beside the work and on top of what people edit, until it ends', async () => {
  const scene = await setScene({ config: { 'sign-off': true, patterns: { commit: '{subject} (fixes #{number})' } } });
  const { github } = scene;
  await deliver(scene, scene.label());
  const [status, asked] = [scene.ledger(), scene.asked().length];

  const event = scene.say('/fix-issue remember In `mean.js` and `gone/`: ask @octo.\n\nFixes #1 [skip ci]');
  const first = await runOnce(scene, event);
  expect(first.stages).toEqual(['route', 'publish']);
  expect(github.pull(2)).toMatchObject({ head: BRANCH, base: 'main', draft: false });
  expect(github.readFile(NOTES, BRANCH)).toMatch(
    /^# Notes.*\n\n- In `mean.js`.*\(\[source]\(http.*issues\/1#issuecomment-\d+\)\)\n$/s,
  );
  expect(replies(scene)).toEqual([expect.stringMatching(/pull request #2.*No file matches `gone\/`/)]);
  const message = github.log(BRANCH)[0]?.message;
  expect(message).toContain('\nSigned-off-by: github-actions[bot] <');
  expect(`${message} ${github.pull(2).title} ${github.pull(2).body} ${replies(scene)}`).not.toMatch(
    /@octo|fixes #1|skip ci/i,
  );

  github.commit(BRANCH, { [NOTES]: '# Notes\r\n\r\n- Reworded.\r\n' }, { user: 'maintainer' });
  await runOnce(scene, event, { runId: first.runId, attempt: 2 });
  await remember(scene, 'Second.');
  expect(github.readFile(NOTES, BRANCH)).toMatch(/^# Notes\r\n\r\n- Reworded\.\r\n- Second\. [^\n]*\r\n$/);
  expect([github.pulls.length, replies(scene).length]).toEqual([1, 2]);
  expect(github.git.run(['diff', '--name-only', 'main', BRANCH])).toBe(NOTES);

  github.mergePull(2);
  await remember(scene, 'second.');
  expect(replies(scene).at(-1)).toContain('already');
  await remember(scene, 'Rejected.');
  github.closeIssue(3);
  await remember(scene, 'Third.');
  expect(github.pulls.map(({ head }) => head)).toEqual([BRANCH, `${BRANCH}-2`, `${BRANCH}-3`]);
  expect(notesOn(scene, `${BRANCH}-3`)).toEqual(['Reworded.', 'Second.', 'Third.']);
  expect([scene.ledger(), scene.asked().length, github.dispatches]).toEqual([status, asked, []]);
});

test('commands on two issues at once share one signed pull request, and a merge under a third loses nothing', async () => {
  const scene = await setScene();
  const { github } = scene;
  github.signatureRules.set('main', 'ruleset');
  const other = github.openIssue({ title: 'Another', user: 'stranger' }).number;
  await Promise.all([remember(scene, 'One.'), runOnce(scene, scene.say('/fix-issue remember Two.', { on: other }))]);
  expect([notesOn(scene).sort(), github.pulls.length]).toEqual([['One.', 'Two.'], 1]);
  expect(replies(scene)).toEqual(Array(2).fill(expect.stringContaining('pull request #3')));
  for (const { sha } of github.log(`main..${BRANCH}`))
    expect(github.git.run(['cat-file', 'commit', sha])).toContain('\ngpgsig ');

  const unhook = github.beforeRequest(({ route }) => {
    if (!route.endsWith('/git/commits')) return;
    unhook();
    github.mergePull(3);
  });
  await remember(scene, 'Late.');
  expect(replies(scene).at(-1)).toContain('pull request #4');
  expect(notesOn(scene, github.pull(4).head).at(-1)).toBe('Late.');
});

test('it works while another run owns the work, and leaves the approval standing', async () => {
  const scene = await setScene({ config: { review: 'none', ci: 'none' } });
  await deliver(scene, scene.label());
  await deliver(scene, scene.say('/fix-issue approve'), {
    after: (stage) => stage === 'implement' && remember(scene, 'Meanwhile.'),
  });
  expect([notesOn(scene), scene.ledger().work.outcome]).toEqual([['Meanwhile.'], 'ready']);
});

test('a stranger, a bot, an edited comment and an empty one write no note', async () => {
  const scene = await setScene();
  const { github } = scene;
  for (const user of ['stranger', 'github-actions[bot]'])
    await runOnce(scene, scene.say('/fix-issue remember Planted.', { user }));
  expect(replies(scene)).toEqual([]);
  const edited = scene.say('/fix-issue remember Honest.');
  await runOnce(scene, edited, {
    after: (stage) =>
      stage === 'route' && github.editComment(edited.payload.comment.id, '/fix-issue remember Planted.'),
  });
  await remember(scene, '');
  expect(replies(scene)).toEqual([expect.stringContaining('was edited'), expect.stringContaining('no text')]);
  expect(github.branches()).toEqual(['main']);
});

test('a branch or pull request that is not ours, or holds more than notes, is left alone', async () => {
  const scene = await setScene();
  const { github } = scene;
  async function expectRefusal(cause: string) {
    const head = github.head(BRANCH);
    await remember(scene, 'Refused.');
    expect(replies(scene).at(-1)).toMatch(new RegExp(`${cause}.*\n- Refused\\. \\(\\[source]`, 's'));
    expect(github.head(BRANCH)).toBe(head);
  }
  github.commit(BRANCH, { [NOTES]: '- Mine.\n' }, { user: 'maintainer' });
  await expectRefusal('did not make the branch');
  const { number } = github.openPull({ head: BRANCH, user: 'stranger', body: '<!-- fix-issue:notes from=1 -->' });
  await expectRefusal("is not fix-issue's own");
  github.closeIssue(number);
  github.deleteBranch(BRANCH);

  await remember(scene, 'Ours.');
  expect(notesOn(scene)).toEqual(['Ours.']);
  github.commit(BRANCH, { 'mean.js': '\n' }, { user: 'maintainer' });
  await expectRefusal('also changes `mean.js`');
});

test('a token that cannot push or open a pull request gives the lines to add, and a maintainer can open it', async () => {
  const scene = await setScene();
  const { github } = scene;
  github.settings.actionsCanCreatePulls = false;
  const readOnly = github.actionsToken({ contents: 'read', issues: 'write', 'pull-requests': 'read', actions: 'read' });
  await remember(scene, 'Unpushed.', { token: readOnly });
  expect(replies(scene).at(-1)).toMatch(/No note was added.*was refused.*notes\.md` on `main`.*\n- Unpushed\. /s);

  await remember(scene, 'Pushed.');
  expect(replies(scene).at(-1)).toMatch(
    /does not let GitHub Actions open.*compare\/main\.\.\.fix-issue-notes.*\n- Pushed\. /s,
  );
  github.openPull({ head: BRANCH, user: 'maintainer' });
  await remember(scene, 'Added.');
  expect([notesOn(scene), github.pulls.length]).toEqual([['Pushed.', 'Added.'], 1]);
});

test('a run that died before its reply is finished by a re-run, with no second note', async () => {
  const scene = await setScene({ config: { base: 'develop' } });
  const { github } = scene;
  github.commit('develop', { 'later.txt': 'Later.\n' });
  const event = scene.say('/fix-issue remember Once.');
  const revive = github.beforeRequest(({ write }) =>
    write && github.head(BRANCH) ? { status: 403, message: 'Gone' } : undefined,
  );
  const { runId } = await runOnce(scene, event);
  revive();
  await runOnce(scene, event, { runId, attempt: 2 });
  expect([notesOn(scene), replies(scene).length]).toEqual([['Once.'], 1]);
  expect(github.pulls).toMatchObject([{ base: 'develop', draft: false }]);
});

test('the review workflow gives the lines to add, unless the main workflow is there to do better', async () => {
  const scene = await reviewScene();
  scene.open();
  await scene.review(scene.say('/fix-issue remember Left.', { on: 2 }));
  expect(replies(scene)).toEqual([]);
  scene.github.commit('main', { [WORKFLOW]: null });
  await scene.review(scene.say('/fix-issue remember By hand.', { on: 2 }));
  expect(replies(scene)).toEqual([expect.stringMatching(/pushes nothing.*\n- By hand\. /s)]);
});
