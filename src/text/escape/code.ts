/** Writes code spans and fenced blocks that their content cannot break out of. */

import { ZERO_WIDTH_SPACE } from './defuse.js';

/** GitHub renders these languages as diagrams, which can hold links and remote images. */
const DRAWN_LANGUAGE = /^(?:mermaid|math|geojson|topojson|stl)$/i;

/** One line of text as a code span. */
export function spanOf(code: string): string {
  if (code === '') return '';
  const content = withShortBacktickRuns(code);
  const taken = new Set(content.match(/`+/g));
  let fence = '`';
  while (taken.has(fence)) fence += '`';
  const needsPadding =
    /^`|`$/.test(content) || (content.startsWith(' ') && content.endsWith(' ') && /[^ ]/.test(content));
  return needsPadding ? `${fence} ${content} ${fence}` : fence + content + fence;
}

/**
 * Splits code into spans around its pipes. Inside a span, `\|` is a pipe in a table but two characters elsewhere.
 * Between spans it is always a pipe.
 */
export function spanAroundPipes(code: string): string {
  return code.split('|').map(spanOf).join('\\|');
}

export function cellSpanOf(code: string): string {
  // Parsers disagree on whether `\\|` ends a cell.
  return code.includes('\\|') ? spanAroundPipes(code) : spanOf(code).replaceAll('|', '\\|');
}

export function fencedBlockOf(code: string, language: string): string {
  const content = withShortBacktickRuns(code);
  const longestRun = (content.match(/`+/g) ?? []).reduce((longest, run) => Math.max(longest, run.length), 2);
  const fence = '`'.repeat(longestRun + 1);
  const info =
    /^(?:[\w+#.-]{1,30}|suggestion:-\d+\+\d+)$/.test(language) && !DRAWN_LANGUAGE.test(language) ? language : '';
  return `${fence}${info}\n${content}${content === '' ? '' : '\n'}${fence}`;
}

/** Splits a line into its text and its code spans, pairing backtick runs as Markdown does, in linear time. */
export function splitCodeSpans(line: string): { code: boolean; text: string }[] {
  const parts = line.split(/(`+)/);
  const closers = new Map<number, number>();
  const nextRun = new Map<string | undefined, number>();
  for (let index = parts.length - 2; index > 0; index -= 2) {
    const closer = nextRun.get(parts[index]);
    if (closer) closers.set(index, closer);
    nextRun.set(parts[index], index);
  }
  const pieces: { code: boolean; text: string }[] = [];
  let done = 0;
  for (let index = 1; index < parts.length; index += 2) {
    const closer = closers.get(index);
    if (!closer) continue;
    const code = parts.slice(index + 1, closer).join('');
    pieces.push({ code: false, text: parts.slice(done, index).join('') });
    pieces.push({ code: true, text: code.replace(/^ (.+) $/, '$1') });
    done = closer + 1;
    index = closer;
  }
  return [...pieces, { code: false, text: parts.slice(done).join('') }];
}

/** Breaks up long runs of backticks. GitHub's parser stops counting at 80, so no fence could enclose a longer run. */
function withShortBacktickRuns(code: string): string {
  return code.replace(/`{64}(?=`)/g, `$&${ZERO_WIDTH_SPACE}`);
}
