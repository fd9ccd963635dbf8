import { StringDecoder } from 'node:string_decoder';
import { printable } from '../printable.js';
import { PRIVATE_KEY_HEADER, REDACTED } from '../redact.js';

export type LogSource = AsyncIterable<Uint8Array | string> | Iterable<Uint8Array | string>;

/** Logs are read in small pieces, because V8 keeps a string in memory for as long as a slice of it lives. */
const PIECE = 16_384;
const ACTIONS_TIMESTAMP = /^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(?:\.\d+)?Z(?: |$)/;
const NEEDS_CLEANING = /[^\t -~]/;
const KEY_MATERIAL = /(?:^|\s)[A-Za-z0-9+/=]{16,}\s*$/;

/**
 * Calls `onLine` with each line, without colour codes and timestamp. A line over `maxLength` keeps only its two ends.
 */
export async function readLines(source: LogSource, maxLength: number, onLine: (line: string) => void): Promise<void> {
  const line = new PartialLine(maxLength);
  const hideKey = keyHider();
  const endLine = (): void => {
    const raw = line.take();
    onLine(hideKey((NEEDS_CLEANING.test(raw) ? printable(raw) : raw).replace(ACTIONS_TIMESTAMP, '')));
  };
  let afterReturn = false;
  for await (const piece of piecesOf(source)) {
    if (piece === '') continue;
    const parts: string[] = (afterReturn ? piece.replace(/^\n/, '') : piece).split(/\r\n?|\n/);
    afterReturn = piece.endsWith('\r');
    for (const [index, part] of parts.entries()) {
      if (index > 0) endLine();
      line.append(part);
    }
  }
  if (!line.isEmpty()) endLine();
}

/** A copy that shares no memory with the text that the line came from. */
export function detachedCopy(line: string): string {
  return Buffer.from(line).toString();
}

async function* piecesOf(source: LogSource): AsyncGenerator<string> {
  const decoder = new StringDecoder('utf8');
  for await (const chunk of typeof source === 'string' ? [source] : source) {
    for (let at = 0; at < chunk.length; at += PIECE) {
      yield typeof chunk === 'string' ? chunk.slice(at, at + PIECE) : decoder.write(chunk.subarray(at, at + PIECE));
    }
  }
  yield decoder.end();
}

/**
 * Redacts a private key line by line, since an excerpt may show a line without the header by which `redact` knows it.
 */
function keyHider(): (line: string) => string {
  let linesLeft = 0;
  return (line) => {
    const inKey = linesLeft-- > 0;
    if (line.includes('-----')) linesLeft = PRIVATE_KEY_HEADER.test(line) && !line.includes('-----END') ? 200 : 0;
    return inKey && linesLeft > 0 ? line.replace(KEY_MATERIAL, REDACTED) : line;
  };
}

class PartialLine {
  private head = '';
  private tail = '';
  private readonly half: number;

  constructor(private readonly maxLength: number) {
    this.half = Math.ceil(maxLength / 2);
  }

  append(text: string): void {
    if (this.tail !== '') {
      this.tail = (this.tail + text).slice(-this.half);
      return;
    }
    this.head += text;
    if (this.head.length <= this.maxLength) return;
    this.tail = this.head.slice(-this.half);
    this.head = this.head.slice(0, this.half);
  }

  isEmpty(): boolean {
    return this.head === '';
  }

  take(): string {
    const { head, tail } = this;
    this.head = this.tail = '';
    // A secret split by this cut is not recognised. But it is in the middle of the line, which an excerpt cuts away.
    return tail === '' ? head : `${head} … ${tail}`;
  }
}
