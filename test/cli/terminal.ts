// The built command line as a real process, with scripted models.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { expect, onTestFinished } from 'vitest';
import { findProgram } from '../../src/workspace/sandbox/prerequisites.ts';
import { startMessages } from '../support/messages/index.ts';
import { FILES, ISSUE } from '../support/scene/project.ts';
import { type Kind, playing, type Script } from '../support/scene/script.ts';
import { SHORT_LIVED } from '../support/short-lived.ts';
import { type Files, GIT_ONLY, newRepository, PRODUCT, temporaryFolder } from '../unit/workspace/clone.ts';

export const KEY = 'dummy-model-key-for-tests';
export const DESCRIPTION = `${ISSUE.title}\n\n${ISSUE.body}`;

export interface Invocation {
  cwd?: string;
  env?: NodeJS.ProcessEnv;
  /** Null leaves the input open. */
  input?: string | null;
  /** In place of bin/fix-issue.js. */
  script?: string;
  /** A command that wraps it, such as `unshare`. */
  under?: string[];
}

export function start(
  args: string[],
  { cwd, env, input = '', script = 'bin/fix-issue.js', under = [] }: Invocation = {},
) {
  const home = temporaryFolder();
  const [program = '', ...programArgs] = [...under, process.execPath, ...SHORT_LIVED, join(PRODUCT, script), ...args];
  const child = spawn(program, programArgs, {
    cwd: cwd ?? home,
    env: { ...GIT_ONLY, HOME: home, TMPDIR: home, ...env },
    detached: true,
  });
  onTestFinished(() => void child.kill('SIGKILL'));
  if (input !== null) child.stdin.end(input);
  const ended = Promise.all([text(child.stdout), text(child.stderr), once(child, 'close')]).then(
    ([stdout, stderr, [code]]) => {
      expect(`${stdout}${stderr}`).not.toMatch(/^\s+at .*dist\/|Unexpected error|Warning:/m);
      return { code, stdout, stderr, said: `${stdout}${stderr}`.replace(/\s+/g, ' '), json: () => JSON.parse(stdout) };
    },
  );
  /** As a terminal does it: to the whole process group. */
  const pressCtrlC = () => process.kill(-(child.pid as number), 'SIGINT');
  return { child, ended, pressCtrlC };
}

export const fixIssue = (args: string[], invocation?: Invocation) => start(args, invocation).ended;

/** A PATH with only these programs on it. */
export function pathOf(...programs: string[]): string {
  const folder = temporaryFolder();
  for (const name of programs) symlinkSync(findProgram(name, process.env) as string, join(folder, name));
  return folder;
}

export async function scriptedModels(script: Script = {}) {
  const { asked, answer } = playing(script);
  const models = await startMessages({ key: KEY, answer });
  onTestFinished(async () => {
    await models.close();
    expect(models.violations).toEqual([]);
  });
  return {
    env: { ANTHROPIC_API_KEY: KEY, ANTHROPIC_BASE_URL: models.url },
    requests: models.requests,
    asked: (kind?: Kind) => asked.filter((request) => !kind || request.kind === kind),
  };
}

/** A clone with the bug in it, and no remote. */
export async function localProject(script: Script = {}, files: Files = {}) {
  const checkout = newRepository({
    ...FILES,
    '.github/fix-issue.yml': 'sandbox: none\nreview: correctness\n',
    ...files,
  });
  const { env, asked, requests } = await scriptedModels(script);
  const begin = (flags: string[], more: Invocation = {}) =>
    start(['run', DESCRIPTION, ...flags], { cwd: checkout.root, ...more, env: { ...env, ...more.env } });
  return {
    ...checkout,
    env,
    asked,
    requests,
    begin,
    run: (flags: string[], more?: Invocation) => begin(flags, more).ended,
  };
}
