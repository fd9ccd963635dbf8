import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { getExecOutput } from '@actions/exec';

const SYSTEM_FOLDERS = ['/usr/bin', '/bin'];

/**
 * Runs a system program, such as `cp`, and returns its output. On failure it throws an error with the program's
 * message. The full path is used because `@actions/exec` would search our own PATH, which may lead into the checkout.
 */
export async function runSystemProgram(name: string, args: string[]): Promise<string> {
  const program = SYSTEM_FOLDERS.map((folder) => join(folder, name)).find(existsSync);
  if (!program) throw new Error(`\`${name}\` is not in ${SYSTEM_FOLDERS.join(' or ')}.`);
  const options = { env: { PATH: SYSTEM_FOLDERS.join(':') }, silent: true, ignoreReturnCode: true };
  const { exitCode, stdout, stderr } = await getExecOutput(program, args, options);
  if (exitCode !== 0) throw new Error(stderr.trim() || `\`${name}\` failed with exit code ${exitCode}.`);
  return stdout;
}
