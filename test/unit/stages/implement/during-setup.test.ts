import { expect, test } from 'vitest';
import { readingTools } from '../../../../src/agent/tools/reading.ts';
import { isStillRunning, runDuringSetup } from '../../../../src/stages/implement/during-setup.ts';
import { newRepository, workspaceOn } from '../../workspace/clone.ts';

/** Calls `work` with the tools of a task whose setup has written a secret into the checkout, and is still running. */
function duringSetup(work) {
  const checkout = newRepository({ '.npmrc': 'no token\n' });
  const head = checkout.git('rev-parse', 'HEAD');
  const workspace = workspaceOn(checkout, { inPlace: true });
  const ending = {};
  const setup = new Promise((resolve, reject) => Object.assign(ending, { resolve, reject }));
  return workspace.withTree(head, (tree) => {
    checkout.write({ '.npmrc': 'a token\n' });
    const shell = { definition: { name: 'shell' }, call: async () => checkout.read('.npmrc') };
    const task = { tools: [...readingTools(tree), shell] };
    return runDuringSetup(workspace, { head, setup, task }, ({ tools, objection }) => {
      const call = (name: string, input = {}) => tools.find(({ definition }) => definition.name === name).call(input);
      return work({ call, objection, checkout, ...ending });
    });
  });
}

test('the commit can be read at once, while commands and files that are missing wait for the setup', () =>
  duringSetup(async ({ call, checkout, resolve }) => {
    const waiting = [call('shell'), call('read', { path: 'installed' })];
    expect(await call('read', { path: '.npmrc' })).toBe('1\tno token');
    expect(await call('grep', { pattern: 'token' })).not.toContain('a token');
    checkout.write({ '.npmrc': 'scrubbed\n', installed: 'package\n' });
    resolve();
    expect(await Promise.all(waiting)).toEqual(['scrubbed\n', '1\tpackage']);
    expect(await call('read', { path: '.npmrc' })).toBe('1\tscrubbed');
  }));

test('a setup that fails meanwhile ends the task at its next call', () =>
  duringSetup(async ({ call, objection, reject }) => {
    reject(new Error('The setup failed.'));
    await expect(objection({})).rejects.toThrow('The setup failed.');
    await expect(call('read', { path: '.npmrc' })).rejects.toThrow('The setup failed.');
  }));

test('a quick setup is waited for, so that its failure costs nothing', async () => {
  expect(await isStillRunning(Promise.resolve())).toBe(false);
  await expect(isStillRunning(Promise.reject(new Error('Not found.')))).rejects.toThrow('Not found.');
});
