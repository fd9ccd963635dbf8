import { statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { CommandRunner, SetupOutcome } from '../commands/command-runner.js';
import { findEditedInstallFiles } from './install-files.js';
import type { SetupEnv } from './read.js';
import { scrub } from './scrub.js';

/**
 * Runs the configured setup with its secrets. A change that edits what the setup runs does not get them. The base is
 * then set up with the secrets, and the change is set up on top without them, using what is installed and cached.
 */
export async function prepareWithSecrets(
  runner: CommandRunner,
  { commit, setup, setupEnv }: { commit: string; setup: string[]; setupEnv: SetupEnv },
): Promise<SetupOutcome & { edited: string[] }> {
  const { tree, shell, base, logs } = runner;
  const edited = await findEditedInstallFiles(tree.git, base, commit, setup);
  await tree.reset(edited.length > 0 ? base : commit);

  const stamp = join(logs, 'setup-began');
  writeFileSync(stamp, commit);
  const since = statSync(stamp).ctimeMs;
  const outcome = await runner
    .runAll(setup, setupEnv.variables)
    .finally(() => scrub({ secrets: setupEnv.secrets, since, folders: [...shell.writable, logs] }));
  if (edited.length === 0) return { ...outcome, edited };

  await tree.git.run(['checkout', '--quiet', '--force', '--detach', commit]);
  return { ...(await runner.runAll(setup)), edited };
}
