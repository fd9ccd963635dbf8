import { expect, test } from 'vitest';
import { checkoutAt, newRepository, temporaryFolder, workspaceOn } from '../clone.ts';

test("versions are read without our keys, and never from a program in the project's checkout", async () => {
  const checkout = newRepository({ a: '' });
  checkout.write({ 'bin/uv': '#!/bin/sh\necho uv 6.6.6\n' }, 0o755);
  const machine = checkoutAt(temporaryFolder());
  const programs = {
    python3: '#!/bin/sh\necho "Python 3.9.2$ANTHROPIC_API_KEY"\n',
    pytest: '#!/bin/sh\necho "pyenv 2.0: pytest: command not found"; exit 127\n',
    java: '#!/bin/sh\necho \'openjdk version "21" 2023-09-19\' >&2\n',
    go: '#!/bin/sh\nexit 1\n',
  };
  machine.write(programs, 0o755);
  const environment = { PATH: `${checkout.root}/bin:${machine.root}`, ANTHROPIC_API_KEY: '.1' };
  const described = await workspaceOn(checkout, { environment }).describeTools(['a.py', 'B.java']);
  expect(described.split('\n').slice(1)).toEqual([
    'python3: 3.9.2',
    'python: not installed',
    'pytest: on the PATH, but it did not tell its version',
    'uv: not installed',
    'java: 21',
    'also installed: go',
  ]);
});
