// Proves a real change, as `validate` does.
import { join } from 'node:path';
import { Config } from '../../../../src/core/config/config.ts';
import { Prover } from '../../../../src/workspace/proof/prover.ts';
import { launchGit } from '../../../support/launcher.ts';
import { type Files, newRepository, workspaceOn } from '../clone.ts';

export const BUGGY = 'exports.half = (n) => n / 3;\n';
export const FIXED = 'exports.half = (n) => n / 2;\n';
export const OPENING =
  "const assert = require('node:assert');\nconst { test } = require('node:test');\nconst { half } = require('./half.js');\n";
export const CASE = "test('halves', () => {\n  const got = half(6);\n  assert.equal(got, 3);\n});\n";
export const TEST = OPENING + CASE;

export interface ProofSetup {
  base?: Files;
  red?: Files;
  /** Files written on top of the red commit. */
  final?: Files;
  test?: object;
  setup?: string[];
}

export async function proofOf({
  base = {},
  red = { 'half.test.js': TEST },
  final = { 'half.js': FIXED },
  test,
  setup = [],
}: ProofSetup) {
  const checkout = newRepository({ 'half.js': BUGGY, ...base });
  const commits = { base: checkout.git('rev-parse', 'HEAD'), red: checkout.commit(red), head: checkout.commit(final) };
  const workspace = workspaceOn(checkout, { startGit: launchGit });
  const { repository, tempCommits, logs } = workspace;
  return workspace.withSandbox(
    {
      head: commits.head,
      base: commits.base,
      config: Config.parse({ sandbox: 'none' }),
      signal: new AbortController().signal,
    },
    (runner) => {
      return new Prover(runner, { repository, tempCommits, note() {}, fullLog: join(logs, 'all.log') }).prove({
        ...commits,
        red: { commit: commits.red, base: commits.base },
        setup,
        test: { run: 'node half.test.js', symptom: '2 == 3', report: 'half(6) is 2', repeats: 1, setup: [], ...test },
      });
    },
  );
}
