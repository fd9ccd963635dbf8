import { judgeCiTask } from '../../agent/roles/judge.js';
import { describeCiFailure, digestCiFailure } from '../../context/ci-logs.js';
import { type AnyContext, openStageAgent } from '../../context/context.js';
import { readNotes } from '../../context/notes.js';
import { explainMessageCheck } from '../../core/ci/message-checks.js';
import type { CiFailure } from '../../core/ci/record.js';
import { type CiCheck, MAX_CI_FAILURES, summariseCiFailure } from '../../core/ci/verdict.js';
import type { Pull } from '../../forge/pulls.js';
import { cutEnd } from '../../text/cut.js';

const MAX_JUDGED = 30;

/** Says of each failed check whether the change caused it. No edit can fix a title, so no model is asked about one. */
export async function judgeCi(
  context: AnyContext,
  pull: Pull,
  failed: CiCheck[],
  allowance: number,
): Promise<CiFailure[]> {
  const aboutMessages: CiFailure[] = [];
  const others: CiCheck[] = [];
  for (const check of failed) {
    const failure = { ...summariseCiFailure(check), summary: cutEnd(check.summary, 500) };
    // Only a check that does not test the change is worth a download of its log here.
    const digest = check.purpose === 'chore' ? await digestCiFailure(context, failure) : check.summary;
    const explanation = explainMessageCheck(check.name, digest);
    if (explanation) aboutMessages.push({ ...failure, caused: false, explanation });
    else others.push(check);
  }
  const judged = others.length > 0 ? await askJudge(context, pull, others, allowance) : [];
  return [...judged, ...aboutMessages].slice(0, Math.max(judged.length, MAX_CI_FAILURES));
}

/**
 * Asks the judge whether this change caused each failed check. It sees the log's digest, and the result on the base.
 */
async function askJudge(context: AnyContext, pull: Pull, failed: CiCheck[], allowance: number): Promise<CiFailure[]> {
  const { forge, workspace } = context;
  const agent = await openStageAgent(context, { allowance, deadline: 'review' });
  const { mergeBase } = await forge.compare(pull.base, pull.head);
  const baseHead = (await forge.readBranchHead(pull.base)) ?? mergeBase;
  const onBase = await forge.ci?.read({ head: baseHead, branch: pull.base, base: pull.base });

  const judged = failed.slice(0, MAX_JUDGED);
  const descriptions: string[] = [];
  for (const check of judged) {
    const sameOnBase = onBase?.checks.find(({ name }) => name === check.name);
    const baseResult =
      sameOnBase?.state === 'failed'
        ? await describeCiFailure(context, summariseCiFailure(sameOnBase))
        : (sameOnBase?.state ?? 'it has not run');
    descriptions.push(`${await describeCiFailure(context, summariseCiFailure(check))}\n\nOn the base: ${baseResult}`);
  }
  const repository = await workspace.requireClone();
  await repository.fetchCommit(mergeBase);
  // What fails may be any test, so the notes on files that did not change matter too.
  const notes = await readNotes(context, baseHead, { paths: [], mayChangeOthers: true, branch: pull.base });
  const resources = { logs: workspace.logs, history: workspace.historyOf(mergeBase), notes };
  const { checks } = await workspace.withTree(pull.head, async (tree) =>
    agent.run(judgeCiTask(descriptions, await repository.diff(mergeBase, pull.head), { tree, ...resources })),
  );
  const rulings = judged.map((check, index) => {
    const { caused = false, explanation = '' } = checks[index] ?? {};
    return { ...summariseCiFailure(check), summary: cutEnd(check.summary, 500), caused, explanation };
  });
  const kept = rulings.sort((a, b) => Number(b.caused) - Number(a.caused)).slice(0, MAX_CI_FAILURES);
  if (failed.length === judged.length) return kept;
  const unjudged = { name: `${failed.length - judged.length} more checks`, run: null, summary: '' };
  return [...kept, { ...unjudged, caused: false, explanation: 'Too many failed for these to be judged.' }];
}
