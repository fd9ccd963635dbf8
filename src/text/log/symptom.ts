import { digestLog } from '../log-digest.js';
import { collapseWhitespace } from '../whitespace.js';
import { classify } from './line-kinds.js';
import { detached, type LogSource, readLines } from './lines.js';

const LONGEST_LINE = 2000;
const MOST_USUAL_LINES = 200_000;
const MOST_LINES = 2000;
const SYMPTOM_BYTES = 3000;
/** Lines that both runs print still belong to a failure when they stand inside it, as a suite's name does. */
const LONGEST_BRIDGE = 4;

const FRAME =
  /^(?:at \S|.*\(\S+:\d+:\d+\)$|File ".*", line \d|❯ \S.*:\d+:\d+$|(?:location|stack|duration_ms):|\S+:\d+: in \S+$|[\s^~|│_=⎯─.-]*(?:\[\d+\/\d+\]⎯)?$)/;
const QUOTED_CODE = /^>? *\d* ?[|│]/;
/** What runners put before a line that they quote. `#` may as well be the line's own. */
const MARKED = /^(?:>|#|Failure\/Error:)\s/;
const PROGRESS = /^(?:\S+ )?[.FEsxX]+ *(?:\[ *\d+%\])?$/;

/** A message keeps its numbers, and all else loses them: counts, times and ports differ between any two runs. */
const formOf = (line: string): string => collapseWhitespace(line).replace(/\d+(?:\.\d+)?/g, '0');

/**
 * What a failing run prints and a passing one does not: the failed tests' names and their errors. Lines of the tests'
 * `source`, which runners like to quote, and stack frames are left out.
 */
export async function symptomIn(logs: { red: LogSource; green: LogSource }, source: string): Promise<string> {
  const usual = new Set<string>();
  await readLines(logs.green, LONGEST_LINE, (line) => {
    if (usual.size < MOST_USUAL_LINES) usual.add(detached(formOf(line)));
  });
  const quoted = new Set(source.split('\n').map(collapseWhitespace));
  const isSource = (body: string): boolean =>
    QUOTED_CODE.test(body) || [body, body.replace(MARKED, '')].some((form) => quoted.has(collapseWhitespace(form)));

  const kept: string[] = [];
  let between: string[] | undefined;
  await readLines(logs.red, LONGEST_LINE, (text) => {
    const { body, kind } = classify(text);
    if (kind === 'routine' || kind === 'summary' || body === '') between = undefined;
    else if (FRAME.test(body.replace(/^# +/, '')) || PROGRESS.test(body) || isSource(body)) return;
    else if (kind !== 'test' && usual.has(formOf(text))) {
      between = between && between.length < LONGEST_BRIDGE ? [...between, text] : undefined;
    } else if (kept.length < MOST_LINES) {
      kept.push(...[...(between ?? []), text].map(detached));
      between = [];
    }
  });
  return (await digestLog([kept.join('\n')], SYMPTOM_BYTES)).digest;
}
