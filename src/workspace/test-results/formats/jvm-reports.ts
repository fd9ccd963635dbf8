import type { TestCase } from '../../../core/checks/test-results.js';
import { FINISHED, notKnown, type Run, type RunnerContext, runOf } from '../runner.js';
import { junitCases } from './junit.js';
import { parseXml } from './xml.js';

/** The names under which JUnit reports a class that failed before any of its tests. */
const CLASS_FAILURE = /^(?:initializationError|classMethod|)$/;
const IN_SETUP = /\.(?:set[uU]p\w*|before\w*)\(|RunBefores\.invokeMethod|invokeBefore(?:Each|All)/;

/** Records the existing reports of Maven or Gradle. The returned function reads those written since, as one run. */
export async function watchJvmReports(
  { files, root }: RunnerContext,
  pattern: string,
): Promise<() => Promise<Run | undefined>> {
  const listWritten = await files.watch(root, pattern);
  return async () => {
    const tests: TestCase[] = [];
    let finished = FINISHED;
    const paths = await listWritten();
    for (const path of paths) {
      const cases = junitCases(await parseXml((await files.read(path)) ?? ''));
      if (!cases) finished = notKnown('a test report is cut short or too large');
      for (const { name, className, ownName, outcome, message = '' } of cases ?? []) {
        const isInBody = message.includes(`.${ownName.replace(/[([].*/, '')}(`);
        const inSetup = CLASS_FAILURE.test(ownName) || ownName === className || (IN_SETUP.test(message) && !isInBody);
        tests.push({ name, outcome, message: message.replace(/^\s+at .*\n?/gm, ''), inSetup });
      }
    }
    return paths.length > 0 ? runOf(tests, finished) : undefined;
  };
}

/**
 * Takes the tests from the reports. The console output adds what did not compile, and whether the build stopped early.
 */
export function withJvmReport(report: Run | undefined, [consoleRun]: Run[]): Run[] {
  if (!report || !consoleRun) return [report ?? consoleRun ?? []].flat();
  const hasAllFailures = (report.counts?.failed ?? 0) > 0 || !consoleRun.counts?.failed;
  const { tests, counts } = hasAllFailures ? report : consoleRun;
  return [
    {
      ...consoleRun,
      tests,
      counts,
      finished: consoleRun.finished.is === 'yes' ? report.finished : consoleRun.finished,
    },
  ];
}
