import { describe, expect, test } from 'vitest';
import { BRANCH, call, commit, done, FIXED, finding, submit, TEST_WITH_REGRESSION } from '../support/scene/project.ts';
import { localProject } from './terminal.ts';

const FIX = commit({ 'mean.js': FIXED, 'test.js': TEST_WITH_REGRESSION });

test('a description becomes a local branch beside a dirty checkout; then come a second run, --fix and --restart', async () => {
  const project = await localProject({
    correctness: ({ conversation }) => (conversation === 0 ? submit({ findings: [finding()] }) : undefined),
  });
  const commitsOn = (branch: string) => project.git('rev-list', '--count', `main..${branch}`);
  project.write({ 'README.md': 'staged\n' });
  project.git('add', 'README.md');
  project.write({ 'mean.js': 'half an edit', 'notes.txt': 'mine' });
  const before = project.state();

  const first = await project.run(['--approve']);
  expect(first.code, first.said).toBe(0);
  expect(first.stdout).toMatch(
    /Plan: Fix the mean.*Report.*Outcome: the change is ready.*Cost: \$0\.\d\d of \$15\.00/s,
  );
  expect(first.stderr).toContain('Your uncommitted changes are not part of this');
  expect(first.said).not.toContain('/fix-issue ');
  expect(project.git('show', `${BRANCH}:mean.js`)).toContain(FIXED);
  // The finding was fixed in a second pass.
  expect(project.asked('fix')[0].briefing).toContain('An empty list gives NaN');
  expect(project.git('log', '--format=%an', `main..${BRANCH}`)).toBe('Ada\nAda');
  expect(project.state()).toEqual(before);

  const paid = project.asked().length;
  const again = await project.run(['--json']);
  expect(again.code).toBe(0);
  expect(again.json()).toMatchObject({ outcome: 'ready', branch: BRANCH, pullRequest: null, error: null });
  expect(project.asked()).toHaveLength(paid);

  const fixed = await project.run(['--fix', 'Explain the divisor']);
  expect(fixed.code, fixed.said).toBe(0);
  expect(project.asked('fix').at(-1)?.instruction).toContain('Explain the divisor');
  expect(commitsOn(BRANCH)).toBe('3');

  const replanned = await project.run(['--plan']);
  expect(replanned.code).toBe(2);
  expect(replanned.said).toMatch(/`--fix`.*`--restart`/);
  expect(replanned.said).not.toContain('pull request');

  const early = await project.run(['--restart']);
  expect(early).toMatchObject({ code: 2, said: expect.stringContaining('Delete or rename') });
  project.git('branch', '--move', BRANCH, 'old');
  const restarted = await project.run(['--restart', '--approve']);
  expect(restarted.code, restarted.said).toBe(0);
  expect([commitsOn('old'), commitsOn(`${BRANCH}-2`)]).toEqual(['3', '1']);
});

describe('the gate', () => {
  test('a no with guidance gives a new plan, and the text after a yes reaches the implementer', async () => {
    const project = await localProject();
    const { code, said } = await project.run([], { input: 'perhaps\nno, use a library\nYes keep it short\n' });
    expect(code, said).toBe(0);
    expect(said.match(/Approve\?/g)).toHaveLength(3);
    expect(project.asked('plan')).toHaveLength(2);
    expect(project.asked('plan')[1].instruction).toContain('use a library');
    expect(project.asked('implement')[0].instruction).toContain('keep it short');
  });

  test('the end of the input, Ctrl-C and a no approve nothing, and the plan is paid for once', async () => {
    const project = await localProject();
    const unanswered = await project.run(['--json']);
    expect(unanswered.code).toBe(1);
    expect(unanswered.json()).toMatchObject({
      branch: null,
      error: { reason: 'gate', mend: expect.stringContaining('`--approve`') },
    });

    const { child, ended, pressCtrlC } = project.begin([], { input: null });
    child.stderr.on('data', (chunk) => chunk.includes('Approve?') && pressCtrlC());
    expect(await ended).toMatchObject({ code: 1, said: expect.stringContaining('cancelled') });

    const refused = await project.run([], { input: 'n\n' });
    expect(refused.code).toBe(1);
    expect(refused.said).toMatch(/Plan: Fix the mean.*Ada rejected the plan.*`--plan`/);
    expect(project.asked('plan')).toHaveLength(1);
    // By default a script's planner cannot ask, since its question would take the input that is meant for the gate.
    expect(JSON.stringify(project.asked('plan')[0].body)).not.toContain('ask_maintainer');

    await project.run(['--plan', 'Use a library']);
    expect(project.asked('plan')[1].instruction).toContain('Use a library');
    expect(project.asked('implement')).toEqual([]);
    expect(project.git('branch', '--list', 'fix/*')).toBe('');
  });
});

test('a budget that runs out is not overspent, and --budget raises it', async () => {
  const project = await localProject({
    implement: ({ conversation, turn, body }) =>
      conversation > 0
        ? done()
        : { blocks: turn === 0 ? FIX : [call('glob', { pattern: '*' })], usage: { output_tokens: body.max_tokens } },
  });
  const stopped = await project.run(['--approve', '--budget', '0.5', '--json']);
  expect(stopped.code).toBe(1);
  expect(stopped.json().error).toMatchObject({ reason: 'budget', mend: expect.stringContaining('--budget') });
  expect(stopped.json().cost).toBeLessThanOrEqual(0.5);

  const raised = await project.run(['--approve', '--budget', '$5']);
  expect(raised.code, raised.said).toBe(0);
  expect(raised.said).toContain('of $5.00');
});

test('an inconclusive check ends in needs-person, at the top of the report; a commit of the user’s is checked too', async () => {
  const settings = 'sandbox: none\nreview: correctness\nchecks: { build: test -f built && node test.js }\n';
  const project = await localProject({}, { '.github/fix-issue.yml': settings });
  const first = await project.run(['--approve', '--json']);
  expect([first.code, first.json().outcome, first.json().branch]).toEqual([1, 'needs-person', BRANCH]);
  expect(first.json().report).toMatch(/^> \[!WARNING\]\n> \*\*Not fully checked\.\*\* `build` is inconclusive/);

  project.git('switch', '--quiet', BRANCH);
  project.write({ built: '' });
  project.git('add', 'built');
  project.git('commit', '--quiet', '-m', 'Build it');
  project.git('switch', '--quiet', 'main');
  const again = await project.run(['--json']);
  expect([again.code, again.json().outcome], again.said).toEqual([0, 'ready']);
  expect(again.json().report).not.toContain('inconclusive');
});
