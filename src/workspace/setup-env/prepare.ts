// Runs a setup, and decides whether it gets the `setup-env` secrets and the setup hosts.

import { statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import type { CommandRunner, SetupOutcome } from '../commands/command-runner.js';
import { SETUP_HOSTS } from '../sandbox/hosts.js';
import { type UnreadPaths, watchReads } from '../setup-copies/read-watch.js';
import type { SetupState } from '../setup-copies/setup-copies.js';
import { findEditedInstallFiles } from './install-files.js';
import type { SetupEnv } from './read.js';
import { scrub } from './scrub.js';

/** Setup commands that a maintainer configured or approved. Only configured ones have secrets. */
export interface TrustedSetup {
  setup: string[];
  setupEnv?: SetupEnv;
}

interface SetupResult extends SetupOutcome {
  /** The edited files for which the secrets were withheld. */
  edited?: string[];
  unread?: UnreadPaths | undefined;
}

/**
 * Resets the tree to a commit and runs the setup. Only a trusted setup gets secrets and the setup hosts, and only if the
 * change leaves alone what it runs. Otherwise the trusted setup runs on the base, and this one runs on top without
 * them, using what is installed and cached.
 */
export async function setUpCommit(
  runner: CommandRunner,
  { commit, setup, watchesReads }: { commit: string; setup: string[]; watchesReads: boolean },
): Promise<SetupResult> {
  const { tree, shell, base } = runner;
  const matching = shell.trusted?.find((trusted) => setup.length > 0 && isDeepStrictEqual(setup, trusted.setup));
  const edited = matching ? await findEditedInstallFiles(tree.git, base, commit, setup) : [];
  if (matching && edited.length === 0) {
    return runOnCommit(runner, commit, watchesReads && !matching.setupEnv, () => runTrusted(runner, matching));
  }

  if (matching?.setupEnv) return { ...(await runOnTopOfBase(runner, matching, { commit, setup })), edited };
  // Most setups need no setup host, and those are spared the run on the base.
  const result = await runOnCommit(runner, commit, watchesReads, () => runner.runAll(setup));
  const blocked = result.runs.flatMap(({ blockedHosts }) => blockedHosts.filter((host) => SETUP_HOSTS.includes(host)));
  const trusted = matching ?? shell.trusted?.[0];
  if (!trusted || blocked.length === 0) return result;
  for (const host of blocked) runner.blockedHosts.delete(host);
  await shell.clear();
  return runOnTopOfBase(runner, { setup: trusted.setup }, { commit, setup });
}

async function runOnCommit(
  { tree, shell }: CommandRunner,
  commit: string,
  watchesReads: boolean,
  run: () => Promise<SetupOutcome>,
): Promise<SetupResult> {
  await tree.reset(commit);
  if (!watchesReads) return run();
  const listUnread = await watchReads(tree, shell.gitFolder);
  const result = { ...(await run()), unread: listUnread() };
  // Watching changed the files' times. git would write them all again, and they would look newer than the build.
  await tree.git.tryRun(['update-index', '-q', '--refresh']);
  return result;
}

async function runOnTopOfBase(
  runner: CommandRunner,
  trusted: TrustedSetup,
  { commit, setup }: SetupState,
): Promise<SetupOutcome> {
  await runner.tree.reset(runner.base);
  await runTrusted(runner, trusted);
  await runner.checkOut(commit);
  return runner.runAll(setup);
}

function runTrusted(runner: CommandRunner, { setup, setupEnv }: TrustedSetup): Promise<SetupOutcome> {
  if (!setupEnv) return runner.runAll(setup, { extraHosts: SETUP_HOSTS });
  const { shell, logs } = runner;
  const stamp = join(logs, 'setup-began');
  writeFileSync(stamp, 'began');
  const since = statSync(stamp).ctimeMs;
  return runner
    .runAll(setup, { extraHosts: SETUP_HOSTS, extraVariables: setupEnv.variables })
    .finally(() => scrub({ secrets: setupEnv.secrets, since, folders: [...shell.writable, logs] }));
}
