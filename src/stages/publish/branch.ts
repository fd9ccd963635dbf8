import type { Context } from '../../context/context.js';
import { COMMIT_TYPES, fillPattern, slugOf } from '../../core/config/patterns.js';
import { hasLoop } from '../../core/diagnose/rules.js';
import { Stop } from '../../core/stop.js';
import { thenResume } from '../../core/wording.js';
import type { ClaimedIssueState } from '../../state/issue-state.js';

const MAX_BRANCH_TRIES = 20;

/** Finds an unused branch name. An existing branch is never reused: it may be someone else's, even with our name. */
export async function findUnusedBranchName(
  { route, forge, workspace }: Context<'publish'>,
  { issue, ledger }: ClaimedIssueState,
): Promise<string> {
  const pattern = hasLoop(ledger.work) ? 'diagnosis' : 'branch';
  const type = COMMIT_TYPES[ledger.work.plan?.type ?? 'bug'];
  const wanted = fillPattern(route.config.patterns[pattern], {
    number: issue.number,
    slug: slugOf(route.issue.title),
    type,
  });
  if (!(await workspace.repository.isBranchName(wanted))) {
    throw new Stop(
      'usage',
      `git does not accept \`${wanted}\` as a branch name.`,
      thenResume(`Fix \`patterns.${pattern}\``, {}),
    );
  }
  for (let tries = 1; tries <= MAX_BRANCH_TRIES; tries++) {
    const name = tries === 1 ? wanted : `${wanted}-${tries}`;
    if (!ledger.earlier.some(({ branch }) => branch === name) && !(await forge.readBranchHead(name))) return name;
  }
  throw new Stop(
    'forge',
    `There are ${MAX_BRANCH_TRIES} branches named like \`${wanted}\` already.`,
    thenResume('Delete some', {}),
  );
}
