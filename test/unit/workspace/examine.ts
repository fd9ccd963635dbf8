// Runs checks on a real change, as `validate` does.
import type { Check } from '../../../src/core/checks/checks.ts';
import { Config } from '../../../src/core/config/config.ts';
import { CheckRunner } from '../../../src/workspace/check-runner.ts';
import { launchGit } from '../../support/launcher.ts';
import { type Files, newRepository, workspaceOn } from './clone.ts';

interface More {
  added?: Check[];
  setup?: string[];
  removed?: string[];
  /** Untracked files that are in the job's checkout from the start. */
  installed?: Files;
  environment?: NodeJS.ProcessEnv;
}

export async function examine(base: Files, change: Files, checks: Check[], more: More = {}) {
  const checkout = newRepository(base);
  const from = checkout.git('rev-parse', 'HEAD');
  if (more.removed) checkout.git('rm', ...more.removed);
  const span = { base: from, head: checkout.commit(change) };
  checkout.write(more.installed ?? {});
  const workspace = workspaceOn(checkout, {
    startGit: launchGit,
    inPlace: more.installed !== undefined,
    ...(more.environment && { environment: more.environment }),
  });
  const report = await workspace.withSandbox(
    { head: span.head, base: from, config: Config.parse({ sandbox: 'none' }), signal: new AbortController().signal },
    async (runner) => {
      return new CheckRunner(runner, () => {}).examine({
        ...span,
        files: await workspace.repository.changedFiles(span.base, span.head),
        exam: { setup: more.setup ?? [], checks, setupIsConfigured: false },
        extras: { setup: null, checks: more.added ?? [] },
      });
    },
  );
  return { ...report, statuses: report.checks.map(({ status }) => status) };
}
