import type { Subject } from '../../../context/attempt.js';
import type { Submission } from '../../../core/results/index.js';

/** Oversights in a submission. They are handed back before any check runs, and cost no attempt. */

const MAX_NAMED = 30;

/** Warns of each uncommitted file once, by adding it to `known`. */
export async function precheckTree({ committer }: Subject, known: Set<string>): Promise<string | undefined> {
  if (await committer.isMerging()) return 'The merge is not concluded. Resolve the conflicts and commit those files.';
  const stray = (await committer.uncommitted()).filter((path) => !known.has(path));
  if (stray.length === 0) return undefined;
  for (const path of stray) known.add(path);
  const named = `${stray.slice(0, MAX_NAMED).join(', ')}${stray.length > MAX_NAMED ? ', …' : ''}`;
  return `Not committed: ${named}. Commit what belongs to the change, then submit again. The rest will be discarded.`;
}

export async function precheckCommits(
  { runner, start, base, order }: Subject,
  { findings = [] }: Submission,
): Promise<string | undefined> {
  if (findings.length > 0 && findings.every(({ outcome }) => outcome === 'disputed')) return undefined;
  // A run may have pushed the whole change and died before its pull request, which leaves nothing to add.
  const since = order.fix ? start : base;
  const unchanged = (await runner.tree.git.attempt(['diff-tree', '--quiet', since, 'HEAD'])) !== undefined;
  return unchanged ? 'Your commits change nothing. Commit the work, or give up and say why.' : undefined;
}

export function precheckSubmission({ exam, order }: Subject, submission: Submission): string | undefined {
  const { setup, addedChecks = [], findings = [] } = submission;
  if (setup && exam.setupIsConfigured) {
    return 'The set-up is configured by the repository and cannot be changed. Leave `setup` out.';
  }
  const clash = addedChecks.find(({ name }) => exam.checks.some((check) => check.name === name));
  if (clash) {
    return `The check \`${clash.name}\` was approved and cannot be altered. An added check needs a name of its own.`;
  }
  const unanswered = order.fix?.findings.filter(({ id }) => !findings.some((answer) => answer.id === id)) ?? [];
  if (unanswered.length === 0) return undefined;
  return `\`findings\` has no entry for ${unanswered.map(({ id }) => id).join(', ')}.`;
}
