// Checks a change's commits for what must not leave a job, such as secrets and protected files. When the commits are
// refused, the user is offered a patch.

import { join } from 'node:path';
import { forbiddenBy } from '../core/config/paths.js';
import type { Order } from '../core/results/index.js';
import { Stop } from '../core/stop.js';
import { commandName, type Phrase, phrase } from '../core/wording.js';
import { inspectCommits } from '../workspace/history/inspect.js';
import { scanCommits } from '../workspace/history/secrets.js';
import type { Violation } from '../workspace/history/violation.js';
import { withProtectedPaths } from '../workspace/project/protected-paths.js';
import type { ChangeRange } from './changes.js';
import type { AnyContext } from './context.js';

/** The files that the approved plan names. A protected one among them may be committed and validated, but not pushed. */
export function plannedFiles({ contract }: Pick<Order, 'contract'>): string[] {
  return contract?.plan.tasks.flatMap(({ files }) => files) ?? [];
}

/** The first thing in the commits that the policy forbids. Protected files in `planned` are allowed. */
export async function findPolicyViolation(
  { workspace, route }: AnyContext,
  range: ChangeRange,
  planned: string[],
): Promise<Violation | undefined> {
  const config = await withProtectedPaths(route, workspace.repository, range);
  const commits = { head: range.head, known: [range.start, range.base] };
  return inspectCommits(workspace.repository.git, commits, { config, isForbidden: forbiddenBy(config, planned) });
}

/** The newest commit with no secret in it or before it. Only that is uploaded, since artifacts can be public. */
export async function lastCommitBeforeSecret(
  { workspace, route, progress }: AnyContext,
  range: ChangeRange,
): Promise<string> {
  for (let { head } = range; ; ) {
    const violation = await scanCommits(
      workspace.repository.git,
      { head, known: [range.start, range.base] },
      route.config,
    );
    if (!violation) return head;
    progress.warn(`${violation.cause} That commit and those after it are not kept.`);
    head = violation.commit.parents[0] ?? range.start;
  }
}

/** Stores the change as one patch, and says how to apply it. A change that may hold a secret is never stored. */
export async function storePatch(
  { workspace, store, route }: AnyContext,
  { start, base, head }: ChangeRange,
): Promise<Phrase> {
  const { git } = workspace.repository;
  if (await scanCommits(git, { head, known: [start, base] }, route.config)) {
    return 'No patch is offered, since it could expose a secret.';
  }
  const file = join(workspace.folder, 'change.patch');
  const diffFlags = [
    '--patch',
    '--binary',
    '--no-ext-diff',
    '--no-textconv',
    '--no-relative',
    '--ignore-submodules=none',
  ];
  await git.run(['diff-tree', '-r', ...diffFlags, `--output=${file}`, start, head]);
  const stored = await store.put('change.patch', file).catch(() => undefined);
  if (!stored) return phrase`The patch could not be stored; ${commandName('continue')} tries again.`;
  const location = store.locate(stored);
  const apply = `on a checkout of \`${start.slice(0, 7)}\``;
  return /^https?:/.test(location)
    ? `To take the change yourself, download and unzip ${location} and read it, then run \`git apply --index change.patch\` ${apply}.`
    : `To take the change yourself, read \`${location}\`, and give it to \`git apply --index\` ${apply}.`;
}

/** Stops if the commits break the policy. The remedy offers the patch, followed by `otherwise`. */
export async function enforceCommitPolicy(
  context: AnyContext,
  range: ChangeRange,
  options: { planned: string[]; otherwise: Phrase },
): Promise<void> {
  const violation = await findPolicyViolation(context, range, options.planned);
  if (!violation) return;
  throw new Stop(
    'checks',
    `${violation.cause} Nothing was pushed.`,
    phrase`${await storePatch(context, range)} ${options.otherwise}`,
  );
}
