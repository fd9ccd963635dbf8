import { randomUUID } from 'node:crypto';
import { rm, rmdir } from 'node:fs/promises';
import { basename, dirname } from 'node:path';
import type { LoadFailure, TestCase } from '../../../core/checks/test-results.js';
import { detachedCopy } from '../../../text/log/lines.js';
import { trxRun } from '../formats/trx.js';
import { parseXml } from '../formats/xml.js';
import {
  addLine,
  hasArgument,
  type LineReader,
  limitToCounts,
  loadFailureRun,
  notKnown,
  numberAfter,
  preferReports,
  type ReportRequest,
  type Run,
  type RunnerContext,
  runOf,
  stopped,
  type TestRunner,
  unfinishedRun,
} from '../runner.js';

export const dotnet: TestRunner = {
  name: 'dotnet test',
  command: /^dotnet (?:vs)?test(?: |$)/,
  projectFile: /\.(?:slnx?|[cf]sproj|vbproj)$/,
  requestReport,
  readConsole,
};

/**
 * Asks for reports in the project's own results folder, since changing that folder would also move its coverage files.
 */
async function requestReport(context: RunnerContext): Promise<ReportRequest> {
  const { files, root } = context;
  const prefix = `results-${randomUUID()}`;
  const listWritten = await files.watch(root, '**/*.trx');
  return {
    // MSBuild uses an environment variable as a property, unless the project or the command line sets that property.
    variables: [`VSTestLogger="\${VSTestLogger:-trx%3BLogFilePrefix=${prefix}}"`],
    async read(consoleRuns) {
      const reports: Run[] = [];
      for (const path of await listWritten()) {
        reports.push(...[trxRun(await parseXml((await files.read(path)) ?? '')) ?? []].flat());
        if (basename(path).startsWith(prefix))
          await rm(path)
            .then(() => rmdir(dirname(path)))
            .catch(() => undefined);
      }
      const finishedRuns = consoleRuns.filter(({ finished }) => finished.is === 'yes');
      const others = consoleRuns.filter((run) => !finishedRuns.includes(run));
      const settings = await files.readMatching(root, '**/{xunit.runner.json,*.runsettings}');
      const failsFast =
        hasArgument(context, /stopOn(?:Fail|Error)=true/i) || /stopOn(?:Fail|Error)\W+true/i.test(settings);
      const caveat = notKnown('the .NET tests may have stopped at a failure; without `stopOnFail` they continue');
      return [...preferReports(reports, finishedRuns, context), ...others].map((run, index) => ({
        ...run,
        ...(failsFast && run.counts?.failed && { finished: caveat }),
        isContinuation: index > 0,
      }));
    },
  };
}

const OUTCOMES = { Passed: 'passed', Failed: 'failed', Skipped: 'skipped' } as const;

/** Parses the console output. Each test assembly is a run. */
function readConsole(): LineReader {
  const runs: Run[] = [];
  const errors = new Map<string, LoadFailure>();
  let tests: TestCase[] = [];
  let failure: TestCase | undefined;
  let started = 0;
  let isAborted = false;
  /** The totals so far of the long summary, which has one line per outcome. */
  let totals: string | undefined;
  const finish = (summary: string): void => {
    const [passed = 0, failed = 0, skipped = 0] = ['Passed', 'Failed', 'Skipped'].map((word) =>
      numberAfter(word, summary),
    );
    const counts = { passed, failed, skipped };
    runs.push({ ...runOf(limitToCounts(tests, counts)), counts, isContinuation: runs.length > 0 });
    [tests, failure, totals] = [[], undefined, undefined];
  };
  return {
    line(text) {
      if (totals !== undefined && /^ +(?:Passed|Failed|Skipped): \d+$/.test(text)) totals += `, ${text.trim()}`;
      else if (totals !== undefined) finish(totals);
      const [, word, name] = /^ {2}(Passed|Failed|Skipped) (\S.*?)(?: \[[^[]*\])?$/.exec(text) ?? [];
      const [, file, error] =
        /^ *(?:(\S.*?)(?:\([\d,]+\))? ?: )?(error (?:CS|FS|BC)\d{4,5}\b.*?)(?: \[[^[]*\])?$/.exec(text) ?? [];
      if (/^Test run for .*\.(?:dll|exe) ?\(/.test(text)) started++;
      else if (
        /^(?:Passed|Failed|Skipped)! +- Failed: +\d+, Passed: /.test(text) ||
        /^No test (?:matches|is available)/.test(text)
      )
        finish(text);
      else if (/^Total tests: \d+$/.test(text) && started > 0) totals = '';
      else if (/^Test Run Aborted|^The active test run was aborted/.test(text)) isAborted = true;
      else if (name) {
        tests.push({ name: detachedCopy(name), outcome: OUTCOMES[word as keyof typeof OUTCOMES] });
        failure = tests.at(-1);
      } else if (error) {
        const failed = errors.get(file ?? '') ?? { name: detachedCopy(file ?? 'the build'), message: '' };
        if (!failed.message.includes(error)) addLine(failed, error);
        errors.set(file ?? '', failed);
      } else if (/^ {2}Stack Trace:|^\S/.test(text)) failure = undefined;
      else if (text !== '  Error Message:') addLine(failure, text);
    },
    end() {
      if (totals !== undefined) finish(totals);
      if (isAborted) runs.push({ ...unfinishedRun('dotnet test'), finished: stopped('the .NET test run was aborted') });
      else if (runs.length < started) runs.push(unfinishedRun('dotnet test'));
      return errors.size > 0 ? [...runs, loadFailureRun('dotnet', [...errors.values()])] : runs;
    },
  };
}
