/**
 * Escapes text for each place where we write it. Everything that an outsider or a model wrote must pass through here.
 * Escape a finished piece of text, and cut it before escaping, not after.
 */
import { cellSpanOf, fencedBlockOf, spanAroundPipes, spanOf, splitCodeSpans } from './escape/code.js';
import {
  breakCommitDirectives,
  defuseClosingWords,
  defuseCommitDirectives,
  defuseMarkers,
  defuseMentions,
  defuseOpeningReference,
  defuseSlashCommands,
  defuseWorkflowCommands,
} from './escape/defuse.js';
import { escapeLineStarts, escapeLiteral } from './escape/literal.js';
import { rewriteMarkdown } from './escape/rewrite.js';
import { withoutLocalPaths } from './local-paths.js';
import { printableAndRedacted } from './printable.js';
import { redactDeep } from './redact.js';

/** One line for a list item, heading or table cell. The author's code spans stay code, and the rest is literal text. */
export function inline(text: string): string {
  const pieces = splitCodeSpans(oneLine(text).trim());
  const line = pieces
    .map((piece, index) =>
      piece.code ? spanAroundPipes(piece.text) : escapeLiteral(piece.text, index < pieces.length - 1),
    )
    .join('');
  // A heading would drop trailing `#` characters, so they are escaped.
  return defuseRawText(escapeLineStarts(line).replace(/\s(?=#+$)/, '$&\\'));
}

/**
 * Several paragraphs. Lists, quotations, tables, emphasis and code are kept. Headings become bold, and links show their
 * target.
 */
export function prose(text: string): string {
  return defuseRawText(defuseOpeningReference(rewriteMarkdown(printableAndRedacted(text))));
}

/** A code span. Not for table cells, where a pipe would end it. */
export function codeSpan(text: string): string {
  return defuseRawText(spanOf(oneLine(text)));
}

export function codeCell(text: string): string {
  return defuseRawText(cellSpanOf(oneLine(text)));
}

/** A fenced block, to be put at the start of a line. */
export function codeBlock(text: string, language = ''): string {
  return defuseRawText(fencedBlockOf(printableAndRedacted(text).replace(/\n$/, ''), language));
}

/** One line for the inside of `<summary>`, where Markdown is not read and so a code span protects nothing. */
export function summaryText(text: string): string {
  const html = oneLine(text).replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('>', '&gt;');
  return defuseRawText(defuseMentions(html));
}

/** A pull request's title, which a squash merge turns into a commit's subject. */
export function plainLine(text: string): string {
  return commitText(oneLine(text).replace(/\s+/g, ' '));
}

/** A commit message. Trailers that name a person are defused, so add our own afterwards. */
export function commitText(text: string): string {
  const message = defuseOpeningReference(withoutLocalPaths(printableAndRedacted(text)).trim());
  return defuseRawText(defuseMentions(defuseCommitDirectives(message)));
}

/** For the Actions log and the terminal. */
export function logText(text: string): string {
  return defuseWorkflowCommands(defuseMarkers(printableAndRedacted(text)));
}

/**
 * JSON with its secrets redacted. Characters that a terminal or the runner would act on are escaped, so it still parses
 * to the same value.
 */
export function jsonText(value: unknown, indent?: number): string {
  return JSON.stringify(redactDeep(value), null, indent).replace(
    /[\x7f-\x9f\u2028\u2029\p{Bidi_Control}]|#(?=\p{DI}*(?:vso)?\[)/gu,
    jsonEscape,
  );
}

export function jsonEscape(character: string): string {
  return `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`;
}

function oneLine(text: string): string {
  return printableAndRedacted(text)
    .split('\n')
    .map((line, _index, lines) => (lines.length > 1 ? line.trim() : line))
    .filter((line) => line !== '')
    .join(' ');
}

/**
 * Defuses what takes effect even inside code: tools search the raw body, and a squash merge makes it a commit message.
 */
function defuseRawText(text: string): string {
  return breakCommitDirectives(defuseClosingWords(defuseSlashCommands(defuseMarkers(text))));
}
