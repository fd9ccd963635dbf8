import type { Context } from '../../context/context.js';
import { freeBranchName, isBlocked } from '../../core/branch-name.js';
import { COMMIT_TYPES, fillPattern, slugOf } from '../../core/config/patterns.js';
import { hasLoop } from '../../core/diagnose/rules.js';
import { Stop } from '../../core/stop.js';
import { thenResume } from '../../core/wording.js';
import type { ClaimedIssueState } from '../../state/issue-state.js';

/** Finds an unused branch name. An existing branch is never reused: it may be someone else's, even with our name. */
async function findUnusedBranchName(
  { forge, route, workspace }: Context<'publish'>,
  { issue, ledger }: ClaimedIssueState,
): Promise<string> {
  const pattern = hasLoop(ledger.work) ? 'diagnosis' : 'branch';
  const type = COMMIT_TYPES[ledger.work.plan?.type ?? 'bug'];
  const filled = fillPattern(route.config.patterns[pattern], {
    number: issue.number,
    slug: slugOf(route.issue.title),
    type,
  });
  // A title such as "404 on the start page" must not tie the branch to issue 404.
  const wanted = (forge.syntax.issueOfBranch?.(filled) ?? issue.number) === issue.number ? filled : `${type}-${filled}`;
  if (!(await workspace.repository.isBranchName(wanted))) {
    throw new Stop(
      'usage',
      `git does not accept \`${wanted}\` as a branch name.`,
      thenResume(`Fix \`patterns.${pattern}\``, {}),
    );
  }
  const existing = await workspace.repository.listRemoteBranches();
  const usedBefore = ledger.earlier.flatMap(({ branch }) => branch ?? []);
  const wakingFolders = [route.config.patterns.branch, route.config.patterns.diagnosis].flatMap(
    (text) => /^([^{/]+)\//.exec(text)?.[1] ?? [],
  );
  return freeBranchName(wanted, [...existing, ...usedBefore], wakingFolders);
}

/** The work's branch. A name that was saved but never pushed is given up if another branch is in its way. */
export async function chooseBranch(context: Context<'publish'>, state: ClaimedIssueState): Promise<string> {
  const { branch, head, pull } = state.ledger.work;
  if (!branch) return findUnusedBranchName(context, state);
  const isStuck = !head && !pull && isBlocked(branch, await context.workspace.repository.listRemoteBranches());
  return isStuck ? findUnusedBranchName(context, state) : branch;
}
