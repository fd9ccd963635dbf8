import { defuseMentions } from './defuse.js';

const WEB_URL = /(https?:\/\/[a-z0-9](?:[\w.~:/?#@!$&*+,;=%-]{0,2000}[a-z0-9/=])?)/i;

/** Punctuation that has no meaning to Markdown in its position, and so is left unescaped. */
const HARMLESS = [
  String.raw`(?<=[\p{L}\p{N}])_+(?=[\p{L}\p{N}])`,
  '(?<= )[*~](?= )',
  String.raw`(?<=[^!\n])\[(?![ xX]\])[\p{L}\p{N} ,.-]*\](?![(\[:])`,
  String.raw`\\(?=[\p{L}\p{N} ])`,
  '<=?(?= )',
].join('|');
const ACTIVE = [
  String.raw`[\\\x60*_~\[\]|<]`,
  String.raw`&(?=#?\w{1,32};)`,
  // A URL that GitHub links automatically would swallow the backslashes and backticks after it.
  ':(?=//)',
  String.raw`(?<=www)\.`,
  // Only a dollar sign in this position can close a formula.
  String.raw`\$(?<! \$)(?<=\$[^$]{0,400}\$)`,
].join('|');
const PUNCTUATION = new RegExp(`(${HARMLESS})|${ACTIVE}`, 'giu');
const ENTITIES: Record<string, string> = { '<': '&lt;', '&': '&amp;' };

/**
 * Escapes text within a line, so that Markdown shows it as it is. URLs stay links to themselves. `touchesMarkup` is
 * true if something other than white space may follow.
 */
export function escapeLiteral(text: string, touchesMarkup: boolean): string {
  const parts = text.split(WEB_URL);
  return parts
    .map((part, index) => {
      if (index % 2 === 0) return escapePunctuation(defuseMentions(part));
      const after = parts[index + 1] + (index + 2 < parts.length || touchesMarkup ? '*' : ' ');
      const standsFree = /(?:^|[ \n(])$/.test(parts[index - 1] ?? '') && /^[.,:;!?)]{0,3}[ \n]/.test(after);
      const holdsMarkup = /[*~@$]|&#?\w+;|[^a-z0-9]_|_[^a-z0-9]/i.test(part + after.slice(0, 1));
      return standsFree && !holdsMarkup ? part : `<${part}>`;
    })
    .join('');
}

/** Keeps each line from opening a heading, quotation, list, rule or table. */
export function escapeLineStarts(markdown: string): string {
  return markdown
    .replace(/^(?:>|#+(?=\s|$)|[-+*](?=\s|$)|[-=:](?=[-=: \t]*$))/gm, '\\$&')
    .replace(/^(\d{1,9})(?=[.)](?:\s|$))/gm, '$1\\');
}

function escapePunctuation(text: string): string {
  return text.replace(PUNCTUATION, (match, harmless?: string) => harmless ?? ENTITIES[match] ?? `\\${match}`);
}
