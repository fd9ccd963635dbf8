import { Stop } from '../core/stop.js';
import type { FoundIssue } from '../forge/tracker.js';
import { type Candidates, onlyMatch } from '../stages/route/from-text/find.js';
import { inline } from '../text/escape.js';
import type { Terminal } from './terminal.js';

/** Where words go: to the issue of that number, into a new one, or nowhere but a local branch. */
export type Filing = number | 'new' | 'local';

interface Occasion {
  repository: string;
  candidates: Candidates;
  /** A flag has said yes already. */
  agreed: boolean;
  signal: AbortSignal;
}

const listed = (issues: FoundIssue[]): string =>
  issues.map(({ number, title, author }) => `- #${number} ${inline(title)} (by ${inline(author.login)})`).join('\n');

function offer({ repository, candidates: { same, near } }: Occasion): { text: string; question: string; yes?: Filing } {
  const [only] = same;
  const others = near.length > 0 ? `\n\nSimilar:\n\n${listed(near)}` : '';
  if (!only) {
    const question = `File it as a new issue in ${repository}? "y", "n", an issue's number, or "local" for a local branch. > `;
    return { text: `No open issue matches.${others}`, question, yes: 'new' };
  }
  const text = `Open in ${repository}:\n\n${listed(same)}${others}`;
  const rest = '"new" to file one, or "local" for a local branch. > ';
  if (same.length > 1) return { text, question: `Which? A number, ${rest}` };
  return { text, question: `Work on #${only.number}? "y", "n", another number, ${rest}`, yes: only.number };
}

/** Nothing is written to GitHub without a yes. */
export async function chooseFiling(terminal: Pick<Terminal, 'ask' | 'show'>, occasion: Occasion): Promise<Filing> {
  const { candidates, agreed, signal } = occasion;
  if (agreed || candidates.filed) return onlyMatch(candidates)?.number ?? 'new';
  const { text, question, yes } = offer(occasion);
  terminal.show(text);
  for (;;) {
    const answer = (await terminal.ask(question, signal))?.toLowerCase();
    if (answer === undefined || /^no?$/.test(answer))
      throw new Stop(
        'usage',
        'Nothing was written to GitHub.',
        'Add `--github` to work there, or `--local` for a local branch.',
      );
    if (answer === 'new' || answer === 'local') return answer;
    if (/^#?[1-9]\d{0,8}$/.test(answer)) return Number(answer.replace('#', ''));
    if (yes && /^y(?:es)?$/.test(answer)) return yes;
  }
}
