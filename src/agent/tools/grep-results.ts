import { cutEnd } from '../../text/cut.js';
import { detachedCopy } from '../../text/log/lines.js';
import { redact } from '../../text/redact.js';
import { linesThatFit, listFiles, MAX_LISTED } from './listing.js';

/** A search ends once git has printed this many lines. */
const MAX_COUNTED = 200_000;
/** Past this many kept lines, only each file's first few matches are kept. */
const MAX_KEPT = 10 * MAX_LISTED;
const MIN_PER_FILE = 3;
/** Far more of a line than is shown, so that a secret that begins in the shown part is recognised whole. */
const MAX_FOUND_LINE = 32_768;
const MAX_SHOWN_LINE = 300;

interface FoundFile {
  matches: number;
  lines: { number: number; isMatch: boolean; text: string }[];
}

/** Collects the output of `git grep -z -n --column`, and shares the room between the files that match. */
export class GrepResults {
  readonly #files = new Map<string, FoundFile>();
  /** Files that match, and whose lines git withheld as binary. */
  readonly withheld: string[] = [];
  #open = '';
  #counted = 0;
  #kept = 0;

  constructor(private readonly context: number) {}

  get isEmpty(): boolean {
    return this.#files.size === 0;
  }

  /** Takes the next piece of the output, or its lines from the files in `only`. Returns false once it has had enough. */
  add(piece: string, only?: Set<string>): boolean {
    const [first = '', ...rest] = piece.split('\n');
    this.#open = (this.#open + first).slice(0, MAX_FOUND_LINE);
    for (const next of rest) {
      this.#addLine(this.#open, only);
      this.#open = next.slice(0, MAX_FOUND_LINE);
    }
    if (this.#counted > MAX_COUNTED) this.#open = '';
    return this.#counted <= MAX_COUNTED;
  }

  #addLine(line: string, only: Set<string> | undefined): void {
    // Only a matching line has a column. The lines around it have none.
    const [path = '', number, ...rest] = line.split('\0');
    if (number === undefined) {
      const binary = /^Binary file (.+) matches$/.exec(line)?.[1];
      if (binary && this.withheld.length < MAX_LISTED) this.withheld.push(detachedCopy(binary));
      return;
    }
    if (only && !only.has(path)) return;
    this.#counted++;
    const isMatch = rest.length > 1;
    const file = this.#files.get(path) ?? { matches: 0, lines: [] };
    if (!this.#files.has(path)) this.#files.set(detachedCopy(path), file);
    if (isMatch) file.matches++;
    const hasRoom = this.#kept < MAX_KEPT || (file.matches <= MIN_PER_FILE && this.#files.size <= MAX_LISTED);
    if (!hasRoom || file.lines.length >= MAX_LISTED) return;
    this.#kept++;
    file.lines.push({ number: Number(number), isMatch, text: detachedCopy(cutEnd(rest.at(-1) ?? '', 1_000)) });
  }

  /** Each file's path and number of matching lines. */
  asFiles(): string {
    return listFiles([...this.#files].map(([path, { matches }]) => `${path} (${matches})`)) + this.#stoppedNote();
  }

  /** The matching lines. Unless `perFile` says otherwise, each file gets as many as leave room for the others. */
  asLines(perFile: number | undefined): string {
    const files = [...this.#files].slice(0, MAX_LISTED).map(([path, file]) => ({ path, ...withoutSecrets(file) }));
    const render = (cap: number): string[][] => files.map((file) => this.#render(file, cap));
    const fits = (lines: string[]): boolean => linesThatFit(lines, MAX_LISTED).length === lines.length;
    let cap = perFile ?? MAX_LISTED;
    while (perFile === undefined && cap > MIN_PER_FILE && !fits(render(cap).flat())) cap = Math.floor(cap * 0.9);

    const groups = render(cap);
    const shown = linesThatFit(groups.flat(), MAX_LISTED);
    let start = 0;
    const begun = groups.filter(({ length }) => {
      start += length;
      return start - length < shown.length;
    });
    const more = this.#files.size - begun.length;
    if (shown.length < start || more > 0)
      shown.push(`[cut off, with ${more} more files to come; narrow the search, or set \`filesOnly\`]`);
    return shown.join('\n') + this.#stoppedNote();
  }

  #render({ path, matches, lines }: FoundFile & { path: string }, cap: number): string[] {
    const last =
      lines
        .filter(({ isMatch }) => isMatch)
        .slice(0, cap)
        .at(-1)?.number ?? 0;
    const shown = lines.filter(({ number }) => number <= last + this.context);
    const more = matches - shown.filter(({ isMatch }) => isMatch).length;
    const text = shown.flatMap(({ number, isMatch, text }, index) => [
      ...(this.context > 0 && index > 0 && shown[index - 1]?.number !== number - 1 ? ['--'] : []),
      `${[path, number, ''].join(isMatch ? ':' : '-')}${cutEnd(text.replace(/\r$/, ''), MAX_SHOWN_LINE)}`,
    ]);
    return more > 0 ? [...text, `[${more} more matches in ${path}]`] : text;
  }

  #stoppedNote(): string {
    return this.#counted > MAX_COUNTED ? '\n[the search stopped early, so there are more; narrow it]' : '';
  }
}

/** Redacts a file's lines together, since a private key spans several. */
function withoutSecrets({ matches, lines }: FoundFile): FoundFile {
  const texts = redact(lines.map(({ text }) => text).join('\n')).split('\n');
  return { matches, lines: lines.map((line, index) => ({ ...line, text: texts[index] ?? '' })) };
}
