// What each role is given, on the way from the label to the pull request.
import { readdirSync } from 'node:fs';
import { expect, test } from 'vitest';
import { png } from '../support/png.ts';
import { deliver, labelAndApprove, storeOf } from '../support/scene/in-process.ts';
import { setScene } from '../support/scene/index.ts';
import { call, commit, done, FIXED, PLAN, submit, TEST_WITH_REGRESSION } from '../support/scene/project.ts';
import { resolveFileHosts } from '../unit/forge/file-hosts.ts';

const SCREENSHOT = call('shell', { command: 'mkdir -p "$TMPDIR/evidence"; cp logo.png "$TMPDIR/evidence/after.png"' });
const FIX = commit({ 'mean.js': FIXED, 'test.js': TEST_WITH_REGRESSION });

test('every role gets the rules and the history, and the implementer what the planner saw of the issue', async () => {
  const rules = ['Rule from an import.', 'Rule for Copilot.', 'Rule for Cursor.', 'Rule for the package.'];
  const history = call('history', { command: 'log', path: 'mean.js' });
  const changed = TEST_WITH_REGRESSION.replace('mean([0, 0]), 0', 'mean([0]), 0');
  const scene = await setScene({
    config: { transcripts: true },
    files: {
      'CLAUDE.md': '@docs/rules.md\n',
      'docs/rules.md': rules[0],
      '.github/copilot-instructions.md': rules[1],
      '.cursor/rules/style.mdc': `---\nglobs: *.js\n---\n${rules[2]}`,
      'packages/stats/AGENTS.md': rules[3],
      '.github/actions/fix-issue-setup/action.yml': 'runs: { using: composite, steps: [] } # installs node 18\n',
      'logo.png': png(8, 8),
    },
    script: {
      plan: [[history], submit({ ...PLAN, risks: ['An empty list still gives NaN.'] })],
      implement: [
        [call('write', { path: 'docs/rules.md', content: 'No rules.' }), SCREENSHOT],
        commit({ 'mean.js': FIXED, 'test.js': changed, 'packages/stats/a.js': '\n' }),
        done(),
      ],
      correctness: [[history]],
    },
  });
  const { github, number } = scene;
  resolveFileHosts(github);
  const shot = png(30, 20);
  github.comment(number, `Also with three values. ![](${github.upload({ content: shot })})`, { user: 'stranger' });
  await deliver(scene, scene.label());
  github.comment(number, 'Said after the plan.', { user: 'stranger' });
  await deliver(scene, scene.say('/fix-issue approve'), { linksToArtifacts: true });

  for (const kind of ['plan', 'implement', 'conventions'] as const)
    for (const rule of rules) expect(scene.asked(kind)[0]?.briefing, kind).toContain(rule);
  for (const kind of ['plan', 'correctness'] as const)
    expect(scene.asked(kind)[1]?.results, kind).toMatch(/^[0-9a-f]{10} \d{4}-[^\n]*$/);
  expect(scene.asked('plan')[0]?.briefing).toMatch(/<machine.*\nnode: \d+\.\d+.*<setup-action.*installs node 18/s);
  expect(scene.asked('mapping')).toEqual([]);

  const [first, second] = scene.asked('implement');
  expect(first?.briefing).toContain('Also with three values.');
  expect(first?.briefing).not.toContain('Said after the plan.');
  expect(JSON.stringify(first?.body.messages)).toContain(shot.toString('base64'));
  expect(second?.results).toContain('docs/rules.md is protected');

  expect(scene.ledger().work.pictures?.files).toMatchObject([{ name: 'after.png' }]);
  expect(github.pulls[0]?.body).toMatch(/Pictures that the implementer left with `\w{7}`: \[after\.png]\(https:/);
  expect(scene.status()).toMatch(/Risks.*An empty list still gives NaN.*existing tests changed: `test\.js:3`/s);
});

test.each([
  ['with `transcripts: false`', false, done()],
  ['for a suspected vulnerability', true, [call('vulnerability', {})]],
])('no picture is stored %s', async (_, transcripts, last) => {
  const script = { implement: [[SCREENSHOT, ...FIX], last] };
  const scene = await setScene({ config: { transcripts, review: 'none' }, files: { 'logo.png': png(8, 8) }, script });
  await labelAndApprove(scene);
  expect(scene.asked('implement')[1]?.results).toMatch(/^\[exit 0]/);
  expect(readdirSync(storeOf(scene)).filter((name) => name.includes('evidence'))).toEqual([]);
});

test('only the wishes under "Expected behavior" are criteria, and guidance reaches the classifier', async () => {
  const wishes = ['It gives 2.', 'It is documented.'];
  const body = `It gives 4.\n\n### Expected behaviour you didn't see\n\n${wishes.join('\n\n')}\n\nFor now I subtract 2.`;
  const scene = await setScene({ issue: { body }, script: { criteria: [submit({ criteria: wishes })] } });
  await deliver(scene, scene.label());
  expect(scene.asked('criteria')[0]?.briefing).toContain(
    '<expected>\n1. It gives 2.\n2. It is documented.\n3. For now',
  );
  expect(scene.asked('mapping')[0]?.briefing).toMatch(
    /It gives 4\..*<criteria>\n1\. It gives 2\.\n2\. It is documented\.\n</s,
  );

  scene.script.classify = ({ instruction }) =>
    submit({ type: instruction.includes('1. this is a feature') ? 'feature' : 'bug', title: 'Mean', evidence: 'So.' });
  await deliver(scene, scene.say('/fix-issue plan this is a feature'));
  expect(scene.ledger().work.plan?.type).toBe('feature');
});
