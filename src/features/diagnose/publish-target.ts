// Where a diagnosed fix goes when the run is at a terminal: a pull request, or only a local branch (`--land`).

import type { AnyContext } from '../../context/context.js';
import { freeBranchName, isBlocked } from '../../core/branch-name.js';
import { hasLoop } from '../../core/diagnose/rules.js';
import type { PublishTarget } from '../../core/diagnose/schema.js';
import type { Work } from '../../core/ledger/ledger.js';
import type { Change } from '../../core/results/index.js';
import { Stop } from '../../core/stop.js';
import { PULL_REQUEST, phrase } from '../../core/wording.js';

/** Asks the user where the fix should go, before anything is pushed. Null if there is nothing to choose. */
export async function choosePublishTarget(
  { mode, forge, workspace }: AnyContext,
  work: Work,
  change: Change,
): Promise<PublishTarget | null> {
  if (mode.kind !== 'terminal' || !forge.capabilities.hostsPulls || !hasLoop(work)) return null;
  if (work.pull || work.head) return work.diagnosis?.landing ?? null;
  return mode.askWhereFixGoes(await workspace.repository.diff(change.base, change.head));
}

/** Creates the branch in the user's clone and ends the pass. If the name is taken, the commit id is added to it. */
export async function keepOnLocalBranch({ workspace }: AnyContext, { head }: Change, wanted: string): Promise<never> {
  const { git } = workspace.repository;
  const existing = await git.tryRun(['rev-parse', '--verify', '--quiet', `refs/heads/${wanted}`]);
  const names = (await git.run(['for-each-ref', '--format=%(refname:lstrip=2)', 'refs/heads'])).split('\n');
  const name = existing && existing !== head ? `${wanted}-${head.slice(0, 7)}` : wanted;
  const branch = isBlocked(name, names) ? freeBranchName(name, names) : name;
  if (!names.includes(branch)) await git.run(['branch', '--no-track', branch, head]);
  const remedy = phrase`To open a ${PULL_REQUEST} after all, run again with \`--land draft\` or \`--land ready\`.`;
  throw new Stop(
    'cancelled',
    `The fix is on the local branch \`${branch}\` in ${git.folder}, and nothing was pushed.`,
    remedy,
  );
}
