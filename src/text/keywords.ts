import { redact } from './redact.js';

const MAX_READ = 2000;
const MAX_WORD = 40;
/** Search operators and common English words. */
const STOP_WORDS = new Set(
  `a an and are as at be but by can do does for from has have how i if in is it its not of on or should that the this to
   was we when which will with`.split(/\s+/),
);

/** The distinct words of a text in lower case and in order, with nothing that a search could take for syntax. */
export function keywords(text: string): string[] {
  const plain = redact(text).slice(0, MAX_READ).normalize('NFC').toLowerCase();
  const words = plain.match(/[\p{L}\p{N}_][\p{L}\p{M}\p{N}_]*/gu) ?? [];
  return [...new Set(words.map((word) => [...word].slice(0, MAX_WORD).join('')))].filter(
    (word) => !STOP_WORDS.has(word),
  );
}
