import { digestLog } from '../log-digest.js';
import { collapseWhitespace } from '../whitespace.js';
import { classify } from './line-kinds.js';
import { detachedCopy, type LogSource, readLines } from './lines.js';

const MAX_LINE_LENGTH = 2000;
const MAX_PASSING_LINES = 200_000;
const MAX_LINES = 2000;
const SYMPTOM_BYTES = 3000;
/** Up to this many lines that both runs print are kept if they are inside a failure, as a suite's name is. */
const MAX_SHARED_LINES = 4;

const FRAME =
  /^(?:at \S|.*\(\S+:\d+:\d+\)$|File ".*", line \d|❯ \S.*:\d+:\d+$|(?:location|stack|duration_ms):|\S+:\d+: in \S+$|[\s^~|│_=⎯─.-]*(?:\[\d+\/\d+\]⎯)?$)/;
const QUOTED_CODE = /^>? *\d* ?[|│]/;
/** What runners put before a line that they quote. `#` may as well be the line's own. */
const MARKED = /^(?:>|#|Failure\/Error:)\s/;
const PROGRESS = /^(?:\S+ )?[.FEsxX]+ *(?:\[ *\d+%\])?$/;

/**
 * A line without its numbers, for comparing runs, whose counts, times and ports always differ. The lines that are kept
 * still have theirs.
 */
const withoutNumbers = (line: string): string => collapseWhitespace(line).replace(/\d+(?:\.\d+)?/g, '0');

/**
 * Extracts what a failing run prints and a passing one does not: the failed tests' names and their errors. Stack frames
 * and lines of the tests' `source`, which runners often quote, are left out.
 */
export async function readSymptom(logs: { red: LogSource; green: LogSource }, source: string): Promise<string> {
  const passingLines = new Set<string>();
  await readLines(logs.green, MAX_LINE_LENGTH, (line) => {
    if (passingLines.size < MAX_PASSING_LINES) passingLines.add(detachedCopy(withoutNumbers(line)));
  });
  const quoted = new Set(source.split('\n').map(collapseWhitespace));
  const isSource = (body: string): boolean =>
    QUOTED_CODE.test(body) || [body, body.replace(MARKED, '')].some((form) => quoted.has(collapseWhitespace(form)));

  const kept: string[] = [];
  let between: string[] | undefined;
  await readLines(logs.red, MAX_LINE_LENGTH, (text) => {
    const { body, kind } = classify(text);
    if (kind === 'routine' || kind === 'summary' || body === '') between = undefined;
    else if (FRAME.test(body.replace(/^# +/, '')) || PROGRESS.test(body) || isSource(body)) return;
    else if (kind !== 'test' && passingLines.has(withoutNumbers(text))) {
      between = between && between.length < MAX_SHARED_LINES ? [...between, text] : undefined;
    } else if (kept.length < MAX_LINES) {
      kept.push(...[...(between ?? []), text].map(detachedCopy));
      between = [];
    }
  });
  return (await digestLog([kept.join('\n')], SYMPTOM_BYTES)).digest;
}
