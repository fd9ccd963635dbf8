import { existsSync } from 'node:fs';
import { expect, onTestFinished, test } from 'vitest';
import { Config } from '../../src/core/config/config.ts';
import { GIT_ONLY, newRepository, temporaryFolder, workspaceOn } from '../unit/workspace/clone.ts';

test("programs that were planted in the job's checkout are not run for a scratch clone either", async () => {
  const home = temporaryFolder();
  const checkout = newRepository({ '.gitignore': '.venv\n' });
  const planted = ['git', 'cp', 'which', 'bwrap'].map((name) => [
    `.venv/bin/${name}`,
    `#!/bin/sh\n: > ${home}/escaped\n`,
  ]);
  checkout.write(Object.fromEntries(planted), 0o755);
  const before = process.env.PATH;
  onTestFinished(() => void Object.assign(process.env, { PATH: before }));
  process.env.PATH = `${checkout.root}/.venv/bin:${before}`;
  const environment = { ...GIT_ONLY, HOME: home, PATH: process.env.PATH };
  const head = checkout.git('rev-parse', 'HEAD');

  const { exitCode } = await workspaceOn(checkout, { inPlace: true, environment }).withScratchClone(
    head,
    { installed: true },
    (scratch) =>
      scratch.withSandbox(
        { head, base: head, config: Config.parse({}), signal: new AbortController().signal },
        (runner) => runner.run('test -e .venv/bin/cp'),
      ),
  );
  expect([exitCode, existsSync(`${home}/escaped`)]).toEqual([0, false]);
});
