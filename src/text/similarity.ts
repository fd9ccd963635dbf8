/** Compares a description with existing issues, to find one that is about the same thing. */

import { cutEnd } from './cut.js';
import { keywords } from './keywords.js';

const MAX_TITLE = 120;
/** Words that any description or title may have, and that say nothing about its subject. */
const COMMON = new Set('fix bug issue problem please report feature request plan implementation'.split(' '));
const UNSPACED = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Hangul}\p{sc=Thai}]/u;

/** Splits a description into an issue's title, which is its first line, and body. */
export function splitDescription(description: string): { title: string; body: string } {
  const [first = '', ...rest] = description.trim().split(/\r?\n/);
  const title = cutEnd(first.replace(/^#+ +/, ''), MAX_TITLE);
  if (first.length > MAX_TITLE) return { title, body: descriptionAsMarkdown(description) };
  // Only blank lines are removed, since the first line's indentation may make it a code block.
  return { title, body: rest.join('\n').replace(/^\s*\n/, '') };
}

/** Sets an indented second line apart. Markdown would otherwise join it to the first, and lose its indentation. */
export function descriptionAsMarkdown(description: string): string {
  return description.replace(/^(.+)(\r?\n)(?= {4}|\t)/, '$1$2$2');
}

/** The terms to compare: English words without their endings, and pairs of characters in scripts without spaces. */
function termsOf(text: string): Set<string> {
  const terms = keywords(text).flatMap((word) => {
    const characters = [...word];
    if (UNSPACED.test(word)) return characters.slice(1).map((character, at) => characters[at] + character);
    return COMMON.has(word) ? [] : word.replace(/(?<=[a-z]{3})(?:ing|ed|es|e|(?<!s)s)$/, '');
  });
  return new Set(terms);
}

export type Similarity = 'same' | 'near' | 'unlike';

/**
 * Compares a title with an issue. It errs towards "near", since one word can make it another bug, such as "import" for
 * "export". The titles must match in both directions, so that an issue stuffed with words does not match everything.
 */
export function titleSimilarity(title: string, issue: { title: string; body: string }): Similarity {
  const [wanted, inTitle, inBody] = [termsOf(title), termsOf(issue.title), termsOf(issue.body)];
  const shared = [...wanted].filter((term) => inTitle.has(term)).length;
  if (shared < 2) return shared === 1 && wanted.size <= 2 ? 'near' : 'unlike';
  const saysAll = [...wanted].every((term) => inTitle.has(term) || inBody.has(term));
  const isShorter = saysAll && shared * 3 >= wanted.size * 2 && shared * 3 >= inTitle.size;
  const isLonger = shared === inTitle.size && shared >= 3 && shared * 3 >= wanted.size * 2;
  if (isShorter || isLonger) return 'same';
  return shared * 2 >= Math.min(wanted.size, inTitle.size) ? 'near' : 'unlike';
}
