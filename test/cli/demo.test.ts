import { expect, test } from 'vitest';
import { fixIssue, pathOf, scriptedModels } from './terminal.ts';

const bare = () => ({ PATH: pathOf('git', 'bash', 'sh', 'env', 'node', 'npm') });

test('the live demo needs a key, and never runs a real model without the sandbox', async () => {
  const { env, asked } = await scriptedModels();
  const keyless = await fixIssue(['demo', '--live']);
  expect(keyless).toMatchObject({ code: 2, stderr: expect.stringMatching(/^fix-issue: There is no model key.*\n$/) });
  const unconfined = await fixIssue(['demo', '--live'], { env: { ...env, ...bare() } });
  expect(unconfined).toMatchObject({ code: 2, stderr: expect.stringContaining('The sandbox cannot start') });
  expect(unconfined.said).not.toContain('--sandbox');
  expect(asked()).toEqual([]);
});
