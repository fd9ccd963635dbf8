// Decides whether a finding's suggested change is safe to offer as a one-click suggestion on GitHub.

import { codeBlock } from '../../text/escape.js';
import { REDACTED } from '../../text/redact.js';
import { hasMarks } from '../../text/visible-diff.js';
import { withoutWhitespace } from '../../text/whitespace.js';
import type { Finding } from './findings.js';

const MAX_REPLACED = 6;
const MAX_SUGGESTED = 12;

const indentOf = (line = ''): string => /^[ \t]*/.exec(line)?.[0] ?? '';

/** The text of a suggestion, without the blank lines around it. */
export const suggestedText = (suggestion: string): string => suggestion.replace(/^\s*\n|\s+$/g, '');

/**
 * The last line that a finding's suggestion replaces, or undefined if one click on it could do harm. `line` is where
 * its quotation was found in `content`, in a hunk of the diff that ends at `lastShown`.
 */
export function suggestionLastLine(
  { quote, suggestion, line: claimed }: Pick<Finding, 'quote' | 'suggestion' | 'line'>,
  { content, line, lastShown }: { content: string; line: number; lastShown: number },
): number | undefined {
  const text = suggestedText(suggestion ?? '');
  const count = quote.trim().split('\n').length;
  const replaced = content.split('\n').slice(line - 1, line - 1 + count);
  const last = line + count - 1;
  const isSmall = text !== '' && count <= MAX_REPLACED && text.split('\n').length <= MAX_SUGGESTED;
  const isWholeLines = withoutWhitespace(replaced.join('')) === withoutWhitespace(quote);
  const isRightLocation = line === claimed || withoutWhitespace(content).split(withoutWhitespace(quote)).length === 2;
  const changes = text !== replaced.join('\n');
  const lostIndent = indentOf(replaced[0]) !== '' && indentOf(text) === '';
  // If escaping or redaction would alter the text, the altered form is what would be committed.
  const survivesEscaping =
    codeBlock(text) === `\`\`\`\n${text}\n\`\`\`` &&
    ![text, ...replaced].some((part) => part.includes(REDACTED) || /[\r\ufffd]/.test(part)) &&
    !hasMarks(text) &&
    !/\p{DI}/u.test(text);
  const fits = isSmall && isWholeLines && isRightLocation && changes && !lostIndent && survivesEscaping;
  return fits && last <= lastShown ? last : undefined;
}
