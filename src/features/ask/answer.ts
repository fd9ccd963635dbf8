// Holds the conversation for one question, and checks the answer's citations.

import { type AnyContext, openStageAgent } from '../../context/context.js';
import { placeKey, placesCitedIn, problemWith, withCitationsAsCode } from '../../core/ask/citations.js';
import type { Answer, AskOrder, DraftAnswer } from '../../core/ask/schema.js';
import { Stop } from '../../core/stop.js';
import type { IssueState } from '../../state/issue-state.js';
import { redact } from '../../text/redact.js';
import { type AskBrief, buildAskBrief } from './brief.js';
import { askTask } from './prompt.js';

/** How often wrong citations go back to the model. After that they are shown as not confirmed. */
const MAX_CORRECTIONS = 2;

async function checkDraft(
  { workspace, forge }: AnyContext,
  { commit, files }: AskBrief,
  draft: DraftAnswer,
): Promise<{ answer: Answer; problems: string[] }> {
  const known = new Set(files);
  const isFile = (path: string): boolean => known.has(path);
  const text = withCitationsAsCode(draft.answer, isFile);
  const answer: Answer = { text, commit, citations: [], cutShort: false };
  const problems: string[] = [];
  for (const place of placesCitedIn(text, isFile)) {
    const content = isFile(place.file) ? await workspace.repository.readFile(commit, place.file) : undefined;
    // The model saw the file with its secrets redacted.
    const problem = problemWith(place, content && redact(content), draft.quotes);
    if (problem) problems.push(`- ${placeKey(place)}: ${problem}`);
    answer.citations.push({
      ...place,
      checked: !problem,
      url: problem ? null : (forge.linesUrl?.(commit, place) ?? null),
    });
  }
  return { answer, problems };
}

export async function findAnswer(context: AnyContext, order: AskOrder, state: IssueState): Promise<Answer> {
  const { route, workspace } = context;
  const agent = await openStageAgent(context, { allowance: route.allowance, deadline: 'plan' });
  const brief = await buildAskBrief(context, order, state);
  let latest: Answer | undefined;
  let corrections = 0;
  let cutShort = false;

  async function objection(draft: DraftAnswer): Promise<string | undefined> {
    const { answer, problems } = await checkDraft(context, brief, draft);
    latest = answer;
    if (problems.length === 0 || ++corrections > MAX_CORRECTIONS) return undefined;
    return `These citations do not hold:\n${problems.join('\n')}\nCorrect each, or take out what rests on it, and submit again.`;
  }
  const onLastCall = (): void => {
    // A last call that only corrects citations leaves nothing unread.
    cutShort = latest === undefined;
    corrections = MAX_CORRECTIONS;
  };

  // In a scratch clone, so that a fork's files never lie in the job's checkout, where later steps run.
  await workspace
    .withScratchClone(brief.commit, { installed: false }, (scratch) =>
      scratch.withTree(brief.commit, (tree) => {
        const task = askTask(order, brief, { tree, history: workspace.historyOf(brief.commit) });
        return agent.run({ ...task, objection, onLastCall });
      }),
    )
    .catch((error) => {
      // An answer that was paid for is not lost for want of its corrections.
      const ranOut = error instanceof Stop && (error.reason === 'budget' || error.reason === 'deadline');
      if (!ranOut || !latest) throw error;
    });
  return { ...(latest as Answer), cutShort };
}
