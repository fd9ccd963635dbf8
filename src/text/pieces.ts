import { createReadStream } from 'node:fs';

/** Longer than any secret, so one that lies across a cut lies within the two chunks around it. */
const CHUNK_BYTES = 64 * 1024;
const CHUNKS_IN_PIECE = 6;

type Clean = (text: string) => string;

/** A command's log after `clean`, a piece at a time, since cleaning makes many copies of what it is given. */
export function cleanedPieces(logFile: string, clean: Clean): AsyncGenerator<string> {
  return cleaned(createReadStream(logFile, { encoding: 'utf8', highWaterMark: CHUNK_BYTES }), clean);
}

/** The same for a text that is in memory. */
export function cleanedText(text: string, clean: Clean): AsyncGenerator<string> {
  return cleaned(chunksOf(text), clean);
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

/** The text is cut only where that makes no difference to the cleaning. */
async function* cleaned(chunks: AsyncIterable<string> | Iterable<string>, clean: Clean): AsyncGenerator<string> {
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
