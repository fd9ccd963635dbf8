import type { LoadFailure } from '../../../core/checks/test-results.js';
import { detachedCopy } from '../../../text/log/lines.js';
import { readRecorded } from '../formats/recorded.js';
import {
  addLine,
  FINISHED,
  type LineReader,
  notKnown,
  numberBefore,
  preferReports,
  type Run,
  type TestRunner,
} from '../runner.js';
import { installRubyListener, RUBY_PROJECT } from './ruby-listener.js';

export const rspec: TestRunner = {
  name: 'RSpec',
  command: /^rspec(?: |$)/,
  projectFile: RUBY_PROJECT,
  requestReport: async (context) => ({
    variables: await installRubyListener(context),
    async read(consoleRuns) {
      const why =
        'RSpec stopped before running every example; it continues if every file loads, and with `--no-fail-fast`';
      return preferReports(await readRecorded(context, 'rspec', 'RSpec', why), consoleRuns, context);
    },
  }),
  readConsole,
};

function readConsole(): LineReader {
  const runs: Run[] = [];
  let loadFailures: LoadFailure[] = [];
  let failure: LoadFailure | undefined;
  let timedAt: number | undefined;
  return {
    line(text, lineNumber) {
      const file = /^An error occurred while loading (?:\.\/)?(.+)\.$/.exec(text)?.[1];
      const [, path, name] = /^rspec '?\.\/([^:[]+)\S* # (.+)/.exec(text) ?? [];
      if (text.startsWith('Finished in ')) timedAt = lineNumber;
      else if (file) {
        failure = { name: detachedCopy(file), message: '' };
        loadFailures.push(failure);
      } else if (/^\d+ examples?, \d+ failures?(?:,|$)/.test(text)) {
        const [failed, skipped] = [numberBefore('failures?', text), numberBefore('pending', text)];
        const counts = { passed: Math.max(0, numberBefore('examples?', text) - failed - skipped), failed, skipped };
        // RSpec does not say when it stopped at a failure, and any Ruby file can turn that on.
        const isWhole = failed === 0 && numberBefore('errors?', text) === 0;
        const finished = isWhole
          ? FINISHED
          : notKnown('RSpec may have stopped at a failure; with `--no-fail-fast` it continues');
        runs.push({
          tests: [],
          counts,
          loadFailures,
          finished,
          lines: [lineNumber, lineNumber],
          lacksHeading: timedAt !== lineNumber - 1,
        });
        [loadFailures, failure] = [[], undefined];
      } else if (name) runs.at(-1)?.tests.push({ name: detachedCopy(`${path} > ${name}`), outcome: 'failed' });
      else if (text.startsWith('# ')) failure = undefined;
      else addLine(failure, text);
    },
    end: () => runs,
  };
}
