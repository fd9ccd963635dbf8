// What `doctor --only checks` says about each way in which a command can end.
import dns from 'node:dns';
import { expect, onTestFinished, test, vi } from 'vitest';
import { stringify } from 'yaml';
import { nearLimitLines } from '../../src/features/doctor/command-lines.ts';
import { cloneOf } from './clone.ts';

async function doctorOn(config: object, files = {}) {
  const scene = await cloneOf({
    files: { ...files, '.github/fix-issue.yml': stringify({ sandbox: 'none', ...config }) },
  });
  const { lines } = await scene.doctor('checks');
  return Object.fromEntries(
    lines.map(({ topic, state, message, mend }) => [topic, `${state}: ${message} ${mend}`.trim()]),
  );
}

test('a check that passes says how many tests ran, and one that ran none gets a warning', async () => {
  const lines = await doctorOn(
    { checks: { some: 'node --test one.test.js', none: 'node --test skipped.test.js', lint: 'true' } },
    {
      'one.test.js': "require('node:test')('adds', () => {});",
      'skipped.test.js': "require('node:test').skip('adds', () => {});",
    },
  );
  expect(lines['check some']).toMatch(/^ok: `node --test one.test.js` passes on the base in \d+s \(1 test passed\)\.$/);
  expect(lines['check none']).toMatch(/^warning: .* ran no test/);
  expect(lines['check lint']).toMatch(/^ok: `true` passes on the base in \d+s\.$/);
});

test('a command that times out names its limit and the setting that raises it', async () => {
  const setup = await doctorOn({ setup: ['sleep 60'], deadlines: { setup: '1s' } });
  expect(setup['set-up']).toBe('fault: `sleep 60` fails on the base (timed out after 1s). Raise `deadlines.setup`.');
  const check = await doctorOn({ checks: { slow: { run: 'sleep 60', timeout: '1s' } } });
  expect(check['check slow']).toMatch(/timed out after 1s\)\. Raise `checks.slow.timeout`/);
});

test('a command that passes with little time to spare gets a warning', () => {
  const kind = { topic: 'check test', limit: '20m', raiseLimit: 'Raise it.' };
  expect(nearLimitLines(kind, { command: 'make', seconds: 600 })).toEqual([]);
  expect(nearLimitLines(kind, { command: 'make', seconds: 1020 })).toMatchObject([
    { state: 'warning', message: expect.stringContaining('took 17m of its 20m'), mend: 'Raise it.' },
  ]);
});

test('a failure mentions the setup action only if there is one', async () => {
  const config = { checks: { test: 'false' } };
  expect((await doctorOn(config))['check test']).not.toContain('fix-issue-setup');
  const action = { '.github/actions/fix-issue-setup/action.yml': 'runs: { using: composite, steps: [] }' };
  expect((await doctorOn(config, action))['check test']).toContain('fix-issue-setup does not run at a terminal');
});

test('a host that the machine cannot reach is told apart from one that the sandbox blocks', async () => {
  const { lookup } = dns;
  const resolver = vi.spyOn(dns, 'lookup').mockImplementation((host, ...rest) => {
    if (!host.endsWith('.test')) return lookup(host, ...rest);
    setImmediate(rest.at(-1), Object.assign(new Error('no such host'), { code: 'ENOTFOUND' }));
  });
  onTestFinished(() => resolver.mockRestore());
  const lines = await doctorOn({
    sandbox: 'required',
    allow: { hosts: ['down.test'] },
    checks: { down: 'curl -sS https://down.test', blocked: 'curl -sS https://other.test', plain: 'false' },
  });
  expect(lines['check down']).toMatch(/The sandbox allows down.test, but this machine could not connect.*HTTPS_PROXY/);
  expect(lines['check down']).not.toContain('allow.hosts');
  expect(lines['check blocked']).toMatch(/The sandbox blocked other.test.*`allow.hosts`/);
  expect(lines['check blocked'] + lines['check plain']).not.toContain('could not connect');
});

test('a check that fails names its failed tests', async () => {
  const files = {
    'a.test.js': "const test = require('node:test'); test('adds', () => {}); test('carries', () => { throw 1; });",
  };
  const lines = await doctorOn({ checks: { test: 'node --test a.test.js' } }, files);
  expect(lines['check test']).toMatch(/^fault: .*\(exit 1\)\. 1 test failed: [^;]*carries\. Fix it/);
});
