// Runs checks on a real change, as `validate` does.
import type { Check } from '../../../../src/core/checks/checks.ts';
import { Config } from '../../../../src/core/config/config.ts';
import { CheckRunner } from '../../../../src/workspace/checks/check-runner.ts';
import { launchGit } from '../../../support/launcher.ts';
import { type Files, newRepository, workspaceOn } from '../clone.ts';

interface Options {
  added?: Check[];
  setup?: string[];
  removed?: string[];
  /** Untracked files that are in the job's checkout from the start. */
  installed?: Files;
  environment?: NodeJS.ProcessEnv;
  slowAfterMs?: number;
}

export async function runChecksOn(base: Files, change: Files, checks: Check[], options: Options = {}) {
  const checkout = newRepository(base);
  const from = checkout.git('rev-parse', 'HEAD');
  if (options.removed) checkout.git('rm', ...options.removed);
  const range = { base: from, head: checkout.commit(change) };
  checkout.write(options.installed ?? {});
  const workspace = workspaceOn(checkout, {
    startGit: launchGit,
    inPlace: options.installed !== undefined,
    ...(options.environment && { environment: options.environment }),
  });
  const report = await workspace.withSandbox(
    { head: range.head, base: from, config: Config.parse({ sandbox: 'none' }), signal: new AbortController().signal },
    async (runner) => {
      return new CheckRunner(runner, () => {}).runChecks(
        {
          ...range,
          files: await workspace.repository.listChangedFiles(range.base, range.head),
          exam: { setup: options.setup ?? [], checks, setupIsConfigured: false },
          extras: { setup: null, checks: options.added ?? [] },
        },
        { slowAfterMs: options.slowAfterMs },
      );
    },
  );
  return { ...report, statuses: report.checks.map(({ status }) => status) };
}
