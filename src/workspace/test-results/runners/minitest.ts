import type { LoadFailure, TestCase } from '../../../core/checks/test-results.js';
import { detachedCopy } from '../../../text/log/lines.js';
import { readRecorded } from '../formats/recorded.js';
import {
  addLine,
  FINISHED,
  type LineReader,
  limitToCounts,
  loadFailureRun,
  numberBefore,
  preferReports,
  type Run,
  stopped,
  type TestRunner,
} from '../runner.js';
import { installRubyListener, RUBY_PROJECT } from './ruby-listener.js';

export const minitest: TestRunner = {
  name: 'Minitest',
  command: /^(?:minitest|rails test\S*|ruby (?:.* )?\S*(?:test|spec)\S*\.rb)(?: |$)/,
  projectFile: RUBY_PROJECT,
  requestReport: async (context) => ({
    variables: await installRubyListener(context),
    async read(consoleRuns) {
      const caveat = consoleRuns.find(({ finished }) => finished.is === 'no')?.finished;
      const runs = preferReports(await readRecorded(context, 'minitest', 'Minitest', ''), consoleRuns, context);
      return runs.map((run) => ({ ...run, finished: caveat ?? run.finished }));
    },
  }),
  readConsole,
};

function readConsole(): LineReader {
  const runs: Run[] = [];
  let tests: TestCase[] = [];
  let failure: TestCase | undefined;
  let unloaded: LoadFailure | undefined;
  let start: number | undefined;
  let finished = FINISHED;
  let previous = '';
  let hasTime = false;
  return {
    line(text, lineNumber) {
      const name = /^ *(?:\d+\) )?(?:Failure|Error):$/.test(previous) && /^(\S.*#.+?)(?: \[.*\])?:$/.exec(text)?.[1];
      const error =
        /^\S+:\d+:in .*?': (.* \((?:LoadError|SyntaxError)\))$/.exec(text)?.[1] ??
        /^\S+_test\.rb:\d+:in .(?:<top \(required\)|<main|<class:\w+)>': (.*)/.exec(text)?.[1];
      previous = text;
      if (text.startsWith('Run options: ')) start ??= lineNumber;
      else if (text.startsWith('Finished in ')) hasTime = true;
      else if (text.endsWith('Interrupted. Exiting...')) {
        finished = stopped('Minitest was interrupted; without `--fail-fast` it continues');
      } else if (name) {
        failure = { name: detachedCopy(name.replace(/#test_\d{4}_/, '#')), outcome: 'failed' };
        tests.push(failure);
      } else if (/^\d+ (?:runs|tests), \d+ assertions, \d+ failures, \d+ errors, \d+ skips$/.test(text)) {
        const [failed, skipped] = [numberBefore('failures|errors', text), numberBefore('skips', text)];
        const counts = { passed: Math.max(0, numberBefore('runs|tests', text) - failed - skipped), failed, skipped };
        runs.push({
          tests: limitToCounts(tests, counts),
          counts,
          loadFailures: [],
          finished,
          lines: [start ?? lineNumber, lineNumber],
          lacksHeading: !hasTime,
        });
        hasTime = false;
        [tests, failure, start, finished] = [[], undefined, undefined, FINISHED];
      } else if (error && start === undefined) unloaded = { name: 'the test files', message: detachedCopy(error) };
      else if (text === '') failure = undefined;
      else addLine(failure, text);
    },
    end: () => (unloaded ? [...runs, loadFailureRun('Ruby', [unloaded])] : runs),
  };
}
