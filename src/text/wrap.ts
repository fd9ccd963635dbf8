import stringWidth from 'string-width';
import { printable } from './printable.js';

export interface Span {
  text: string;
  paint: (text: string) => string;
  /** Never broken across lines, even if it is too long. Use it for a command that someone will copy. */
  whole?: boolean;
}

/** Chinese and Japanese have no spaces, and break between any two characters. */
const PIECE = /\n|[ \t]+|[\u3040-\u9fff][\u3001\u3002\uff01-\uff1f]?|[^ \t\n\u3040-\u9fff]+/g;

/** How many columns of a terminal the text takes. Colour codes take none. */
export function displayWidth(text: string): number {
  return stringWidth(printable(text));
}

/** Fills lines of the given width. A longer word, such as a URL, is never broken. */
export function wrapSpans(spans: Span[], width: number): string[] {
  const lines: string[] = [];
  let line = '';
  let used = 0;
  for (const word of wordsOf(spans)) {
    const overflows = used > 0 && used + displayWidth(word.gap) + word.columns > width;
    if (word.startsLine || overflows) {
      lines.push(line);
      line = '';
      used = 0;
    }
    const gap = used > 0 ? word.gap : '';
    line += gap + word.painted;
    used += displayWidth(gap) + word.columns;
  }
  return line === '' ? lines : [...lines, line];
}

interface Word {
  painted: string;
  columns: number;
  /** The painted space before it, if any. */
  gap: string;
  startsLine: boolean;
}

/** A word can run across spans, as the full stop after a code span does. */
function wordsOf(spans: Span[]): Word[] {
  const words: Word[] = [];
  let gap = '';
  let startsLine = false;
  for (const { text, paint, whole } of spans) {
    for (const piece of whole ? [text.replaceAll('\n', ' ')] : (text.match(PIECE) ?? [])) {
      const last = words.at(-1);
      if (piece === '\n') {
        startsLine = last !== undefined;
      } else if (!whole && /^[ \t]/.test(piece)) {
        gap = paint(' ');
      } else if (last && gap === '' && !startsLine && !/^[\u3040-\u9fff]/.test(piece)) {
        last.painted += paint(piece);
        last.columns += displayWidth(piece);
      } else {
        words.push({ painted: paint(piece), columns: displayWidth(piece), gap, startsLine });
        gap = '';
        startsLine = false;
      }
    }
  }
  return words;
}
