import { Stop } from '../../core/stop.js';
import type { FoundIssue } from '../../forge/tracker.js';
import { type MatchingIssues, onlyMatch } from '../../stages/route/from-description/find-issue.js';
import { inline } from '../../text/escape.js';
import type { Site } from '../project/site.js';
import type { Terminal } from '../terminal/index.js';

/** Where a description goes: to the issue with that number, to a new issue, or to a local branch. */
export type IssueChoice = number | 'new' | 'local';

interface ChoiceOptions {
  repository: string;
  site: Site;
  candidates: MatchingIssues;
  /** True if a flag has already given consent, so that nothing is asked. */
  agreed: boolean;
  signal: AbortSignal;
}

const issueList = (issues: FoundIssue[]): string =>
  issues.map(({ number, title, author }) => `- #${number} ${inline(title)} (by ${inline(author.login)})`).join('\n');

/** What to show and ask. `yes` is what the answer "y" chooses. */
function promptFor({ repository, candidates: { same, near } }: ChoiceOptions): {
  text: string;
  question: string;
  yes?: IssueChoice;
} {
  const [only] = same;
  const others = near.length > 0 ? `\n\nSimilar:\n\n${issueList(near)}` : '';
  if (!only) {
    const question = `File it as a new issue in ${repository}? "y", "n", an issue's number, or "local" for a local branch. > `;
    return { text: `No open issue matches.${others}`, question, yes: 'new' };
  }
  const text = `Open in ${repository}:\n\n${issueList(same)}${others}`;
  const otherAnswers = '"new" to file one, or "local" for a local branch. > ';
  if (same.length > 1) return { text, question: `Which? A number, ${otherAnswers}` };
  return { text, question: `Work on #${only.number}? "y", "n", another number, ${otherAnswers}`, yes: only.number };
}

/** Shows the matching issues and asks which one to use. Nothing is written to the forge without the user's consent. */
export async function chooseIssue(
  terminal: Pick<Terminal, 'ask' | 'show'>,
  options: ChoiceOptions,
): Promise<IssueChoice> {
  const { candidates, site, agreed, signal } = options;
  if (agreed || candidates.filed) return onlyMatch(candidates)?.number ?? 'new';
  const { text, question, yes } = promptFor(options);
  terminal.show(text);
  for (;;) {
    const answer = (await terminal.ask(question, signal))?.toLowerCase();
    if (answer === undefined || /^no?$/.test(answer))
      throw new Stop(
        'usage',
        `Nothing was written to ${site.wording.forge}.`,
        `Add \`--${site.kind}\` to work there, or \`--local\` for a local branch.`,
      );
    if (answer === 'new' || answer === 'local') return answer;
    if (/^#?[1-9]\d{0,8}$/.test(answer)) return Number(answer.replace('#', ''));
    if (yes && /^y(?:es)?$/.test(answer)) return yes;
  }
}
