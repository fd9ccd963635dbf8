import { cutEnd } from '../cut.js';
import { detached, type LogSource, readLines } from './lines.js';
import { messageSignature } from './normalise.js';

/** One complaint of a linter, compiler or formatter. */
export interface Diagnostic {
  /** From the repository's root, if the tool gave it in full. */
  file: string;
  line: number | null;
  /** The message as it reads in any run. */
  signature: string;
  /** The whole complaint on one line, to be shown. */
  text: string;
  isWarning: boolean;
}

export interface Diagnostics {
  list: Diagnostic[];
  /** The tool's own closing counts, such as `✖ 3 problems`, with the line that gave each. */
  totals: { count: number; text: string }[];
  /** The words by which a tool says that it stopped early, or did not print all that it found. */
  cutShort: string | undefined;
}

const LONGEST_LINE = 4096;
const LONGEST_SHOWN = 300;
const MOST_DIAGNOSTICS = 50_000;

const FILE = String.raw`(?<file>[^\s:'"]+\.\w{1,10})`;
/** The forms that have a file and a message on one line. */
const ONE_LINE = [
  String.raw`${FILE}:(?<line>\d+):\d+(?::| -)? (?<message>\S.*)`,
  String.raw`${FILE}:(?<line>\d+): (?<message>(?:(?:fatal )?error|warning|[A-Z]+\d+)\b.*)`,
  String.raw`${FILE}\((?<line>\d+)(?:,\d+)*\): (?<message>(?:error|warning)\b.*)`,
  String.raw`${FILE}: line (?<line>\d+), col \d+, (?<message>.*)`,
  String.raw`\[ERROR\] ${FILE}:\[?(?<line>\d+)(?:[,:]\d+)?\]?:? (?<message>.*)`,
  String.raw`(?<message>\[warn\]|[Ww]ould reformat:?|Diff in) ${FILE}(?::\d+:?| at line \d+:)?$`,
  `${FILE} (?<message>format|parse) ━`,
].map((form) => new RegExp(`^${form}`));
/** ESLint and its kind list their complaints under each file's name. */
const HEADING = /^[^\s:]+\.\w{1,10}$/;
const UNDER_HEADING = /^(?<line>\d+):\d+:? +(?<message>\S.*)/;
/** Rust and Ruff give the place on the line after the message. */
const PLACE_BELOW = new RegExp(String.raw`^--> ${FILE}:(?<line>\d+):\d+$`);
const NOTE = /^(?:note|help)\b/;
const WARNING = /^(?:warning|⚠)/i;
const TOTAL =
  /^(?:[✖×⚠] |Found |\d+ files? inspected, )?(\d+) (?:problems?|errors?|issues?|offenses?|violations?|files? would be reformatted)(?:$|[.,:]| \(| in | found| detected| generated)/;
const CUT_SHORT =
  /prevented further checking|\baborting due to\b|could not compile|too many errors|compilation terminated|only showing the first|Diagnostics not shown|\berror TS(?:1\d{3}|[56]\d{3})\b|^vet: |Traceback \(most recent/;

type Found = Partial<Record<'file' | 'line' | 'message', string>>;

/** Reads the complaints out of a log. `root` is the folder that the repository was in. */
export async function readDiagnostics(source: LogSource, root: string): Promise<Diagnostics> {
  const diagnostics: Diagnostics = { list: [], totals: [], cutShort: undefined };
  let [heading, previous] = ['', ''];

  function find(line: string): Found | undefined {
    const listed = heading ? UNDER_HEADING.exec(line)?.groups : undefined;
    if (listed) return { ...listed, file: heading };
    const place = PLACE_BELOW.exec(line)?.groups;
    if (place) return { ...place, message: previous };
    return ONE_LINE.map((form) => form.exec(line)?.groups).find(Boolean);
  }

  await readLines(source, LONGEST_LINE, (text) => {
    const line = text.replaceAll(`${root}/`, '').trim();
    if (line === '') return;
    if (diagnostics.list.length >= MOST_DIAGNOSTICS) {
      diagnostics.cutShort ??= `more than ${MOST_DIAGNOSTICS} complaints`;
      return;
    }
    const found = find(line);
    const total = found ? undefined : TOTAL.exec(line)?.[1];
    if (found && !NOTE.test(found.message ?? '')) diagnostics.list.push(diagnosticOf(found));
    else if (total) diagnostics.totals.push({ count: Number(total), text: detached(line) });
    else if (HEADING.test(line)) heading = line;
    diagnostics.cutShort ??= CUT_SHORT.exec(line)?.[0];
    previous = line;
  });
  return diagnostics;
}

function diagnosticOf({ file = '', line, message = '' }: Found): Diagnostic {
  const words = message.replace(/\s+/g, ' ');
  return {
    file: detached(file.replace(/^\.\//, '')),
    line: line ? Number(line) : null,
    signature: detached(messageSignature(words)),
    text: detached(cutEnd(`${file}${line ? `:${line}` : ''}: ${words}`, LONGEST_SHOWN)),
    isWarning: WARNING.test(words),
  };
}
