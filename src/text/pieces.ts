import { createReadStream } from 'node:fs';

/** Longer than any secret, so one that lies across a cut lies within the two chunks around it. */
const CHUNK_BYTES = 64 * 1024;
const CHUNKS_IN_PIECE = 6;

/**
 * A file's text after `clean`, a piece at a time, since cleaning makes many copies of what it is given.
 * It is cut only where that makes no difference to the cleaning.
 */
export async function* cleanedPieces(file: string, clean: (text: string) => string): AsyncGenerator<string> {
  let held: string[] = [];
  for await (const chunk of createReadStream(file, { encoding: 'utf8', highWaterMark: CHUNK_BYTES })) {
    const before = held.at(-1) ?? '';
    if (held.length >= CHUNKS_IN_PIECE && clean(before + chunk) === clean(before) + clean(chunk)) {
      yield clean(held.join(''));
      held = [];
    }
    held.push(chunk);
  }
  yield clean(held.join(''));
}
