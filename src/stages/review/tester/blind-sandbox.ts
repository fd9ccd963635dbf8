// The tester's sandbox. It shows the base, and nothing through which the change could be found.

import type { Agent } from '../../../agent/agent.js';
import type { AnyContext } from '../../../context/context.js';
import { approvedSetupOf } from '../../../context/setup.js';
import type { Check } from '../../../core/checks/checks.js';
import type { CommandRunner } from '../../../workspace/commands/command-runner.js';
import { localServicesIn } from '../../../workspace/sandbox/hosts.js';
import { BlindTestRunner } from './test-runner.js';

/** The project files of build tools that download dependencies while they run the tests. */
const DOWNLOADS_LATE =
  /(?:^|\/)(?:go\.mod|Cargo\.toml|pom\.xml|build\.(?:gradle(?:\.kts)?|sbt)|[^/]+\.[cf]sproj|Package\.swift|deno\.jsonc?|uv\.lock|tox\.ini)$/;
const DOWNLOAD_TIME_MS = 5 * 60_000;

export type TimeLimit = Pick<Agent, 'signal' | 'pauseDeadline'>;

export interface BlindSandbox {
  runner: CommandRunner;
  /** Runs the setup and turns the network off, once. Call it before running any command that a model wrote. */
  ready(): Promise<BlindTestRunner>;
}

/** The setup waits until it is needed, since the tester may see from the issue that there is nothing to test. */
export function withBlindSandbox<T>(
  context: AnyContext,
  { base, setup, checks, limit }: { base: string; setup: string[]; checks: Check[]; limit: TimeLimit },
  work: (sandbox: BlindSandbox) => Promise<T>,
): Promise<T> {
  const { workspace, route, progress } = context;
  const { config } = route;
  const approvedSetup = approvedSetupOf(context, { exam: { setup } });

  /** The change is already pushed, and a git host or a Go proxy would serve it. So only local services stay in reach. */
  async function goOffline(runner: CommandRunner): Promise<void> {
    if (!runner.shell.sandboxed) return;
    const manifests = await workspace.repository.listFiles(base, (path) => DOWNLOADS_LATE.test(path));
    // The checks are run only for what they download, so their results do not matter.
    for (const { run, cwd } of setup.length === 0 || manifests.length > 0 ? checks : []) {
      await runner.run(run, { cwd, timeoutMs: DOWNLOAD_TIME_MS / checks.length });
    }
    runner.shell.restrictHosts(localServicesIn(config.allow.hosts).map(({ host, port }) => `${host}:${port}`));
  }

  // Without a ledger this is somebody's own workflow, whose earlier steps may have built the change in the checkout.
  return workspace.withBlindClone(base, { installed: route.status !== null }, (blind) =>
    blind.withSandbox(
      { head: base, base, config, approvedSetup, signal: limit.signal, pauseDeadline: limit.pauseDeadline },
      (runner) => {
        let prepared: Promise<BlindTestRunner> | undefined;
        function ready(): Promise<BlindTestRunner> {
          if (!prepared && setup.length > 0) progress.note(`tester: setup: ${setup.join('; ')}`);
          prepared ??= BlindTestRunner.prepare(runner, { commit: base, name: 'base', setup }, () =>
            limit.pauseDeadline(() => goOffline(runner)),
          );
          return prepared;
        }
        return work({ runner, ready });
      },
    ),
  );
}
