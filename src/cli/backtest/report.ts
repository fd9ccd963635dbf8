import { existsSync } from 'node:fs';
import type { StopRecord } from '../../core/stop.js';
import { blocks } from '../../render/markdown.js';
import { codeSpan } from '../../text/escape.js';
import { errorOf } from '../json-error.js';
import { predictionFiles } from './instances.js';
import { attemptName } from './names.js';
import { type BacktestFacts, backtestReport, caseList } from './render.js';
import type { Setting } from './request.js';
import { compare, scoreOf, totalsOf } from './score.js';
import type { Finds } from './search.js';

export function factsOf(
  { contenders, shelf, request }: Setting,
  { cases, passedOver, shortfall }: Finds,
): BacktestFacts {
  const tried = request.list ? [] : contenders;
  const graded = request.sweBench === undefined;
  const rows = cases.map((subject) => ({
    ...subject,
    scores: tried.map((contender) => scoreOf(subject, shelf.record.attempts[attemptName(subject, contender)])),
  }));
  const configurations = tried.map(({ name }, side) => ({
    name,
    ...totalsOf(
      rows.flatMap(({ scores }) => scores[side] ?? []),
      { graded },
    ),
  }));
  const comparison = graded && tried.length > 1 ? compare(rows) : null;
  const shown = cases.flatMap((subject) => tried.map((contender) => attemptName(subject, contender)));
  return { rows, passedOver, shortfall, configurations, comparison, otherCost: shelf.spent({ without: shown }) };
}

export function showReport({ terminal, request, shelf }: Setting, facts: BacktestFacts): void {
  const written = predictionFiles(request).filter((file) => existsSync(file));
  const whereToLook = facts.configurations.some(({ tried }) => tried > 0) && [
    `Each attempt's report, patch and transcripts are in ${codeSpan(`${shelf.folder}/attempts`)}.`,
    ...written.map((file) => `${codeSpan(file)} is for SWE-bench's harness, which says what is resolved.`),
  ];
  terminal.show(request.list ? caseList(facts) : blocks(backtestReport(facts), ...(whereToLook || [])));
}

export function printReport(
  { terminal, shelf, contenders }: Setting,
  facts: BacktestFacts,
  stop: StopRecord | undefined,
): void {
  const ifThere = (file: string): string | null => (existsSync(file) ? file : null);
  const cases = facts.rows.map((row) => ({
    id: row.id,
    title: row.title,
    base: row.base,
    fix: row.past?.trial.fix ?? null,
    date: row.past?.date ?? null,
    tests: row.past?.trial.tests ?? [],
    command: row.past?.trial.run ?? null,
    statement: row.statement,
    results: contenders.flatMap((contender, side) => {
      const [score, name] = [row.scores[side], attemptName(row, contender)];
      const files = { patch: ifThere(shelf.patchOf(name)), report: ifThere(shelf.reportOf(name)) };
      return score ? { configuration: contender.name, ...score, ...files } : [];
    }),
  }));
  const { passedOver, configurations, comparison, otherCost } = facts;
  const cost = configurations.reduce((sum, totals) => sum + totals.cost, 0);
  terminal.print({ cases, passedOver, configurations, comparison, cost, otherCost, error: errorOf(terminal, stop) });
}
