// A backtest's list of cases and its report, as Markdown.
import { dollars } from '../../core/ledger/spend.js';
import { blocks, bullets, counted, table } from '../../render/markdown.js';
import { cutEnd } from '../../text/cut.js';
import { codeBlock, codeSpan, inline } from '../../text/escape.js';
import type { Case, SkippedCommit } from './record.js';
import { type Comparison, mayBeChance, type Score, type Totals } from './score.js';

export interface BacktestFacts {
  rows: (Case & { scores: Score[] })[];
  passedOver: SkippedCommit[];
  shortfall: string;
  configurations: (Totals & { name: string })[];
  comparison: Comparison | null;
  /** What the folder's other attempts have cost. */
  otherCost: number;
}

const TITLE_LENGTH = 60;

export const titleCell = (title: string): string => inline(cutEnd(title, TITLE_LENGTH));
const formatMinutes = (minutes: number): string => minutes.toFixed(1);

function sourceLabel({ statement }: Case): string {
  return { issue: `issue ${statement.issue}`, symptom: 'symptom', 'swe-bench': 'instance' }[statement.source];
}

export function resultLabel({ status, ready, resolved, wronglyReady }: Score): string {
  if (status !== 'finished') return status === 'not-run' ? 'not run' : 'unfinished';
  if (resolved === null) return ready ? 'ready' : 'not ready';
  if (resolved) return ready ? 'resolved' : 'resolved, not called ready';
  return wronglyReady ? 'wrongly called ready' : 'not resolved';
}

function searchNotes({ rows, passedOver, shortfall }: BacktestFacts): string {
  const [example] = passedOver.filter(({ detail }) => detail);
  return blocks(
    shortfall,
    rows.length === 0 && example && `What ${codeSpan(example.id)} printed:\n\n${codeBlock(example.detail)}`,
    rows.length === 0 &&
      passedOver.length > 0 &&
      'Name the commands with `--setup` and `--test`. After fixing the problem on this machine, add `--recheck`.',
  );
}

export function caseList(facts: BacktestFacts): string {
  const { rows, passedOver } = facts;
  const isHistory = rows.every(({ past }) => past);
  const cells = (row: Case): string[] =>
    row.past
      ? [row.id, row.past.date, sourceLabel(row), titleCell(row.title)]
      : [inline(row.id), inline(row.repository ?? ''), titleCell(row.title)];
  const skippedRows = passedOver.map(({ id, title, why }) => [id, titleCell(title), inline(why)]);
  return blocks(
    `## ${rows.length === 0 ? 'No case was found' : counted(rows.length, isHistory ? 'case' : 'instance')}`,
    rows.length > 0 && isHistory && "Each one's tests failed twice on its parent, and passed twice with its fix.",
    rows.length > 0 &&
      table(
        isHistory ? ['Case', 'Date', 'Source', 'The real fix'] : ['Instance', 'Repository', 'Issue'],
        rows.map(cells),
      ),
    skippedRows.length > 0 && blocks('## Skipped', table(['Commit', 'Title', 'Why'], skippedRows)),
    searchNotes(facts),
  );
}

function resultsTable({ rows }: BacktestFacts, index: number): string {
  const scored = rows.flatMap((row) => (row.scores[index] ? { row, score: row.scores[index] } : []));
  const cells = scored.map(({ row, score }) => {
    const spent = score.status === 'not-run' ? ['', ''] : [dollars(score.cost), formatMinutes(score.minutes)];
    const result = score.wronglyReady ? `**${resultLabel(score)}**` : resultLabel(score);
    return [inline(row.id), sourceLabel(row), result, ...spent, titleCell(row.title)];
  });
  return blocks(
    table(['Case', 'Source', 'Result', 'Cost', 'Minutes', 'Title'], cells),
    bullets(scored.map(({ row, score }) => score.why && `${codeSpan(row.id)}: ${inline(score.why)}`)),
  );
}

function totalsTable({ configurations }: BacktestFacts): string {
  const measures: [string, (totals: Totals) => string | undefined][] = [
    ['Resolved', ({ resolved, tried }) => (resolved === null ? undefined : `${resolved} of ${tried}`)],
    ['Called ready', ({ ready, tried }) => `${ready} of ${tried}`],
    [
      'Wrongly called ready',
      ({ wronglyReady, ready }) => (wronglyReady === null ? undefined : `${wronglyReady} of ${ready}`),
    ],
    ['Unfinished', ({ unfinished }) => (unfinished > 0 ? `${unfinished}` : undefined)],
    ['Cost per case', ({ costPerCase }) => (costPerCase === null ? undefined : dollars(costPerCase))],
    ['Minutes per case', ({ minutesPerCase }) => (minutesPerCase === null ? undefined : formatMinutes(minutesPerCase))],
    ['Total cost', ({ cost }) => dollars(cost)],
  ];
  const rows = measures.flatMap(([name, read]) => {
    const cells = configurations.map(read);
    return cells.some(Boolean) ? [[name, ...cells.map((cell) => cell ?? '0')]] : [];
  });
  return table(['', ...configurations.map(({ name }) => inline(name))], rows);
}

function comparisonText({ comparison, configurations }: BacktestFacts): string | undefined {
  if (!comparison || comparison.cases === 0) return undefined;
  const exclusiveIds = [comparison.onlyFirst, comparison.onlySecond];
  const exclusiveLines = exclusiveIds.map(
    (ids, index) =>
      ids.length > 0 && `Only ${codeSpan(configurations[index]?.name ?? '')} resolved ${ids.map(codeSpan).join(', ')}.`,
  );
  return [
    `Both have finished ${counted(comparison.cases, 'case')}.`,
    ...(exclusiveLines.some(Boolean)
      ? exclusiveLines.filter(Boolean)
      : ['Neither resolved one that the other did not.']),
    ...(mayBeChance(comparison) ? ['A difference this small may be chance.'] : []),
  ].join(' ');
}

export function backtestReport(facts: BacktestFacts): string {
  if (facts.rows.length === 0) return caseList(facts);
  const { configurations, passedOver, otherCost } = facts;
  const sections = configurations.map(({ name }, index) =>
    blocks(configurations.length > 1 ? `## With ${inline(name)}` : '## Cases', resultsTable(facts, index)),
  );
  return blocks(
    ...sections,
    '## Totals',
    totalsTable(facts),
    comparisonText(facts),
    otherCost > 0 &&
      `Earlier attempts, on other cases or with other settings, cost ${dollars(otherCost)}. The budget counts them too.`,
    passedOver.length > 0 && `Skipped: ${counted(passedOver.length, 'commit')}. \`--list\` says why.`,
    searchNotes(facts),
  );
}
