/** The report of `fix-issue stats`. The terminal shows it with bars, and `--markdown` adds a chart. */

import { dollars } from '../core/ledger/spend.js';
import type { WorkResult } from '../core/stats/results.js';
import type { StopCause } from '../core/stats/summary.js';
import type { Figure, Stats, Week } from '../core/stats/totals.js';
import type { Thread } from '../core/thread.js';
import { cutEnd } from '../text/cut.js';
import { inline } from '../text/escape.js';
import { blocks, bullets, counted, table } from './markdown.js';
import { truncateList } from './size-limits.js';

export interface StatsView {
  /** Whose work it is, such as "octo/demo". */
  scope: string;
  /** In milliseconds. */
  since: number | undefined;
  pullRequest: string;
  /** As a reference that the forge links. */
  nameOf(thread: Thread): string;
  /** The width of a terminal. Without it the report is for a page, and has a Mermaid chart. */
  columns?: number | undefined;
}

const MAX_WEEKS = 26;
const MAX_BAR = 30;
const MIN_BAR = 5;
/** What the other columns of the weeks' table take. */
const WEEK_COLUMNS = 48;
const MAX_UNREADABLE_LENGTH = 20_000;

/** The causes that are no error code. A code is shown as it is, since the manual lists those. */
const CAUSES = new Map<string | null, string>([
  ...Object.entries({
    stopped: 'stopped by a person',
    'awaiting-approval': 'waits for approval',
    'needs-person': 'waits for a person',
    closed: 'closed',
    replaced: 'restarted',
  } satisfies Partial<Record<StopCause, string>>),
  [null, 'not known'],
]);

const money = (usd: number): string => inline(dollars(usd));

function duration(seconds: number): string {
  if (seconds < 90) return `${Math.round(seconds)} s`;
  if (seconds < 90 * 60) return `${Math.round(seconds / 60)} min`;
  return seconds < 48 * 3600 ? `${(seconds / 3600).toFixed(1)} h` : `${(seconds / 86_400).toFixed(1)} days`;
}

function dayAndTime(milliseconds: number): string {
  const [day = '', time = ''] = new Date(milliseconds).toISOString().slice(0, 16).split('T');
  return time === '00:00' ? day : `${day} ${time} UTC`;
}

function figuresTable(stats: Stats, { pullRequest }: StatsView): string {
  const row = (name: string, { value, known, of }: Figure, show: (value: number) => string = String): string[] => [
    name,
    value !== null ? show(value) : known < of ? 'not known' : '-',
    known < of ? `${known} of ${of}` : '',
  ];
  const rows = [
    ['Started', `${stats.started}`, ''],
    row('Ready', stats.ready),
    row('Merged', stats.merged),
    row('Merged unchanged', stats.mergedUnchanged),
    row('Later reverted', stats.reverted),
    row('Closed unmerged', stats.closed),
    row('Still open', stats.open),
    row('Cost', stats.cost, money),
    row(`Cost per merged ${pullRequest}`, stats.costPerMerged, money),
    row('Median time to plan', stats.secondsToPlan, duration),
    row('Median time to ready', stats.secondsToReady, duration),
  ];
  const width = rows.some(([, , known]) => known) ? 3 : 2;
  return table(
    ['Work', 'Total', 'Known for'].slice(0, width),
    rows.map((cells) => cells.slice(0, width)),
  );
}

function bar({ started, merged }: Week, most: number, width: number): string {
  const cells = (count: number): number => Math.ceil((count / most) * Math.min(width, most * 3));
  return started === 0 ? '' : '█'.repeat(cells(merged)).padEnd(cells(started), '░');
}

/** Only our own numbers and dates go into it. */
function chart(weeks: Week[], most: number): string {
  return [
    '```mermaid',
    'xychart-beta',
    '  title "Work by week: started (bars) and merged (line)"',
    `  x-axis [${weeks.map(({ week }) => `"${week.slice(5)}"`).join(', ')}]`,
    `  y-axis "Pieces of work" 0 --> ${most}`,
    `  bar [${weeks.map(({ started }) => started).join(', ')}]`,
    `  line [${weeks.map(({ merged }) => merged).join(', ')}]`,
    '```',
  ].join('\n');
}

function weeksSection({ weeks: all }: Stats, { columns }: StatsView): string | false {
  const weeks = all.slice(-MAX_WEEKS);
  const most = Math.max(1, ...weeks.map(({ started }) => started));
  const width = Math.min(MAX_BAR, (columns ?? Number.POSITIVE_INFINITY) - WEEK_COLUMNS);
  const hasBars = width >= MIN_BAR;
  const rows = weeks.map((week) => [
    ...[week.week, `${week.started}`, `${week.ready}`, `${week.merged}`, money(week.cost)],
    ...(hasBars ? [bar(week, most, width)] : []),
  ]);
  return (
    weeks.length > 0 &&
    blocks(
      `### By the week in which it started${all.length > weeks.length ? `, for the last ${MAX_WEEKS}` : ''}`,
      table(['Week of', 'Started', 'Ready', 'Merged', 'Cost', ...(hasBars ? [''] : [])], rows),
      hasBars && '█ merged, ░ not merged',
      columns === undefined && chart(weeks, most),
    )
  );
}

function findingsSection({ findings: { lenses, known, of } }: Stats): string {
  const rows = lenses.map(({ lens, fixed, dismissed, withdrawn }) => [
    lens === null ? 'not known' : inline(lens),
    ...[fixed, dismissed, withdrawn].map(String),
  ]);
  const none = known < of ? 'None is known to have been fixed or dismissed.' : 'None was fixed or dismissed.';
  return blocks(
    '### Findings',
    rows.length > 0 ? table(['Lens', 'Fixed', 'Dismissed', 'Withdrawn'], rows) : none,
    known < of && `These are complete for ${known} of ${of} pieces of work. The others may have had more.`,
  );
}

function stopsSection({ stops }: Stats, view: StatsView): string | false {
  const example = (result: WorkResult): string => {
    const title = result.title === null ? '(confidential)' : inline(cutEnd(result.title, 60));
    const message = result.stop?.message;
    return `${view.nameOf(result)} ${title}${message ? `: ${inline(cutEnd(message, 120))}` : ''}`;
  };
  const rows = stops.map(({ cause, count, latest }) => [
    CAUSES.get(cause) ?? inline(cause ?? ''),
    `${count}`,
    example(latest),
  ]);
  return stops.length > 0 && blocks('### Why work stopped', table(['Reason', 'Count', 'Latest'], rows));
}

function unreadableSection({ unreadable }: Stats, view: StatsView): string | false {
  const messages = [...new Set(unreadable.map(({ message }) => message))];
  const lines = messages.map((message) => {
    const names = unreadable.filter((one) => one.message === message).map((one) => view.nameOf(one));
    return `${truncateList(names, MAX_UNREADABLE_LENGTH / messages.length, 'more in `--json`').join(', ')}: ${inline(message)}`;
  });
  return (
    unreadable.length > 0 &&
    blocks(
      `### ${counted(unreadable.length, 'ledger')} could not be read`,
      'No figure includes that work.',
      bullets(lines),
    )
  );
}

function notes(stats: Stats, { pullRequest, since }: StatsView): string {
  const { othersPulls, assumedCost, unsettled, undated, historyProblem, searchProblem } = stats;
  const pieces = (count: number): string => counted(count, 'piece of work', 'pieces of work');
  return bullets([
    `The cost per merged ${pullRequest} includes the work that was not merged. No cost includes triage, questions or runners.`,
    othersPulls.count > 0 &&
      `${money(othersPulls.cost)} went on ${counted(othersPulls.count, pullRequest)} by other people. Only the total cost and the findings include that.`,
    assumedCost > 0 && `${money(assumedCost)} is the most that jobs which never reported could have spent.`,
    unsettled > 0 && `For ${pieces(unsettled)}, a running or interrupted job has yet to report its cost.`,
    undated > 0 &&
      `No week includes ${pieces(undated)} of unknown date${since === undefined ? '' : ', and the totals may not'}.`,
    historyProblem && inline(historyProblem),
    searchProblem && inline(searchProblem),
  ]);
}

export function statsReport(stats: Stats, view: StatsView): string {
  const since = view.since === undefined ? '' : ` since ${dayAndTime(view.since)}`;
  const heading = `## fix-issue in ${inline(view.scope)}${since}`;
  const unreadable = unreadableSection(stats, view);
  if (stats.work.length === 0) {
    const none = since ? 'No work started in that time.' : 'There is no work yet.';
    return blocks(heading, stats.searchProblem ? inline(stats.searchProblem) : !unreadable && none, unreadable);
  }
  return blocks(
    heading,
    figuresTable(stats, view),
    notes(stats, view),
    unreadable,
    weeksSection(stats, view),
    findingsSection(stats),
    stopsSection(stats, view),
  );
}
