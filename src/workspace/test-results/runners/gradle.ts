import type { Answer, LoadFailure, TestCase, TestCounts } from '../../../core/checks/test-results.js';
import { detachedCopy } from '../../../text/log/lines.js';
import { watchJvmReports, withJvmReport } from '../formats/jvm-reports.js';
import {
  addLine,
  FINISHED,
  hasArgument,
  type LineReader,
  limitToCounts,
  notKnown,
  numberBefore,
  type RunnerContext,
  stopped,
  type TestRunner,
} from '../runner.js';

export const gradle: TestRunner = {
  name: 'Gradle',
  command: /^gradlew? (?:.* )?(?:\S*[tT]est\w*|\S*\b(?:check|build))(?: |$)/,
  projectFile: /^(?:build|settings)\.gradle(?:\.kts)?$/,
  async requestReport(context) {
    const readReport = await watchJvmReports(context, '**/test-results/**/TEST-*.xml');
    return { read: async (consoleRuns) => withJvmReport(await readReport(), consoleRuns) };
  },
  readConsole,
};

/**
 * Whether Gradle finished despite failed tests. It does not list the tasks that it skipped, so we read the arguments
 * and build files.
 */
async function finishedAfterFailure(context: RunnerContext): Promise<Answer> {
  const settings = await context.files.readMatching(context.root, '**/{*.gradle,*.gradle.kts,gradle.properties}');
  if (hasArgument(context, /^--fail-fast$/) || /\bfailFast\b(?!\W+false)/.test(settings)) {
    return stopped('Gradle stopped at the first failed test; without `--fail-fast` and `failFast` it continues');
  }
  if (hasArgument(context, /^--continue$/) || /^org\.gradle\.continue *= *true/m.test(settings)) return FINISHED;
  const tasks = context.ownSteps
    .flatMap(({ args }) =>
      args.filter(
        (arg, index) => !/^-|^clean/.test(arg) && !/^(?:--tests|--console|-[xp])$/.test(args[index - 1] ?? ''),
      ),
    )
    .join(' ');
  const isOneTask = /^(?::[\w-]+)*:test$/.test(tasks) || (tasks === 'test' && !/^\s*include\b/m.test(settings));
  return isOneTask && !/\b(?:dependsOn|finalizedBy)\b.*test\b/i.test(settings.replace(/.*jacoco.*/gi, ''))
    ? FINISHED
    : notKnown('Gradle stopped at the first task that failed; with `--continue` it continues');
}

/** Parses the console output. The whole build is one run, and totals are printed only for a task with failures. */
function readConsole(context: RunnerContext): LineReader {
  const tests: TestCase[] = [];
  const loadFailures: LoadFailure[] = [];
  const errors: { message?: string } = {};
  let counts: TestCounts | null = null;
  let foundNone = false;
  let failure: TestCase | undefined;
  let failedTasks = 0;
  let explained = 0;
  return {
    line(text) {
      const [, className, method] = /^([\w.$]+) > (.+) FAILED$/.exec(text) ?? [];
      const task = /^Execution failed for task '(.+?)'/.exec(text)?.[1];
      if (method) {
        failure = { name: detachedCopy(`${className}.${method}`), outcome: 'failed' };
        tests.push(failure);
      } else if (/^\d+ tests? completed, \d+ failed/.test(text)) {
        const [failed, skipped] = [numberBefore('failed', text), numberBefore('skipped', text)];
        counts ??= { passed: 0, failed: 0, skipped: 0 };
        counts.passed += numberBefore('tests?', text) - failed - skipped;
        counts.failed += failed;
        counts.skipped += skipped;
      } else if (task) {
        failedTasks++;
        if (/:compile\w+$/.test(task)) loadFailures.push({ name: detachedCopy(task), message: errors.message ?? text });
      } else if (/^> There were failing tests/.test(text)) explained++;
      else if (/^> No tests found for given includes|^> Task \S*:test NO-SOURCE$/.test(text)) foundNone = true;
      else if (/^\S+\.java:\d+: error: |^e: /.test(text)) addLine(errors, text);
      else if (text.startsWith('    ')) addLine(failure, text);
      else failure = undefined;
    },
    async end() {
      if (!counts && !foundNone && failedTasks === 0) return [];
      if (foundNone || loadFailures.length > 0) counts ??= { passed: 0, failed: 0, skipped: 0 };
      let finished = counts?.failed ? await finishedAfterFailure(context) : FINISHED;
      if (failedTasks > explained) finished = notKnown('a Gradle task failed for a reason other than its tests');
      return [{ tests: counts ? limitToCounts(tests, counts) : tests, counts, loadFailures, finished }];
    },
  };
}
