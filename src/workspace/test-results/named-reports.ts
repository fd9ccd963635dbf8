// Reads the report files that a check names in its `report` setting.

import { relative } from 'node:path';
import type { Answer } from '../../core/checks/test-results.js';
import type { RunnerRuns } from './combine.js';
import { parseJestReport } from './formats/jest-json.js';
import { junitCases } from './formats/junit.js';
import { tapReader } from './formats/tap.js';
import { trxRun } from './formats/trx.js';
import { parseXml } from './formats/xml.js';
import type { ReportFiles } from './report-files.js';
import { notKnown, runOf } from './runner.js';
import { goReader } from './runners/go.js';

export interface NamedReports {
  found: RunnerRuns[];
  caveats: Answer[];
}

/** Records the existing reports that match. The returned function reads those that were written since. */
export async function watchReports(
  files: ReportFiles,
  folder: string,
  patterns: string[],
): Promise<() => Promise<NamedReports>> {
  const watched = await Promise.all(patterns.map((pattern) => files.watch(folder, pattern)));
  return async () => {
    const reports: NamedReports = { found: [], caveats: [] };
    const written = await Promise.all(watched.map((list) => list()));
    for (const [index, paths] of written.entries()) {
      if (paths.length === 0) reports.caveats.push(notKnown(`the command did not write the report ${patterns[index]}`));
    }
    for (const path of new Set(written.flat())) {
      const report = await parseReport((await files.read(path)) ?? '', folder);
      if (report?.runs.length) reports.found.push(report);
      else reports.caveats.push(notKnown(`${relative(folder, path)} is cut short, too large, or not a test report`));
    }
    return reports;
  };
}

async function parseReport(text: string, folder: string): Promise<RunnerRuns | undefined> {
  if (text.trimStart().startsWith('<')) {
    const root = await parseXml(text);
    const [cases, trx] = [junitCases(root), trxRun(root)];
    return cases ? { runner: 'JUnit XML', runs: [runOf(cases)] } : trx && { runner: 'TRX', runs: [trx] };
  }
  const jest = parseJestReport(text, folder);
  if (jest) return { runner: 'Jest JSON', runs: [jest] };
  const isGo = /^\{"(?:Time|Action|ImportPath)":/m.test(text);
  const reader = isGo ? goReader(false) : await tapReader();
  for (const [at, line] of text.split(/\r?\n/).entries()) reader.line(line, at);
  return { runner: isGo ? 'go test' : 'TAP', runs: await reader.end() };
}
