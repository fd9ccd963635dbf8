// A project whose commands run in the real sandbox, with the toolchains that `npm run test:stacks` installed.
import { realpathSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { type Files, PRODUCT } from '../unit/workspace/clone.ts';
import { project } from '../unit/workspace/test-results/project.ts';

export const STACKS = realpathSync(join(PRODUCT, '.tools/stacks'));

export function stack(files: Files, variables: Record<string, string> = {}) {
  const rustup = process.env.RUSTUP_HOME ?? join(homedir(), '.rustup');
  return project(files, {
    sandbox: 'required',
    readOnly: [STACKS, rustup],
    variables: { RUSTUP_HOME: rustup, ...variables },
  });
}
