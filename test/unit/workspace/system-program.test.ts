import { existsSync, writeFileSync } from 'node:fs';
import { expect, onTestFinished, test, vi } from 'vitest';
import { runSystemProgram } from '../../../src/workspace/system-program.ts';
import { temporaryFolder } from './clone.ts';

test('runs the real program, even when our own PATH leads to another of that name', async () => {
  const folder = temporaryFolder();
  writeFileSync(`${folder}/cp`, '#!/bin/sh\n', { mode: 0o755 });
  vi.stubEnv('PATH', `${folder}:${process.env.PATH}`);
  onTestFinished(() => void vi.unstubAllEnvs());

  await runSystemProgram('cp', [`${folder}/cp`, `${folder}/a "copy"`]);
  expect(existsSync(`${folder}/a "copy"`)).toBe(true);
});

test('a failure says what the program printed', async () => {
  const folder = temporaryFolder();
  await expect(runSystemProgram('cp', [`${folder}/absent`, `${folder}/copy`])).rejects.toThrow(/absent.*No such file/);
});
