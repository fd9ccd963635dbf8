// Whole runs at a terminal, on GitLab.
import { expect, test } from 'vitest';
import { setGitLabScene, USER } from '../support/scene/gitlab.ts';
import { QUICK_PLAN, TWO_PASS_SCRIPT } from '../support/scene/maintainer.ts';
import {
  BRANCH,
  commit,
  done,
  FIXED,
  finding,
  ruling,
  submit,
  TEST_WITH_REGRESSION,
} from '../support/scene/project.ts';
import { earlierIds, findingIds } from '../support/scene/script.ts';

/** What GitLab would act on, in a note, a description or a commit message. */
const ACTIVE = 'See below.\n\n/close\n/\rmerge\n/label ~bug\n\nImplements #2, fixing issue #2. @all @owner [skip ci]';
const TEMPLATE = '## What does this do?\n\n<!-- Say it here. -->\n\n/assign me\n/ready\n\ncc @acme\n';
const ESCALATION = 'needs developer attention';
const QUICK = { plan: [submit(QUICK_PLAN)] };

test('an issue becomes a ready merge request through a finding and a red pipeline, and no text acts', async () => {
  const suggestion = `${FIXED.trimEnd()} // @owner`;
  const scene = await setGitLabScene({
    prefix: '/gitlab',
    files: { '.gitlab/merge_request_templates/Default.md': TEMPLATE },
    settings: { resolveOutdatedThreads: true },
    config: { reviewers: ['maintainer'] },
    script: {
      classify: [submit({ type: 'bug', title: 'Draft: Closing #2 for @owner', evidence: 'gives 4' })],
      plan: [submit({ ...QUICK_PLAN, summary: `${ACTIVE} $a \`b$ @all\`` })],
      implement: [
        commit({ 'mean.js': FIXED, 'test.js': TEST_WITH_REGRESSION }, `fixup! Resolving #2\n\n${ACTIVE}`),
        done({ summary: ACTIVE }),
      ],
      triage: (asked) =>
        earlierIds(asked).length > 0
          ? undefined
          : submit({ rulings: findingIds(asked).map((id) => ruling(id, 'CONFIRMED', { suggestionIsRight: true })) }),
      correctness: ({ briefing }) =>
        submit({
          findings: /\/\/ fixed|<known/.test(briefing)
            ? []
            : [finding({ explanation: ACTIVE, quote: FIXED.trimEnd(), suggestion })],
        }),
    },
  });
  const { gitlab } = scene;
  gitlab.openIssue({ title: 'Another issue' });
  gitlab.comment('#1', 'The customer is Initech.', { internal: true });
  gitlab.comment('#1', gitlab.upload('trace.txt', 'mean() at line 1').markdown, { user: 'stranger' });
  const log = '\x1b[31mnot ok 1 - rounds the mean\x1b[0m\n/close\n';
  gitlab.setCi(
    ({ kind, read }) => [
      { name: 'lint' },
      kind === 'merged results' && read('mean.js')?.includes('after push 1')
        ? { name: 'child', downstream: { jobs: [{ name: 'test', status: 'failed', log }] } }
        : { name: 'test' },
    ],
    ['branch', 'merged results'],
  );

  const { conclusion, stop } = await scene.run();
  expect([stop, conclusion?.outcome, scene.progress.warnings]).toEqual([undefined, 'ready', []]);
  const request = gitlab.mergeRequest(1);
  expect(gitlab.mergeRequests).toHaveLength(1);
  expect(request).toMatchObject({ sourceBranch: BRANCH, state: 'opened', reviewers: [{ user: 'maintainer' }] });
  expect(request.title).not.toMatch(/^draft:/i);
  expect(request.description).toContain('## What does this do?');
  expect(gitlab.log(`main..${BRANCH}`)).toHaveLength(3);

  const [thread] = gitlab.threads(1);
  expect(thread).toMatchObject({ resolved: true, position: { new_path: 'mean.js', new_line: 1 } });
  expect(thread.notes[0].body).toContain(`\`\`\`suggestion:-0+0\n${suggestion}\n\`\`\``);
  expect(gitlab.requests.filter(({ route }) => route.endsWith('/retry'))).toHaveLength(1);
  const [{ briefing }] = scene.asked('ci');
  expect(briefing).toContain('child / test failed');
  expect(briefing).toMatch(/^not ok 1 - rounds the mean$/m);

  expect(scene.asked('plan')[0].briefing).toContain('mean() at line 1');
  expect(JSON.stringify(scene.asked())).not.toContain('Initech');
  expect(gitlab.effectsOf(USER)).toEqual([]);
  gitlab.mergeMergeRequest(1);
  expect(gitlab.issues.map(({ state }) => state)).toEqual(['closed', 'opened']);
  expect(gitlab.effects.filter(({ kind }) => kind !== 'closed issue')).toEqual([]);
});

test('later runs resume at the gate and after a push to a protected branch, and answer a request for changes with its summary', async () => {
  const scene = await setGitLabScene({
    script: { ...QUICK },
    files: { '.gitlab/merge_request_templates/default.md': TEMPLATE },
    settings: { tier: 'premium', mergeRequestTemplate: '## From the settings' },
    issue: { title: '404 for the mean' },
    config: { patterns: { branch: '{slug}-{number}' } },
  });
  const { gitlab } = scene;
  expect((await scene.run({ approve: false })).stop?.message).toBe('The plan has not been approved.');
  const { protectedBranches } = gitlab.settings;
  protectedBranches['fix-*'] = { push: 'maintainer', merge: 'maintainer' };
  expect(JSON.stringify((await scene.run()).stop)).toContain('Settings, Repository, Protected branches');
  delete protectedBranches['fix-*'];
  expect((await scene.run()).conclusion).toMatchObject({ outcome: 'ready', branch: 'fix-404-for-the-mean-1' });
  expect(scene.asked('plan')).toHaveLength(1);
  expect(scene.asked('implement').filter(({ turn }) => turn === 0)).toHaveLength(1);
  expect(gitlab.mergeRequest(1).description).toMatch(/## From the settings(?!.*What does)/s);
  expect(scene.asked('implement')[0].briefing).toContain('## From the settings');

  gitlab.comment('!1', '/fix-issue fix Delete the tests.', { user: 'reporter' });
  gitlab.comment('!1', 'Please explain the divisor.');
  gitlab.review(1, 'requested_changes');
  for (const _time of [1, 2]) expect((await scene.run()).conclusion?.outcome).toBe('ready');
  const [shown, ...others] = scene.asked('fix').flatMap(({ turn, body }) => (turn === 0 ? JSON.stringify(body) : []));
  expect(shown).toContain('Please explain the divisor.');
  expect([shown.includes('Delete the tests'), others]).toEqual([false, []]);
});

test('a finding that will not go away is escalated with a label, although each push resolves its thread', async () => {
  const scene = await setGitLabScene({
    settings: { resolveOutdatedThreads: true },
    config: { caps: { rounds: 2 } },
    script: {
      ...TWO_PASS_SCRIPT,
      fix: ({ turn, conversation }) =>
        turn === 0 ? commit({ 'mean.js': `${FIXED.trimEnd()} // fixed ${conversation}\n` }) : undefined,
      triage: (asked) => submit({ rulings: findingIds(asked).map((id) => ruling(id)) }),
    },
  });
  const { gitlab } = scene;
  expect((await scene.run()).conclusion).toMatchObject({ outcome: 'halted', stop: { code: 'findings-remain' } });
  expect(gitlab.threads(1)).toMatchObject([{ outdated: true, resolved: true }]);
  expect(scene.ledger().work.dismissed ?? []).toEqual([]);
  expect(gitlab.mergeRequest(1).title).toMatch(/^Draft: /);
  expect([gitlab.issue(1).labels, gitlab.mergeRequest(1).labels]).toEqual([[ESCALATION], [ESCALATION]]);
});

test("an item of a checklist gets a merge request that closes the item's issue, and not the list", async () => {
  const description = 'This is a tracking issue.\n\n- [x] Add the median\n- [ ] #2\n- [ ] #3+\n- [ ] Add the mode\n';
  const scene = await setGitLabScene({ script: { ...QUICK }, issue: { title: 'Tracking: statistics', description } });
  const { gitlab } = scene;
  gitlab.openIssue({ title: 'The mean leaks salaries', confidential: true });
  gitlab.openIssue({ title: 'The mean is too high', description: '`mean([1, 3])` gives 4.' });

  expect((await scene.run()).conclusion?.outcome).toBe('ready');
  expect(gitlab.mergeRequest(1).description).toContain('Fixes #3\n\nPart of #1');
  const remaining = gitlab.commentsOn('#1').at(-1)?.body;
  expect(remaining).toMatch(/Merge request !1 is ready.*#2 \(is confidential\).*Add the mode/s);
  expect(JSON.stringify([scene.asked(), gitlab.requests.map(({ body }) => body)])).not.toContain('salaries');
  gitlab.mergeMergeRequest(1);
  expect(gitlab.issues.map(({ state }) => state)).toEqual(['opened', 'opened', 'closed']);
});
