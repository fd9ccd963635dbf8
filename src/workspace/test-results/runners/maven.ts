import type { Answer, LoadFailure, TestCase, TestCounts } from '../../../core/checks/test-results.js';
import { detachedCopy } from '../../../text/log/lines.js';
import { watchJvmReports, withJvmReport } from '../formats/jvm-reports.js';
import {
  addLine,
  FINISHED,
  hasArgument,
  type LineReader,
  limitToCounts,
  noSummary,
  notKnown,
  numberAfter,
  type RunnerContext,
  stopped,
  type TestRunner,
} from '../runner.js';

export const maven: TestRunner = {
  name: 'Maven',
  command: /^mvn[wd]? (?:.* )?(?:(?:\w+:)?(?:integration-)?test|package|verify|install|deploy)(?: |$)/,
  projectFile: /^pom\.xml$/,
  async requestReport(context) {
    const readReport = await watchJvmReports(context, '**/{surefire,failsafe}-reports/TEST-*.xml');
    return { read: async (consoleRuns) => withJvmReport(await readReport(), consoleRuns) };
  },
  readConsole,
};

const KEEP_GOING = '`--fail-at-end` continues with the modules that do not depend on it';

/** Says what a failed test goal may have kept from running, judging by the arguments and the POM files. */
async function caveatAfterFailure(
  context: RunnerContext,
  listsModules: boolean,
  goal: string,
): Promise<Answer | undefined> {
  const poms = await context.files.readMatching(context.root, '**/pom.xml');
  if (/skipAfterFailureCount/.test(poms) || hasArgument(context, /skipAfterFailureCount/)) {
    return notKnown('Maven skips tests after a failure; without `skipAfterFailureCount` it continues');
  }
  if (!listsModules && poms.includes('<module>')) {
    return notKnown('Maven does not say under `-q` whether it skipped modules after the failure');
  }
  const goesPastTests =
    context.ownSteps.length === 0 || hasArgument(context, /^(?:package|integration-test|verify|install|deploy)$/);
  const hasMoreGoals = goesPastTests
    ? /failsafe|<execution>/.test(poms)
    : poms.split('</plugin>').some((plugin) => /surefire-plugin[\s\S]*<execution>/.test(plugin));
  return hasMoreGoals && !goal.includes('failsafe')
    ? notKnown('Maven stopped at the failed tests, and later goals of the build did not run')
    : undefined;
}

/** Parses the console output. The whole build is one run. */
function readConsole(context: RunnerContext): LineReader {
  const tests: TestCase[] = [];
  const loadFailures: LoadFailure[] = [];
  let totals: TestCounts | null = null;
  /** The totals of the test classes since the last module's total. */
  let classes: TestCounts | null = null;
  let failure: { message?: string } | undefined;
  let caveat: Answer | undefined;
  let failedGoal: string | undefined;
  let listsModules = false;
  let lines: [number, number] | undefined;
  const sum = (a: TestCounts | null, b: TestCounts | null): TestCounts => ({
    passed: (a?.passed ?? 0) + (b?.passed ?? 0),
    failed: (a?.failed ?? 0) + (b?.failed ?? 0),
    skipped: (a?.skipped ?? 0) + (b?.skipped ?? 0),
  });
  return {
    line(rawLine, lineNumber) {
      const text = rawLine.replace(/^\[(?:INFO|WARNING|ERROR)\] ?/, '');
      const [, method, className] =
        /^(\S+?)(?:\(([\w.$]+)\))?(?: --)? +Time elapsed: .* <<< (?:FAILURE|ERROR)!$/.exec(text) ?? [];
      const [, goal = '', project = '', reason] =
        /^Failed to execute goal (\S+ )?.*?on project ([^:]+): (.*)/.exec(text) ?? [];
      if (/^ ?T E S T S$/.test(text)) lines ??= [lineNumber, lineNumber];
      else if (/^Tests run: \d+, Failures: \d+, Errors: \d+, Skipped: \d+/.test(text)) {
        const [failed, skipped] = [numberAfter('Failures|Errors', text), numberAfter('Skipped', text)];
        const counts = { passed: Math.max(0, numberAfter('Tests run', text) - failed - skipped), failed, skipped };
        if (text.includes('Time elapsed')) classes = sum(classes, counts);
        else [totals, classes] = [sum(totals, counts), null];
        if (lines) lines[1] = lineNumber;
      } else if (/^(?:No tests to run|Tests are skipped)\.$/.test(text) && rawLine !== text) totals = sum(totals, null);
      else if (method) {
        tests.push({ name: detachedCopy(className ? `${className}.${method}` : method), outcome: 'failed' });
        failure = tests.at(-1);
      } else if (/^Reactor Summary|^BUILD FAILURE$/.test(text)) listsModules = true;
      else if (listsModules && /\. SKIPPED$/.test(text))
        caveat = stopped(`Maven skipped modules after one failed; ${KEEP_GOING}`);
      else if (/forked VM terminated|There was a timeout|error in the forked process/.test(text)) {
        caveat ??= stopped("Maven's test process crashed or timed out");
      } else if (reason === undefined) {
        if (/^\s+at |^-> \[Help|^Results/.test(text)) failure = undefined;
        addLine(failure, text);
      } else if (/^No tests (?:were executed|matching)/.test(reason)) totals = sum(totals, null);
      else if (/surefire|failsafe/.test(goal)) failedGoal = detachedCopy(goal);
      else if (/compile/i.test(goal + reason)) {
        loadFailures.push({ name: detachedCopy(project), message: detachedCopy(reason) });
        failure = loadFailures.at(-1);
        caveat ??= stopped(`Maven could not compile ${project}`);
      } else caveat ??= notKnown(`Maven failed in ${project}, outside its tests`);
    },
    async end() {
      if (!totals && !classes && loadFailures.length === 0 && !failedGoal) return [];
      const counts = sum(totals, classes);
      if (classes) caveat ??= noSummary('Maven');
      if (failedGoal && counts.failed === 0) caveat ??= notKnown("Maven's test goal failed, though no test did");
      if (failedGoal) caveat ??= await caveatAfterFailure(context, listsModules, failedGoal);
      return [{ tests: limitToCounts(tests, counts), counts, loadFailures, finished: caveat ?? FINISHED, lines }];
    },
  };
}
