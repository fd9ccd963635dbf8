import type { Answer, LoadFailure, TestCase } from '../../../core/checks/test-results.js';
import { detachedCopy } from '../../../text/log/lines.js';
import { readRecorded } from '../formats/recorded.js';
import {
  addLine,
  FINISHED,
  hasArgument,
  type LineReader,
  loadFailureRun,
  notKnown,
  preferReports,
  type Run,
  type RunnerContext,
  runOf,
  type TestRunner,
} from '../runner.js';
import { installNodeListener } from './node-listener.js';

export const mocha: TestRunner = {
  name: 'Mocha',
  command: /^_?mocha(?: |$)/,
  projectFile: /^package\.json$/,
  requestReport: async (context) => ({
    variables: await installNodeListener(context),
    async read(consoleRuns) {
      const why = 'Mocha stopped before running every test; with `--no-bail` it continues';
      return preferReports(await readRecorded(context, 'mocha', 'Mocha', why), consoleRuns, context);
    },
  }),
  readConsole: async (context) => consoleReader(await finishedAfterOneFailure(context)),
};

/**
 * Whether a run with exactly one failure finished. That is also what bailing leaves, and Mocha does not say when it
 * bailed.
 */
async function finishedAfterOneFailure(context: RunnerContext): Promise<Answer> {
  const settings = await context.files.readJoined(context.folder, /^(?:\.mocharc\.|package\.json$)/);
  const mayBail =
    context.ownSteps.length === 0 || hasArgument(context, /^(?:-b|--bail|--config)/) || /\bbail\b/.test(settings);
  return mayBail ? notKnown('Mocha may have stopped at its first failure; with `--no-bail` it continues') : FINISHED;
}

function consoleReader(oneFailure: Answer): LineReader {
  const runs: Run[] = [];
  /** The run whose failures are being listed, and the titles read so far for the current failure. */
  let listing: Run | undefined;
  let titles: string[] | undefined;
  let failure: TestCase | LoadFailure | undefined;
  return {
    line(text, lineNumber) {
      const [, number, word] = /^ {0,2}(\d+) (passing \(\d+\w+\)|pending|failing)$/.exec(text) ?? [];
      const last = runs.at(-1);
      const loadError = /^ ?(?:\S )?Exception during run: (.*)/.exec(text)?.[1];
      if (word?.startsWith('passing')) {
        runs.push({
          ...runOf([]),
          counts: { passed: Number(number), failed: 0, skipped: 0 },
          lines: [lineNumber, lineNumber],
        });
        [listing, failure] = [undefined, undefined];
      } else if (word && last?.counts && last.lines?.[1] === lineNumber - 1) {
        last.counts[word === 'pending' ? 'skipped' : 'failed'] = Number(number);
        last.lines[1] = lineNumber;
        if (word === 'failing') [listing, last.finished] = [last, number === '1' ? oneFailure : FINISHED];
      } else if (/^Error: No test files found/.test(text)) runs.push(runOf([]));
      else if (loadError !== undefined) {
        failure = { name: 'the test files', message: detachedCopy(loadError) };
        runs.push(loadFailureRun('Mocha', [failure]));
      } else if (listing && (titles || text.startsWith(`  ${listing.tests.length + 1}) `))) {
        titles = [...(titles ?? []), detachedCopy(text.replace(/^ {2}\d+\) /, '').trim())];
        if (!text.endsWith(':') && titles.length < 50) return;
        const name = titles.join(' > ').slice(0, -1);
        const test: TestCase = { name, outcome: 'failed', inSetup: /"(?:before|after) (?:all|each)" hook/.test(name) };
        listing.tests.push(test);
        [titles, failure] = [undefined, test];
      } else if (/^ +at /.test(text)) failure = undefined;
      else addLine(failure, text);
    },
    end: () => runs,
  };
}
