import { join } from 'node:path';
import { expect, test } from 'vitest';
import { checkoutAt, PRODUCT, temporaryFolder } from '../unit/workspace/clone.ts';
import { fixIssue } from './terminal.ts';

test('inspect issue gives the criteria, even from a file in UTF-16', async () => {
  const { root, write } = checkoutAt(temporaryFolder());
  write({ 'issue.md': Buffer.from('\uFEFF## Acceptance criteria\r\n\r\n- It adds up\r\n', 'utf16le') });
  const { code, json } = await fixIssue(['inspect', 'issue', 'issue.md'], { cwd: root });
  expect([code, json()]).toEqual([0, { criteria: ['It adds up'], umbrella: false, firstOpenItem: null }]);
});

test('inspect log gives a digest of at most 4 KB', async () => {
  const { code, stdout } = await fixIssue(['inspect', 'log', join(PRODUCT, 'test/cases/logs/pytest.log')]);
  expect(code).toBe(0);
  expect(stdout).toContain('FAILED');
  expect(Buffer.byteLength(stdout)).toBeLessThanOrEqual(4096);
});

test('inspect config resolves standard input, or names the line that is wrong', async () => {
  const good = await fixIssue(['inspect', 'config', '-'], { input: 'checks: { test: make }' });
  expect(good.json()).toMatchObject({ budget: 15, checks: { test: { run: 'make' } } });
  const bad = await fixIssue(['inspect', 'config', '-'], { input: '\nbudget: -1' });
  expect(bad).toMatchObject({ code: 2, stdout: '', stderr: expect.stringContaining('standard input, line 2') });
});

test('help is no error', async () => {
  expect(await fixIssue(['--help'])).toMatchObject({ code: 0, stdout: expect.stringContaining('inspect') });
});
