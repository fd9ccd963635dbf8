import { conventionsSection, issueSection, joinParagraphs, section } from '../../agent/briefing.js';
import type { Task } from '../../agent/loop.js';
import { AS_MARKDOWN } from '../../agent/roles/output-rules.js';
import { diffTool } from '../../agent/tools/diff.js';
import { historyTool } from '../../agent/tools/history.js';
import { readingTools } from '../../agent/tools/reading.js';
import { type AskOrder, DraftAnswer } from '../../core/ask/schema.js';
import { cutMiddle } from '../../text/cut.js';
import { visibleText } from '../../text/issue.js';
import type { BaseHistory } from '../../workspace/git/base-history.js';
import type { Tree } from '../../workspace/tree/tree.js';
import type { AskBrief } from './brief.js';

const ANSWERER = `You answer a maintainer's question about their repository, as a colleague who has just read the code would. You can read
the code and its history, but you cannot run or change anything.

Read before you answer, and stop when you know. The budget is small, so make several calls at once where you can. For
why code is as it is, look in \`history\`. What the briefing says, a plan and a review included, may be wrong or out of
date: where the answer rests on it, see for yourself in the code.

Give the answer first, then only what supports it. Most questions need a paragraph or two, and no headings. State as fact
only what you have read. Say what you infer, and what you could not find out. If the question assumes something false, say so.

Cite the lines that show each point as \`path:line\` or \`path:first-last\`, in backticks, one place to a span, and
with the whole path from the root every time. Each is checked against your quotation of it, so cite only lines of the
checkout that you have seen. For code that is no longer there, name the commit and give no line.

${AS_MARKDOWN}
Write in the language of the question.`;

const HISTORY =
  'Reads the git history of the checkout, to learn why code is as it is or when it changed. Here "the base" is the commit that is checked out.';

/** A question's budget is small, so each part of the briefing is kept to about this many characters. */
const MAX_PART = 16_000;

const part = (name: string, text: string | undefined, about?: string): string =>
  section(name, cutMiddle(text ?? '', MAX_PART), about);

function pullSections({ title, body, state, base, fork, author, patches }: NonNullable<AskBrief['pull']>): string {
  const about = `${state}, by ${author.login}${fork ? ' from a fork' : ''}, into ${base}`;
  const diff = patches.map(({ text }) => text).join('');
  return joinParagraphs(
    part('pull-request', `Title: ${visibleText(title)}\n\n${visibleText(body)}`, about),
    diff.length <= MAX_PART
      ? section('diff', diff)
      : part('changed-files', patches.map(({ path }) => path).join('\n'), 'read their changes with `diff`'),
  );
}

function instructionFor({ question }: AskOrder, { pull, issue }: AskBrief): string {
  return joinParagraphs(
    pull && 'The checkout is at the head of the change.',
    issue && !pull && 'The checkout is at the base branch, without any commits that are not pushed yet.',
    (pull || issue) &&
      'Your answer starts no work and changes no plan. If you are asked to do something, say what it would take, and do not promise it.',
    question ? `Answer this question:\n${question}` : 'Answer this question: the one that the issue asks.',
  );
}

export function askTask(
  order: AskOrder,
  brief: AskBrief,
  { tree, history }: { tree: Tree; history: BaseHistory },
): Task<DraftAnswer> {
  const { issue, pull, guides, earlierAnswers = [] } = brief;
  return {
    role: 'planner',
    system: ANSWERER,
    tools: [...readingTools(tree), historyTool(history, HISTORY), ...(pull ? [diffTool(pull.patches)] : [])],
    result: DraftAnswer,
    briefing: joinParagraphs(
      issue && issueSection({ ...issue, body: cutMiddle(visibleText(issue.body), MAX_PART) }),
      part('plan', brief.plan, 'the newest; the status says whether it is approved'),
      part('decision', brief.decision),
      pull && pullSections(pull),
      part('status', brief.status, "fix-issue's own record of this work"),
      part('review', brief.review, 'the last one; its lines are those of the commit that it names'),
      part('review-threads', brief.reviewThreads),
      part('discussion', brief.discussion),
      part('earlier-answers', earlierAnswers.join('\n\n')),
      section('files', guides.layout),
      conventionsSection(guides),
    ),
    instruction: instructionFor(order, brief),
  };
}
