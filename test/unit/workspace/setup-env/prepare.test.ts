import { expect, test } from 'vitest';
import { approvedSetupOf } from '../../../../src/context/setup.ts';
import { describeRestrictions } from '../../../../src/workspace/commands/command-runner.ts';
import { SETUP_HOSTS } from '../../../../src/workspace/sandbox/hosts.ts';
import { newRepository } from '../clone.ts';
import { inSandbox } from '../in-sandbox.ts';
import { serve } from '../sandbox/machine.ts';

/** A loopback server counts as a setup host. The script downloads from it once, as a wrapper does. */
async function projectThatDownloads() {
  const { port, visits } = await serve();
  const host = `127.0.0.1:${port}`;
  SETUP_HOSTS.push(host);
  const get = (path: string) => `curl -sSf --noproxy '' http://${host}/${path}`;
  const script = (path: string) => `[ -s ~/tool ] || ${get(path)} -o ~/tool\n`;
  const clone = newRepository({ 'install.sh': script('base') });
  return { clone, base: clone.git('rev-parse', 'HEAD'), host, visits, get, script };
}

const SETUP = ['sh install.sh'];

test('the configured setup reaches the setup hosts, and no later command does, even with its login', async () => {
  const { clone, host, visits, get, script } = await projectThatDownloads();
  const withLogin = clone.commit({ 'install.sh': `${script('base')}echo "$http_proxy" > ~/proxy` });
  const head = clone.commit({ 'fix.js': '' });
  await inSandbox(clone, { base: withLogin, config: { setup: SETUP } }, async (run, runner) => {
    expect(await runner.prepare(head, SETUP)).toMatchObject({ failure: undefined });
    expect(await run('cat ~/tool')).toBe('reached');
    expect(await run(`${get('check')}; http_proxy=$(cat ~/proxy) ${get('check')}`)).toMatch(/403.*403/s);
    expect(describeRestrictions(runner)).toContain(`Only a configured or approved \`setup\` may reach ${host}`);
    // The same words from a model are not the setup.
    expect(await run(`rm ~/tool; ${SETUP[0]}`)).toContain('403');
    // Nor does the setup reach them once the network is cut off, as it is for the blind tester.
    runner.shell.restrictHosts([]);
    expect((await runner.prepare(head, SETUP)).runs[0].blockedHosts).toEqual([host]);
  });
  expect(visits).toEqual(['/base']);
});

test('a change that edits the setup, and a setup that the model repaired, get only what the base downloads', async () => {
  const { clone, base, visits, get, script } = await projectThatDownloads();
  const head = clone.commit({ 'install.sh': script('change') });
  await inSandbox(clone, { base, approvedSetup: SETUP }, async (run, runner) => {
    expect(await runner.prepare(head, SETUP)).toMatchObject({ failure: undefined });
    expect([await run('cat ~/tool; grep -c change install.sh'), ...runner.blockedHosts]).toEqual(['reached1\n']);
    const { failure } = await runner.prepare(base, [...SETUP, get('repaired')]);
    expect(failure?.command).toContain('repaired');
  });
  expect(visits).toEqual(['/base', '/base']);
});

test('a setup that nobody has read gets nothing', async () => {
  const { clone, base, visits } = await projectThatDownloads();
  await inSandbox(clone, { approvedSetup: SETUP, approvesUnread: true }, async (_run, runner) => {
    expect((await runner.prepare(base, SETUP)).failure?.blockedHosts).toHaveLength(1);
  });
  expect(visits).toEqual([]);
  const order = { exam: { setup: SETUP } };
  expect(approvedSetupOf({ route: { gate: 'comment' } }, order)).toEqual(SETUP);
  expect(approvedSetupOf({ route: { gate: 'none' } }, order)).toBeUndefined();
  expect(approvedSetupOf({ route: { gate: 'comment' } }, { exam: null })).toBeUndefined();
});
