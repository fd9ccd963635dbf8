/** Applies a cleaning function, such as redaction, to a large text in pieces, to limit memory. */

import { createReadStream } from 'node:fs';

/** Longer than any secret, so a secret that spans a boundary lies within the two chunks around it. */
const CHUNK_BYTES = 64 * 1024;
const CHUNKS_IN_PIECE = 6;

type Clean = (text: string) => string;

/** Yields a command's log after `clean`, a piece at a time, since cleaning makes many copies of its input. */
export function cleanedPieces(logFile: string, clean: Clean): AsyncGenerator<string> {
  return cleanInPieces(createReadStream(logFile, { encoding: 'utf8', highWaterMark: CHUNK_BYTES }), clean);
}

/** The same for a text that is in memory. */
export function cleanedText(text: string, clean: Clean): AsyncGenerator<string> {
  return cleanInPieces(chunksOf(text), clean);
}

function* chunksOf(text: string): Generator<string> {
  for (let at = 0; at < text.length; ) {
    const end = at + CHUNK_BYTES;
    const splitsCharacter = (text.codePointAt(end - 1) ?? 0) > 0xffff;
    const chunk = text.slice(at, splitsCharacter ? end + 1 : end);
    at += chunk.length;
    yield chunk;
  }
}

/** Cuts the text only where that does not change the result of `clean`. */
async function* cleanInPieces(chunks: AsyncIterable<string> | Iterable<string>, clean: Clean): AsyncGenerator<string> {
  let held: string[] = [];
  for await (const chunk of chunks) {
    const before = held.at(-1) ?? '';
    if (held.length >= CHUNKS_IN_PIECE && clean(before + chunk) === clean(before) + clean(chunk)) {
      yield clean(held.join(''));
      held = [];
    }
    held.push(chunk);
  }
  yield clean(held.join(''));
}
