import { posix } from 'node:path';
import { cutEnd } from '../cut.js';
import { detachedCopy, type LogSource, readLines } from './lines.js';
import { messageSignature } from './normalise.js';

/** One error or warning from a linter, compiler or formatter. */
export interface Diagnostic {
  /** Relative to the repository's root. */
  file: string;
  line: number | null;
  /** The message without the parts that vary between runs. */
  signature: string;
  /** The whole diagnostic on one line, for display. */
  text: string;
  isWarning: boolean;
}

export interface Diagnostics {
  list: Diagnostic[];
  /** The tool's own closing counts, such as `✖ 3 problems`, with the line that gave each. */
  totals: { count: number; text: string }[];
  /** The text with which a tool says that it stopped early, or did not print all that it found. */
  cutShort: string | undefined;
}

const MAX_LINE_LENGTH = 4096;
const MAX_SHOWN_LENGTH = 300;
const MAX_DIAGNOSTICS = 50_000;

const FILE = String.raw`(?<file>[^\s:'"]+\.\w{1,10})`;
/**
 * Also matches a name with spaces or without an extension. Use it only in forms so strict that a sentence cannot match.
 */
const ANY_FILE = String.raw`(?<file>[^:'"]{1,300}\.\w{1,10}|(?!\d)[\w./-]+)`;
/** The forms that have a file and a message on one line. */
const ONE_LINE = [
  String.raw`${FILE}:(?<line>\d+):\d+(?::| -)? (?<message>\S.*)`,
  String.raw`${FILE}:(?<line>\d+): (?<message>(?:(?:fatal )?error|warning|[A-Z]+\d+)\b.*)`,
  String.raw`${ANY_FILE}\((?<line>\d+)(?:,\d+)*\): (?<message>(?:error|warning)\b.*)`,
  String.raw`${ANY_FILE}: line (?<line>\d+), col \d+, (?<message>.*)`,
  String.raw`\[ERROR\] ${FILE}:\[?(?<line>\d+)(?:[,:]\d+)?\]?:? (?<message>.*)`,
  String.raw`(?<message>\[warn\]|[Ww]ould reformat:?|Diff in) ${ANY_FILE}(?::\d+:?| at line \d+:)?$`,
  `${FILE} (?<message>format|parse) ━`,
  String.raw`(?!at )${ANY_FILE}:(?<line>\d+)(?::\d+)?(?::| -) (?<message>(?:(?:fatal )?error|warning|[A-Z]+\d+)\b.*)`,
  // A formatter could not parse the file.
  String.raw`(?:\[error\]|error: (?:cannot format|Failed to parse)) ${ANY_FILE}(?::\d+)*: (?<message>.*)`,
].map((form) => new RegExp(`^${form}`));
/** ESLint and similar tools list their diagnostics under each file's name. */
const HEADING = /^[^:]+\.\w{1,10}$/;
const UNDER_HEADING = /^(?<line>\d+):\d+:? +(?<message>\S.*)/;
/** Rust and Ruff give the location on the line after the message. */
const PLACE_BELOW = new RegExp(String.raw`^--> ${ANY_FILE}:(?<line>\d+):\d+$`);
const NOTE = /^(?:note|help)\b/;
const WARNING = /^(?:warning|⚠)/i;
const TOTAL =
  /^(?:[✖×⚠] |Found |\d+ files? inspected, )?(\d+) (?:problems?|errors?|issues?|offenses?|violations?|files? would be reformatted)(?:$|[.,:]| \(| in | found| detected| generated)/;
const CUT_SHORT =
  /prevented further checking|\baborting due to\b|could not compile|too many errors|compilation terminated|only showing the first|Diagnostics not shown|^(?:\.{3} ?|… ?)?and \d+ more\b|^vet: |Traceback \(most recent/;
/** tsc checks no types after an error in the syntax or the options. The exceptions are common errors of the type check. */
const TSC_STOPPED =
  /\berror TS(?!(?:1192|1205|1259|1287|1295|1308|1343|1361|1378|1470|1479|1484|5097|613[38]|6142|619[2689])\b)[156]\d{3}\b/;

type Found = Partial<Record<'file' | 'line' | 'message', string>>;

/** Reads the diagnostics in a log. `root` is where the repository was, and `folder` is where the tool ran. */
export async function readDiagnostics(source: LogSource, root: string, folder = root): Promise<Diagnostics> {
  const [down, up] = [posix.relative(root, folder), posix.join(posix.relative(folder, root), '/').replace(/^\//, '')];
  const diagnostics: Diagnostics = { list: [], totals: [], cutShort: undefined };
  let [heading, previous] = ['', ''];

  function find(line: string): Found | undefined {
    const listed = heading ? UNDER_HEADING.exec(line)?.groups : undefined;
    if (listed) return { ...listed, file: heading };
    const place = PLACE_BELOW.exec(line)?.groups;
    if (place) return { ...place, message: previous };
    return ONE_LINE.map((form) => form.exec(line)?.groups).find(Boolean);
  }

  await readLines(source, MAX_LINE_LENGTH, (text) => {
    const line = text.replaceAll(`${root}/`, up).trim();
    if (line === '') return;
    if (diagnostics.list.length >= MAX_DIAGNOSTICS) {
      diagnostics.cutShort ??= `more than ${MAX_DIAGNOSTICS} complaints`;
      return;
    }
    const found = find(line);
    const total = found ? undefined : TOTAL.exec(line)?.[1];
    if (found && !NOTE.test(found.message ?? '')) diagnostics.list.push(diagnosticOf(found, down));
    else if (total) diagnostics.totals.push({ count: Number(total), text: detachedCopy(line) });
    else if (HEADING.test(line)) heading = line;
    diagnostics.cutShort ??= (CUT_SHORT.exec(line) ?? TSC_STOPPED.exec(line))?.[0];
    previous = line;
  });
  return diagnostics;
}

function diagnosticOf({ file: given = '', line, message = '' }: Found, folder: string): Diagnostic {
  const file = posix.isAbsolute(given) ? given : posix.join(folder, given);
  const words = message.replace(/\s+/g, ' ');
  return {
    file: detachedCopy(file),
    line: line ? Number(line) : null,
    signature: detachedCopy(messageSignature(words)),
    text: detachedCopy(cutEnd(`${file}${line ? `:${line}` : ''}: ${words}`, MAX_SHOWN_LENGTH)),
    isWarning: WARNING.test(words),
  };
}
