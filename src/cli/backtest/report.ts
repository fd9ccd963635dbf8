// Collects a backtest's results, and shows them as text or JSON.
import { existsSync } from 'node:fs';
import type { StopRecord } from '../../core/stop.js';
import { blocks } from '../../render/markdown.js';
import { codeSpan } from '../../text/escape.js';
import { jsonError } from '../terminal/json-error.js';
import type { BacktestContext } from './context.js';
import { predictionFiles } from './instances.js';
import { attemptName } from './names.js';
import { type BacktestFacts, backtestReport, caseList } from './render.js';
import { compare, scoreOf, totalsOf } from './score.js';
import type { SearchResults } from './search.js';

export function collectFacts(
  { variants, store, request }: BacktestContext,
  { cases, passedOver, shortfall }: SearchResults,
): BacktestFacts {
  const tried = request.list ? [] : variants;
  const graded = request.sweBench === undefined;
  const rows = cases.map((testCase) => ({
    ...testCase,
    scores: tried.map((variant) => scoreOf(testCase, store.record.attempts[attemptName(testCase, variant)])),
  }));
  const configurations = tried.map(({ name }, index) => ({
    name,
    ...totalsOf(
      rows.flatMap(({ scores }) => scores[index] ?? []),
      { graded },
    ),
  }));
  const comparison = graded && tried.length > 1 ? compare(rows) : null;
  const shown = cases.flatMap((testCase) => tried.map((variant) => attemptName(testCase, variant)));
  return { rows, passedOver, shortfall, configurations, comparison, otherCost: store.spent({ without: shown }) };
}

export function showReport({ terminal, request, store }: BacktestContext, facts: BacktestFacts): void {
  const written = predictionFiles(request).filter((file) => existsSync(file));
  const whereToLook = facts.configurations.some(({ tried }) => tried > 0) && [
    `Each attempt's report, patch and transcripts are in ${codeSpan(`${store.folder}/attempts`)}.`,
    ...written.map((file) => `${codeSpan(file)} is for SWE-bench's harness, which says what is resolved.`),
  ];
  terminal.show(request.list ? caseList(facts) : blocks(backtestReport(facts), ...(whereToLook || [])));
}

export function printReport(
  { terminal, store, variants }: BacktestContext,
  facts: BacktestFacts,
  stop: StopRecord | undefined,
): void {
  const ifExists = (file: string): string | null => (existsSync(file) ? file : null);
  const cases = facts.rows.map((row) => ({
    id: row.id,
    title: row.title,
    base: row.base,
    fix: row.past?.trial.fix ?? null,
    date: row.past?.date ?? null,
    tests: row.past?.trial.tests ?? [],
    command: row.past?.trial.run ?? null,
    statement: row.statement,
    results: variants.flatMap((variant, index) => {
      const [score, name] = [row.scores[index], attemptName(row, variant)];
      const files = { patch: ifExists(store.patchFile(name)), report: ifExists(store.reportFile(name)) };
      return score ? { configuration: variant.name, ...score, ...files } : [];
    }),
  }));
  const { passedOver, configurations, comparison, otherCost } = facts;
  const cost = configurations.reduce((sum, totals) => sum + totals.cost, 0);
  terminal.print({ cases, passedOver, configurations, comparison, cost, otherCost, error: jsonError(terminal, stop) });
}
