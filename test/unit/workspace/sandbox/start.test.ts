import { existsSync, symlinkSync } from 'node:fs';
import { expect, test } from 'vitest';
import { findProgram } from '../../../../src/workspace/sandbox/prerequisites.js';
import { findSandboxProblem } from '../../../../src/workspace/sandbox/shell.js';
import { makeMachine } from './machine.js';

const real = (program: string) => findProgram(program, process.env) ?? program;
const REFUSAL = 'bwrap: setting up uid map: Permission denied';

/** A machine whose PATH has no bubblewrap and no socat, and a fake sudo. */
function bareMachine(sudo: string) {
  const machine = makeMachine();
  machine.write('bin/sudo', `#!/bin/sh\ncd ${machine.base}\necho "$*" >> sudo.log\n${sudo}`, 0o755);
  for (const program of ['bash', 'ln']) symlinkSync(real(program), machine.at(`bin/${program}`));
  machine.write(
    'restricted-bwrap',
    `#!/bin/sh\n[ -e ${machine.at('lifted')} ] && exec ${real('bwrap')} "$@"\necho '${REFUSAL}' >&2; exit 1`,
    0o755,
  );
  return { ...machine, environment: { ...machine.environment, PATH: machine.at('bin') } };
}

test('there is no problem on a machine that has the programs', async () => {
  expect(await findSandboxProblem(makeMachine().environment)).toBeUndefined();
});

test('missing programs are named, with both remedies, and sudo is not run', async () => {
  const { environment, open, at } = bareMachine('');
  const stop = {
    reason: 'sandbox',
    message: 'The sandbox cannot start without bubblewrap and socat.',
    remedy: expect.stringMatching(/`sudo apt-get install -y bubblewrap socat`.*`sandbox: none` \(`--sandbox none`\)/),
  };
  await expect(open({ environment })).rejects.toMatchObject(stop);
  expect(await findSandboxProblem(environment)).toMatchObject(stop);
  expect(existsSync(at('sudo.log'))).toBe(false);
  expect((await (await open({ environment, sandbox: 'none' })).run('echo ran')).output).toBe('ran\n');
});

test('a bubblewrap that cannot make namespaces fails closed, and the next shell still opens', async () => {
  const { environment, open, at } = bareMachine('');
  symlinkSync(at('restricted-bwrap'), at('bin/bwrap'));
  symlinkSync(real('socat'), at('bin/socat'));
  await expect(open({ environment })).rejects.toMatchObject({
    message: `The sandbox cannot start: ${REFUSAL}`,
    remedy: expect.stringMatching(/apparmor_restrict_unprivileged_userns=0.*--sandbox none/),
  });
  expect(existsSync(at('sudo.log'))).toBe(false);
  expect((await open()).shell.sandboxed).toBe(true);
});

test('on a hosted runner the programs are installed and the restriction is lifted', async () => {
  const { environment, open, read } = bareMachine(`case "$*" in
    *update) : > updated ;;
    *install*) [ -e updated ] && ln -s ../restricted-bwrap bin/bwrap && ln -s ${real('socat')} bin/socat ;;
    *sysctl*) : > lifted ;;
  esac`);
  const { run } = await open({ environment, install: true });
  expect((await run('echo ran')).output).toBe('ran\n');
  expect(read('sudo.log').trim().split('\n')).toEqual([
    '-n apt-get install -y --no-install-recommends bubblewrap socat',
    '-n apt-get update',
    '-n apt-get install -y --no-install-recommends bubblewrap socat',
    '-n sysctl -w kernel.apparmor_restrict_unprivileged_userns=0',
  ]);
});

test('an install that fails says why', async () => {
  const { environment, open } = bareMachine('echo "a password is required" >&2; exit 1');
  await expect(open({ environment, install: true })).rejects.toMatchObject({
    reason: 'sandbox',
    detail: expect.stringContaining('a password is required'),
  });
});

test.each(['*', 'https://example.com/simple'])('%s is refused as a host', async (host) => {
  await expect(makeMachine().open({ hosts: [host] })).rejects.toMatchObject({
    reason: 'sandbox',
    message: expect.stringContaining(host),
  });
});

test('Ctrl-C still ends our process while a shell is open', async () => {
  const before = process.listeners('SIGINT');
  await makeMachine().open();
  expect(process.listeners('SIGINT')).toEqual(before);
});

test('a sandbox that could not be built is built again, and is never mistaken for a command that failed', async () => {
  const { open, at, write, read } = makeMachine();
  const mountError = "bwrap: Can't bind mount /dev/null on /tmp/gone.sock: No such file or directory";
  const script = `[ -e ${at('once')} -o -e ${at('always')} ] || exec ${real('bwrap')} "$@"\nrm -f ${at('once')}\necho "${mountError}"; exit 1`;
  write('bin/bwrap', `#!/bin/sh\n${script}\n`, 0o755);
  const { run } = await open({ environment: { PATH: `${at('bin')}:${process.env.PATH}` } });
  write('once', '');
  expect(await run('echo ran >> count; echo done')).toMatchObject({ exitCode: 0, output: 'done\n' });
  expect(read('repo/count')).toBe('ran\n');
  write('always', '');
  expect(await run('true')).toMatchObject({ exitCode: 126, output: `${mountError}\n` });
});
