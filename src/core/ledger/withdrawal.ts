import { newDiagnosis } from '../diagnose/schema.js';
import { giveCommand, phrase, type Wording } from '../wording.js';
import type { Ledger, Work } from './ledger.js';
import { withoutPlan } from './work.js';

// When a model suspects a vulnerability in a public repository, what the earlier steps published is deleted.

const MAX_RUNS = 100;

const WITHDRAWN_MESSAGE =
  'This may be a security vulnerability, and the repository is public, so what the earlier steps had published is being deleted.';

function alreadyPushedMessage({ pullRequest, forge, startsByItself }: Wording): string {
  const facts = `This may be a security vulnerability, and the repository is public. The commits and the ${pullRequest} are public already`;
  return startsByItself
    ? `${facts}, and only ${forge} Support can remove those. The artifacts and logs are being deleted.`
    : `${facts}, and fix-issue cannot remove those.`;
}

export const HANDLE_IN_PRIVATE = phrase`Handle it in private, as the repository's security policy (SECURITY.md) says. If it is not a vulnerability, ${giveCommand('continue', { cleared: true })}.`;

const isWorkflowRun = (run: string | undefined): run is string => /^\d+$/.test(run ?? '');

/** Records a run that works on the issue. The list starts again after work that ended in a pull request. */
export function withRunRecorded(ledger: Ledger, run: string, newestComment: number): Ledger {
  const afterPull = ledger.earlier.findLast(({ pull }) => pull !== null)?.pull ?? null;
  const known = ledger.published?.afterPull === afterPull ? ledger.published : undefined;
  const runs = [...new Set([...(known?.runs ?? []), run])].filter(isWorkflowRun).slice(-MAX_RUNS);
  const afterComment = known?.afterComment ?? (afterPull === null ? 0 : newestComment);
  return { ...ledger, published: { afterPull, afterComment, runs } };
}

/** The work's runs. An older ledger has no list of them, but still names the runs whose results it uses. */
function runsOf({ published, work }: Ledger): string[] {
  const found = work.diagnosis?.found;
  const named = [
    found?.outcome === 'loop' ? found.record.run : undefined,
    work.plan?.run,
    work.kept?.record.run,
    work.earlierCommits?.record.run,
  ];
  return [...new Set([...(published?.runs ?? []), ...named])].filter(isWorkflowRun);
}

/** The ledger without any details of the bug, and with a list of what to delete. Undefined if nothing was published. */
export function withWithdrawal(ledger: Ledger, wording: Wording): Ledger | undefined {
  const { work } = ledger;
  const { halt, diagnosis } = work;
  if (halt?.reason !== 'vulnerability') return undefined;
  const runs = [...new Set([...runsOf(ledger), ...(ledger.withdrawal?.runs ?? [])])];
  if (work.pull || work.head) {
    // On someone else's pull request, we published nothing before the review.
    if (!work.plan) return undefined;
    const withdrawal = { runs, keepsRuns: true, comments: false };
    return {
      ...ledger,
      withdrawal,
      work: { ...work, kept: null, pictures: undefined, halt: { ...halt, message: alreadyPushedMessage(wording) } },
    };
  }
  if (work.revision === 0 && !diagnosis?.found && !work.question && runs.length <= 1) return undefined;
  const emptied: Work = {
    ...withoutPlan({ ...work, kept: null, earlierCommits: undefined }),
    history: [],
    question: undefined,
    diagnosis: diagnosis && newDiagnosis({ attempt: diagnosis.attempt, guidance: diagnosis.guidance }),
    halt: { ...halt, message: WITHDRAWN_MESSAGE },
  };
  return { ...ledger, withdrawal: { runs, keepsRuns: false, comments: true }, work: emptied };
}
