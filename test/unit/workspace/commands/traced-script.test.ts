import { spawnSync } from 'node:child_process';
import { existsSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { traceScript } from '../../../../src/workspace/commands/traced-script.ts';

test.each([
  ['true', 'clean'],
  ['true # a comment', 'clean'],
  ["cat >r.sh <<'END'\ntrue\nEND\nsh r.sh", 'clean'],
  ['true; status=$?; true; exit $status', 'clean'],
  ['true || exit 1', 'clean'],
  ["trap 'true' EXIT; true\nexit 0\n", 'clean'],
  ['false', 'failed'],
  ['false; exit $?', 'failed'],
  ['false; true', 'failed'],
  ['false || true', 'failed'],
  ['false | cat; true', 'failed'],
  ['if false; then exit 1; fi', 'failed'],
  ['echo "$(false)"', 'failed'],
  ['(false; true)', 'failed'],
  ['check() { false; true; }; check', 'failed'],
  ['no-such-runner; exit 0', 'failed'],
  ['true && exit 0; false', 'cut short'],
  ['exec true; false', 'cut short'],
])('%j keeps its exit code, and is seen as %s', (script, expected) => {
  const cwd = mkdtempSync(join(tmpdir(), "traced's-"));
  onTestFinished(() => rmSync(cwd, { recursive: true }));
  const marks = { failed: join(cwd, 'failed'), ended: join(cwd, 'ended') };
  const exitCodeOf = (text: string) => spawnSync('bash', ['-o', 'pipefail', '-c', text], { cwd }).status;
  expect(exitCodeOf(traceScript(script, marks))).toBe(exitCodeOf(script));
  expect(existsSync(marks.failed) ? 'failed' : existsSync(marks.ended) ? 'clean' : 'cut short').toBe(expected);
});
