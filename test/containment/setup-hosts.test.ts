import { expect, test } from 'vitest';
import { startGit } from '../../src/workspace/git/git.ts';
import { SETUP_HOSTS } from '../../src/workspace/sandbox/hosts.ts';
import { labelAndApprove } from '../support/scene/in-process.ts';
import { call, commit, done, FIXED, PLAN, submit, TEST_WITH_REGRESSION } from '../support/scene/project.ts';
import { checkoutAt, GIT_ONLY, temporaryFolder } from '../unit/workspace/clone.ts';
import { addSubmodule } from '../unit/workspace/git-server.ts';
import { serve } from '../unit/workspace/sandbox/machine.ts';
import { answersTo, sandboxedScene } from './runner.ts';

test('the approved setup downloads in each job and the model cannot, and a missing submodule is named before any spend', async () => {
  const { port, visits } = await serve();
  SETUP_HOSTS.push(`127.0.0.1:${port}`);
  const get = (path: string) => `curl -sSf --noproxy '' http://127.0.0.1:${port}/${path}`;
  const tries = { download: call('shell', { command: get('model') }) };
  const scene = await sandboxedScene({
    config: { approval: 'comment' },
    script: {
      plan: [submit({ ...PLAN, setup: [get('setup')] })],
      implement: [Object.values(tries), [...commit({ 'mean.js': FIXED, 'test.js': TEST_WITH_REGRESSION }), ...done()]],
    },
  });
  const warnings: { line: string; modelCalls: number }[] = [];
  const environment = { ...GIT_ONLY, HOME: temporaryFolder() };
  function machine(root: string) {
    const checkout = checkoutAt(root);
    if (!checkout.git('ls-files', '.gitmodules')) {
      for (const key of ['name', 'email']) checkout.git('config', `user.${key}`, 'ada@example.com');
      addSubmodule(checkout, 'lib', '/no/such/repository', '1'.repeat(40));
      checkout.git('push', '--quiet', 'origin', 'main');
    }
    return { startGit, environment, warn: (line) => warnings.push({ line, modelCalls: scene.asked().length }) };
  }
  await labelAndApprove(scene, { machine });

  expect(warnings[0]).toEqual({ line: expect.stringContaining('The submodule `lib` is missing'), modelCalls: 0 });
  expect(scene.marked('fix-issue:plan')[0]?.body).toContain('The submodule `lib` is missing');
  expect(answersTo(scene, tries).download).toContain('403');
  expect(visits).toEqual(['/setup', '/setup']);
  expect(scene.ledger().work.outcome).toBe('ready');
});
