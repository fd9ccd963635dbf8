// Finds simple oversights in a submission. They are returned to the implementer before any check runs, and cost no
// attempt.

import type { ImplementSession } from '../../../context/implement-session.js';
import type { Submission } from '../../../core/results/index.js';
import { DIFF_TREE } from '../../../workspace/git/repository.js';

const MAX_LISTED = 30;

/** Catches an unfinished merge and uncommitted files. Adds each file to `known`, so that it is reported only once. */
export async function precheckTree({ committer }: ImplementSession, known: Set<string>): Promise<string | undefined> {
  if (await committer.isMerging()) return 'The merge is not concluded. Resolve the conflicts and commit those files.';
  const uncommitted = (await committer.listUncommitted()).filter((path) => !known.has(path));
  if (uncommitted.length === 0) return undefined;
  for (const path of uncommitted) known.add(path);
  const list = `${uncommitted.slice(0, MAX_LISTED).join(', ')}${uncommitted.length > MAX_LISTED ? ', …' : ''}`;
  return `Not committed: ${list}. Commit what belongs to the change, then submit again. The rest will be discarded.`;
}

/** Catches commits that change nothing. That is allowed when every finding is disputed. */
export async function precheckCommits(
  { runner, start, base, order }: ImplementSession,
  { findings = [] }: Submission,
): Promise<string | undefined> {
  if (findings.length > 0 && findings.every(({ outcome }) => outcome === 'disputed')) return undefined;
  // A run may have pushed the whole change and died before opening the pull request, which leaves nothing to add.
  const since = order.fix ? start : base;
  const unchanged = (await runner.tree.git.tryRun([...DIFF_TREE, '--quiet', since, 'HEAD'])) !== undefined;
  return unchanged ? 'Your commits change nothing. Commit the work, or give up and say why.' : undefined;
}

/** Catches a change to the approved setup or checks, and findings that were not answered. */
export function precheckSubmission({ exam, order }: ImplementSession, submission: Submission): string | undefined {
  const { setup, addedChecks = [], findings = [] } = submission;
  if (setup && exam.setupIsConfigured) {
    return 'The setup is configured by the repository and cannot be changed. Leave `setup` out.';
  }
  const clash = addedChecks.find(({ name }) => exam.checks.some((check) => check.name === name));
  if (clash) {
    return `The check \`${clash.name}\` was approved and cannot be altered. An added check needs a name of its own.`;
  }
  const unanswered = order.fix?.findings.filter(({ id }) => !findings.some((answer) => answer.id === id)) ?? [];
  if (unanswered.length === 0) return undefined;
  return `\`findings\` has no entry for ${unanswered.map(({ id }) => id).join(', ')}.`;
}
