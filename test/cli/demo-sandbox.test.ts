import { expect, test } from 'vitest';
import { call, commit, done, PLAN, submit } from '../support/scene/project.ts';
import { fixIssue, scriptedModels } from './terminal.ts';

const script = 'scripts/demo.mjs';

test('`npm run demo` shows the plan, the diff, the review and the report', async () => {
  const { code, stdout, said } = await fixIssue([], { script });
  expect(code, said).toBe(0);
  expect(stdout).toMatch(
    /replies are scripted.*\nPlan: .*\nDiff\n.*\+ {2}const spare.*\nReview 1 .*\nReport\n.*✅ passed/s,
  );
  expect(stdout.match(/written without sight/g)).toHaveLength(1);
  expect(said).not.toMatch(/without the sandbox|claude-/);
});

test('`npm run demo -- --live` calls the API, and its commands do not see the key', async () => {
  const look = call('shell', {
    command: 'echo "key=$ANTHROPIC_API_KEY."; git log --format=%s',
  });
  const { env, asked } = await scriptedModels({
    plan: [submit({ ...PLAN, checks: [{ name: 'test', run: 'node --test' }] })],
    implement: [[look, ...commit({ 'NEWS.md': 'Fixed.\n' })], done()],
  });
  const { code, said } = await fixIssue(['--live'], { script, env });
  expect(code, said).toBe(0);
  expect(said).toMatch(/uses the real models.*claude-sonnet-5-6/);
  expect(said).not.toContain('scripted');
  expect(asked('implement')[1].results).toMatch(/^key=\.\nSplit bills\n/);
});
