import { expect, test } from 'vitest';
import { freeBranchName } from '../../../src/core/branch-name.ts';

test.each([
  ['fix/1-a', ['main', 'fixes', 'fix/1-ab', 'fix/2'], 'fix/1-a'],
  ['fix/1-a', ['fix/1-a', 'fix/1-a-2'], 'fix/1-a-3'],
  ['fix/1-a', ['fix/1-a/old'], 'fix/1-a-2'],
  ['fix/1-a', ['fix'], 'diagnose/fix-1-a'],
  ['fix/1-a', ['Fix', 'diagnose/fix-1-a'], 'diagnose/fix-1-a-2'],
  ['fix/1-a', ['fix', 'diagnose'], 'fix-1-a'],
  ['diagnose/issue-1', ['diagnose'], 'fix/diagnose-issue-1'],
  ['bot/fix/1', ['bot/fix'], 'bot/fix-1'],
])('%s beside %j is named %s', (wanted, existing, name) => {
  expect(freeBranchName(wanted, existing, ['fix', 'diagnose'])).toBe(name);
});
