import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, statSync, symlinkSync } from 'node:fs';
import { describe, expect, test, vi } from 'vitest';
import { makeMachine } from './machine.js';

const LONG_WAIT = { timeout: 60_000 };

function isRunning(marker: string): boolean {
  return execFileSync('ps', ['-A', '-o', 'args']).toString().includes(marker);
}

describe.each(['required', 'none'] as const)('with sandbox: %s', (sandbox) => {
  test('a command gets a fresh bash with pipefail, no input and one log', async () => {
    const machine = makeMachine();
    machine.write('home/.bashrc', 'echo from bashrc');
    const { shell, run } = await machine.open({ sandbox });
    expect(shell.sandboxed).toBe(sandbox === 'required');
    expect(await run(`echo 'a!'; echo b >&2; echo c >/dev/stderr; cat; export X=1; cd /; exit 3 | true`)).toMatchObject(
      {
        exitCode: 3,
        timedOut: false,
        blockedHosts: [],
        output: 'a!\nb\nc\n',
      },
    );
    expect((await run('echo "$X$1|$PWD|$TMPDIR"; wait')).output).toBe(`|${machine.at('repo')}|${shell.scratch}\n`);
    mkdirSync(machine.at('repo/a b'));
    expect((await run('pwd', { cwd: machine.at('repo/a b') })).output).toBe(`${machine.at('repo/a b')}\n`);
  });

  test('a command that cannot start fails like any other', async () => {
    const machine = makeMachine();
    const { run } = await machine.open({ sandbox });
    expect(await run('pwd', { cwd: machine.at('repo/gone') })).toMatchObject({
      exitCode: 126,
      output: expect.stringContaining('gone'),
    });
    expect(await run('echo \0')).toMatchObject({ exitCode: 126, output: expect.stringContaining('NUL') });
    expect(await run('x'.repeat(3e6))).toMatchObject({ exitCode: 126, output: 'The command is too long.\n' });
  });

  test('only allowed variables get in', async () => {
    const withheld = ['ANTHROPIC_API_KEY', 'INPUT_KEY', 'ACTIONS_RUNTIME_TOKEN', 'GITHUB_TOKEN', 'GITHUB_ENV'];
    const environment = {
      ...Object.fromEntries(
        [...withheld, 'NPM_TOKEN', 'CARGO_REGISTRIES_A_TOKEN'].map((name) => [name, 'dummy-secret']),
      ),
      PIP_INDEX_URL: 'https://user:dummy-secret@index.test/simple',
      https_proxy: 'user:dummy-secret@proxy.test:8080',
      JAVA_HOME: '/java',
      DATABASE_URL: 'postgres://a:b@localhost/test',
    };
    const { run } = await makeMachine().open({ sandbox, environment, variables: ['DATABASE_URL', ...withheld] });
    const { output } = await run('env', { extraVariables: { INDEX_TOKEN: 'for-setup' } });
    expect(output).not.toMatch(/dummy-secret|FIX_ISSUE|VITEST/);
    expect(output.split('\n')).toEqual(
      expect.arrayContaining([
        'CI=true',
        'JAVA_HOME=/java',
        'PIP_INDEX_URL=https://index.test/simple',
        'DATABASE_URL=postgres://a:b@localhost/test',
        'INDEX_TOKEN=for-setup',
      ]),
    );
    expect((await run('env')).output).not.toContain('for-setup');
  });

  test.each(['its end', 'the time limit', 'an abort', 'closing the shell'])('nothing outlives %s', async (cause) => {
    const machine = makeMachine();
    const { shell, run } = await machine.open({ sandbox });
    const marker = machine.at('background');
    const controller = new AbortController();
    const background = `bash -c 'trap "" TERM HUP; touch started; sleep 1000; :' ${marker} &`;
    const rest = cause === 'its end' ? 'until [ -e started ]; do sleep 0.01; done' : 'sleep 1000';
    const limit = cause === 'the time limit' ? { timeoutMs: 1000 } : {};
    const result = run(`${background} ${rest}`, { signal: controller.signal, ...limit });

    if (cause === 'an abort' || cause === 'closing the shell') {
      await vi.waitUntil(() => existsSync(machine.at('repo/started')), LONG_WAIT);
      expect(isRunning(marker)).toBe(true);
      if (cause === 'an abort') controller.abort();
      else await shell.close();
    }
    expect(await result).toMatchObject({
      exitCode: cause === 'its end' ? 0 : 137,
      timedOut: cause === 'the time limit',
    });
    await expect.poll(() => isRunning(marker), LONG_WAIT).toBe(false);
  });

  test('a command that is aborted beforehand does not start', async () => {
    const machine = makeMachine();
    const { run } = await machine.open({ sandbox });
    expect((await run('touch ran', { signal: AbortSignal.abort() })).exitCode).toBe(137);
    expect(existsSync(machine.at('repo/ran'))).toBe(false);
  });

  test('a flood of output keeps its start and its end', async () => {
    const machine = makeMachine();
    const logFile = machine.at('flood.log');
    const { run } = await machine.open({ sandbox });
    const { output } = await run('echo first; head -c 50000000 /dev/zero; echo last', { logFile });
    expect(statSync(logFile).size).toBeLessThan(17 * 2 ** 20);
    expect(output.replaceAll('\0', '')).toMatch(/^first\n\n\[\d+ bytes of output dropped\]\nlast\n$/);
  });

  test("a symlink in the log's place is not followed", async () => {
    const machine = makeMachine();
    symlinkSync(machine.write('precious', 'kept'), machine.at('next.log'));
    const { run } = await machine.open({ sandbox });
    expect((await run('echo new', { logFile: machine.at('next.log') })).output).toBe('new\n');
    expect(machine.read('precious')).toBe('kept');
  });

  test('scratch lasts until the shell is closed', async () => {
    const { shell, run } = await makeMachine().open({ sandbox });
    await run('mkdir $TMPDIR/locked && echo note > $TMPDIR/locked/note && chmod 555 $TMPDIR/locked');
    expect((await run('cat $TMPDIR/locked/note')).output).toBe('note\n');
    await shell.close();
    expect(existsSync(shell.scratch)).toBe(false);
  });
});

test('in the sandbox, not even a process in a session of its own outlives its command', async () => {
  const machine = makeMachine();
  const { run } = await machine.open();
  const marker = machine.at('daemon');
  const daemon = `setsid bash -c 'touch started; sleep 1000; :' ${marker} >/dev/null 2>&1 &`;
  expect((await run(`${daemon} until [ -e started ]; do sleep 0.01; done`)).exitCode).toBe(0);
  await expect.poll(() => isRunning(marker), LONG_WAIT).toBe(false);
});
