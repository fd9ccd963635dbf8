// The list of blamed commits and the reviewers' results, as Markdown.
import { dollars } from '../../../core/ledger/spend.js';
import { blocks, bullets, counted, table } from '../../../render/markdown.js';
import { codeCell, codeSpan, inline } from '../../../text/escape.js';
import { titleCell } from '../render.js';
import { ID_LENGTH } from '../search.js';
import type { PastFinding } from './record.js';
import { NEAR_LINES, type ReviewScore, type ReviewTotals } from './score.js';
import type { ReviewCase, ReviewSearch } from './search.js';

/** One configuration's results. `scores` is in the order of the cases. */
export interface ReviewResults extends ReviewTotals {
  name: string;
  scores: ReviewScore[];
}

const HOW_FOUND = `A bug counts as found if a confirmed finding quotes code within ${NEAR_LINES} lines of a line that its fix later changed. That finding may be about another fault, and a blamed commit may be innocent, so read them. The other findings may be right or wrong.`;

const shortId = (commit: string): string => commit.slice(0, ID_LENGTH);
const findingText = ({ file, line, weight, title }: PastFinding): string =>
  `${codeSpan(`${file}:${line}`)} (${weight}): ${inline(title)}`;

export function blamedList({ cases, passedOver, shortfall }: ReviewSearch): string {
  const cells = ({ id, title, blamed, lines }: ReviewCase): string[] => [
    `${id} ${titleCell(title)}`,
    `${shortId(blamed.commit)} ${titleCell(blamed.title)}`,
    blamed.date,
    `${codeCell(`${lines[0]?.file}:${lines[0]?.line}`)}${lines.length > 1 ? ` and ${lines.length - 1} more` : ''}`,
  ];
  const skipped = passedOver.map(({ id, title, why }) => [id, titleCell(title), inline(why)]);
  return blocks(
    `## ${cases.length === 0 ? 'No case was found' : counted(cases.length, 'case')}`,
    cases.length > 0 && table(['The fix', 'The commit that it blames', 'Date', 'Lines'], cases.map(cells)),
    skipped.length > 0 && blocks('## Skipped', table(['Commit', 'Title', 'Why'], skipped)),
    shortfall,
  );
}

function resultLabel({ status, found, why }: ReviewScore): string {
  if (status !== 'finished') return status === 'not-run' ? 'not run' : 'unfinished';
  return `${found ? 'found' : 'missed'}${why && ', in an incomplete review'}`;
}

function resultsText(cases: ReviewCase[], results: ReviewResults): string {
  const { reviewed, found, unfinished, otherFindings, cost } = results;
  const rows = cases.map((each, index) => ({ ...each, score: results.scores[index] as ReviewScore }));
  const notes = rows.flatMap(({ id, score }) =>
    [...score.findings.map(findingText), inline(score.why)].map((note) => note && `${codeSpan(id)}: ${note}`),
  );
  const others = otherFindings.map((finding) => `In ${shortId(finding.commit)}, ${findingText(finding)}`);
  return blocks(
    table(
      ['Case', 'Reviewed', 'Result', 'The later fix'],
      rows.map(({ id, blamed, score, title }) => [id, shortId(blamed.commit), resultLabel(score), titleCell(title)]),
    ),
    bullets(notes),
    others.length > 0 && blocks('Other findings:', bullets(others)),
    `**Found ${found} of ${counted(reviewed, 'bug')}**, with ${counted(others.length, 'other finding')}, for ${inline(dollars(cost))}.${unfinished > 0 ? ` Unfinished: ${unfinished}.` : ''}`,
  );
}

export function reviewReport(search: ReviewSearch, all: ReviewResults[], otherCost: number): string {
  const { cases, passedOver, shortfall } = search;
  if (cases.length === 0) return blamedList(search);
  return blocks(
    ...all.map((results) =>
      blocks(all.length > 1 ? `## With ${inline(results.name)}` : '## Cases', resultsText(cases, results)),
    ),
    HOW_FOUND,
    otherCost >= 0.005 &&
      `Earlier reviews, of other commits or with other settings, cost ${dollars(otherCost)}. The budget counts them too.`,
    passedOver.length > 0 && `Skipped: ${counted(passedOver.length, 'commit')}. \`--list\` says why.`,
    shortfall,
  );
}
