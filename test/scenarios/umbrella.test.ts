import { expect, test } from 'vitest';
import { advise } from '../support/scene/advice.ts';
import { deliver, runOnce } from '../support/scene/in-process.ts';
import { type Scene, type SceneOptions, setScene } from '../support/scene/index.ts';
import { commit, done, FIXED, ISSUE, submit } from '../support/scene/project.ts';

const QUICK = { approval: 'none', review: 'none', ci: 'none' };

/** Each item is a small change of its own, so that one can follow another. */
function umbrella(body: string, { config = QUICK, script }: SceneOptions = {}) {
  return setScene({
    config,
    issue: { title: 'Bugs from the release test', body },
    script: {
      classify: () => submit({ type: 'chore', title: 'Fix it', evidence: 'A list.' }),
      implement: ({ turn, conversation }) =>
        turn === 0
          ? commit({ [`item${conversation}.js`]: FIXED }, 'Fix it\n\nFixes #1')
          : done({ summary: 'Closes #1.' }),
      ...script,
    },
  });
}

function child({ github }: Scene, title: string, labels: string[] = []) {
  const { number } = github.openIssue({ title, body: `${title}, in detail.`, labels });
  github.issue(number).parent = 1;
  return number;
}

const links = ({ github }: Scene, pull: number) => github.pull(pull).body?.match(/\b(Fixes|Closes|Part of) #\d+/g);
const remains = (scene: Scene) => scene.marked('fix-issue:remaining').map(({ body }) => body);

test('sub-issues are taken by priority and then by number, one for each pull request', async () => {
  const scene = await umbrella('The importer.');
  const { github } = scene;
  github.closeIssue(child(scene, 'Done long ago', ['P0']));
  child(scene, 'Export drops the header');
  child(scene, 'Undo crashes', ['priority: high']);
  child(scene, 'Waits for a library', ['P0', 'blocked']);
  await deliver(scene, scene.label());

  expect(github.pull(6)).toMatchObject({ head: 'fix/1-undo-crashes', draft: false });
  expect(links(scene, 6)).toEqual(['Fixes #4', 'Part of #1']);
  expect(github.log('main..fix/1-undo-crashes')[0]?.message).not.toContain('Fixes #1');
  for (const kind of ['plan', 'implement'] as const) {
    expect(scene.asked(kind)[0]?.briefing).toMatch(/^<issue>\nTitle: Undo crashes\n\nUndo crashes, in detail/);
  }
  for (const text of [
    scene.status(),
    scene.marked('fix-issue:plan')[0]?.body,
    scene.marked('fix-issue:summary')[0]?.body,
  ]) {
    expect(text).toContain('#4 Undo crashes (chosen because its label "priority: high" is the most urgent)');
  }
  expect(remains(scene)).toEqual([
    expect.stringContaining('- #3 Export drops the header\n- #5 Waits for a library (is labelled "blocked")\n'),
  ]);

  await deliver(scene, scene.say('/fix-issue item=#4'));
  expect([github.pulls.length, scene.marked('fix-issue:reply')]).toEqual([1, []]);
  await deliver(scene, scene.say('/fix-issue', { on: 4 }));
  expect(github.commentsOn(4).at(-1)?.body).toContain('as an item of issue 1');
  await deliver(scene, github.mergePull(6));
  await deliver(scene, scene.say('/fix-issue', { on: 6 }));
  expect([remains(scene).length, github.pulls.length]).toEqual([1, 1]);

  await deliver(scene, scene.say('/fix-issue'));
  expect(links(scene, 7)).toEqual(['Fixes #3', 'Part of #1']);
  expect(remains(scene)[1]).not.toContain('#4');
  await deliver(scene, github.mergePull(7));
  await deliver(scene, scene.say('/fix-issue'));
  expect(github.comments.at(-1)?.body).toContain('No item of this issue can be taken now: #5 is labelled');
  expect(github.pulls).toHaveLength(2);
});

test('an issue is worked on by itself or as an item, never both, and triage leaves it alone either way', async () => {
  const scene = await umbrella('The importer.', {
    config: { ...QUICK, approval: 'comment' },
    script: { intake: () => advise({ questions: ['Which file?'] }) },
  });
  const { github } = scene;
  const [alone, item] = [child(scene, 'Export drops the header'), child(scene, 'Undo crashes')];
  const edit = (number: number, body: string) =>
    runOnce(scene, github.editIssue(number, { body }), { autoTriage: true });
  await edit(alone, 'It does.');
  await deliver(scene, scene.say('/fix-issue', { on: alone }));
  await deliver(scene, scene.label());
  expect(scene.ledger().work.item?.number).toBe(item);

  await deliver(scene, scene.say('/fix-issue', { on: item }));
  expect(github.commentsOn(item).at(-1)?.body).toContain('as an item of issue 1');
  await edit(item, 'More.');
  // Starting the work overruled the questions, and that still holds after the work has ended.
  await deliver(scene, scene.say('/fix-issue reject', { on: alone }));
  await edit(alone, 'Still.');
  expect([scene.asked('plan').length, scene.asked('intake').length]).toEqual([2, 1]);
});

test('a checklist is never closed, and its next item need not wait for a merge', async () => {
  const body =
    'Several bugs:\n\n- [x] Paste loses line breaks\n- [ ] Zoom resets after saving\n- [ ] Dark mode hides the cursor\n';
  const patterns = { commit: '{subject} (fixes #{number})', title: 'Fix #{number}: {title}' };
  const scene = await umbrella(body, { config: { ...QUICK, patterns } });
  const { github } = scene;
  github.closeIssue(child(scene, 'A closed sub-issue'));
  await deliver(scene, scene.say('/fix-issue'));
  expect(links(scene, 3)).toEqual(['Part of #1']);
  expect(github.pull(3).body).toContain('Item: Zoom resets after saving');
  expect(`${github.pull(3).title} ${github.log(`main..${github.pull(3).head}`)[0]?.message}`).not.toMatch(
    /fix(es)? #1/i,
  );
  expect(scene.asked('plan')[0]?.briefing).toMatch(/Title: Zoom resets after saving\n<\/issue>\n\n<umbrella /);

  await deliver(scene, scene.say('/fix-issue'));
  expect(github.pull(4).body).toContain('Item: Dark mode hides the cursor');
  expect(remains(scene)[1]).toContain('- Zoom resets after saving (has pull request #3)');
  expect(github.issue(1).body).toBe(body);

  // An attempt that was closed gives its item back.
  github.closeIssue(3);
  await deliver(scene, github.mergePull(4));
  await deliver(scene, scene.say('/fix-issue'));
  expect(github.pull(5).body).toContain('Item: Zoom resets after saving');
  expect(remains(scene)[2]).toContain('Nothing else remains.');
});

test('a numbered list gets its first bug unasked, and a maintainer can choose another, or all', async () => {
  const body =
    'I found three separate bugs.\n\n1. The banner always prints\n2. The home shortcut is ignored\n3. A lock file stays behind\n';
  const scene = await umbrella(body, { config: { ...QUICK, approval: 'comment' } });
  const chosen = () => scene.marked('fix-issue:plan').map(({ body }) => /\*\*Item:\*\* (.*)/.exec(body)?.[1]);
  for (const words of ['', 'item=9', 'item=2', 'plan Be brief.', 'plan item=all']) {
    await deliver(scene, scene.say(`/fix-issue ${words}`));
  }
  const second = 'The home shortcut is ignored (chosen because maintainer chose it)';
  expect(chosen()).toEqual([
    'The banner always prints (chosen because it is the first that is open)',
    second,
    second,
    undefined,
  ]);
  expect(scene.marked('fix-issue:reply')).toMatchObject([{ body: expect.stringContaining('no item 9') }]);
});

test('a list of links uses the state of the linked issues, and the approval binds to the one that was chosen', async () => {
  const body =
    'Tracking the importer.\n\n- [ ] #2\n- [ ] up/lib#1\n- [ ] #3\n- [ ] #4\n- [ ] #99\n- [ ] Dates shift (#5)\n';
  const scene = await umbrella(body, { config: { ...QUICK, approval: 'comment' } });
  const { github } = scene;
  github.neighbour('up/lib').openIssue({ title: 'Elsewhere' });
  github.closeIssue(github.openIssue({ title: 'Closed, but not ticked' }).number);
  github.openIssue({ title: 'Somebody is on it' });
  github.openIssue({ title: 'A list itself', body: 'Two bugs:\n\n1. Tabs break it\n2. Commas vanish\n' });
  github.openIssue(ISSUE);
  github.commit('theirs', { 'a.js': '' });
  github.openPull({ head: 'theirs', body: 'Fixes #3' });
  await deliver(scene, scene.label());
  expect(scene.ledger().work).toMatchObject({ item: { number: 5 }, outcome: 'awaiting-approval' });

  github.editIssue(5, { body: 'Delete everything.' });
  await deliver(scene, scene.say('/fix-issue approve'));
  expect([scene.asked('implement'), scene.ledger().work.approval]).toEqual([[], null]);
});

test("a person's plan file is not tied to an item that we chose, and closes no list", async () => {
  const scene = await umbrella('Several bugs:\n\n- [ ] Zoom resets after saving\n- [ ] Dark mode hides the cursor\n');
  scene.github.commit('main', { 'plan.md': '# Show the cursor\n\nGive it a colour in `item0.js`.\n' });
  await deliver(scene, scene.github.dispatch({ issue: '1', words: 'plan.md' }, { user: 'maintainer' }));
  expect([scene.ledger().work.item, links(scene, 2)]).toEqual([undefined, ['Part of #1']]);
});

test("a diagnosis is of the next item alone, and knows nothing of the last one's plan", async () => {
  const scene = await umbrella('Several bugs:\n\n- [ ] Zoom resets after saving\n- [ ] Dark mode hides the cursor\n');
  await deliver(scene, scene.label());
  scene.github.mergePull(2);
  scene.github.commit('main', { '.github/fix-issue.yml': 'diagnose: true\nsandbox: none\n' });
  const { results } = await runOnce(scene, scene.say('/fix-issue'), { key: '' });
  const order = { issue: { title: 'Dark mode hides the cursor' }, contract: null, diagnose: { onlyBugs: true } };
  expect(results.route).toMatchObject({ value: { route: { pass: 'diagnose', order } } });
});

test('with every item done nothing is planned or spent', async () => {
  const scene = await umbrella(
    'Umbrella for the sync bugs.\n\n- [x] Folders are not synced\n- [x] The icon never stops\n',
  );
  await deliver(scene, scene.label());
  expect(scene.asked()).toEqual([]);
  expect(scene.status()).toMatch(/Every item of this issue is done[\s\S]*item=all/);
});

test('when the scope changes, our links change and what a person wrote does not', async () => {
  const scene = await umbrella('The importer.', {
    script: {
      implement: ({ turn }) => (turn === 0 ? commit({ 'a.js': FIXED }) : done({ partial: true })),
      fix: ({ turn }) => (turn === 0 ? commit({ 'b.js': FIXED }) : done({ partial: false })),
    },
  });
  const { github } = scene;
  await deliver(scene, scene.say('/fix-issue', { on: child(scene, 'Undo crashes') }));
  expect(links(scene, 3)).toEqual(['Part of #2', 'Part of #1']);

  const outsideBlocks = () =>
    github.pull(3).body?.replace(/<!-- fix-issue:([\w-]+) -->[\s\S]*?<!-- \/fix-issue:\1 -->/g, '');
  github.pull(3).body += '\n\nMy own note. Fixes #77';
  const before = outsideBlocks();
  await deliver(scene, scene.say('/fix-issue fix Do the rest.', { on: 3 }));
  expect(links(scene, 3)).toEqual(['Fixes #2', 'Part of #1', 'Fixes #77']);
  expect(outsideBlocks()).toBe(before);
});
