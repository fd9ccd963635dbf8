import { MAX_TOOL_OUTPUT } from './tool.js';

export const MAX_LISTED = 300;

/** The first lines, as many as fit the limit and a tool's output. */
export function linesThatFit(lines: Iterable<string>, limit: number): string[] {
  const kept: string[] = [];
  let size = 0;
  for (const line of lines) {
    size += line.length + 1;
    if (kept.length >= limit || size > MAX_TOOL_OUTPUT - 200) break;
    kept.push(line);
  }
  return kept;
}

/** Lists as many files as fit, and counts the rest. */
export function listFiles(lines: string[], count = lines.length): string {
  const shown = linesThatFit(lines, MAX_LISTED);
  const more = count - shown.length;
  return [...shown, ...(more > 0 ? [`[${more} more files; narrow the search]`] : [])].join('\n');
}

/** A pattern with no slash matches in any folder, as in .gitignore. */
export const inAnyFolder = (pattern: string): string =>
  pattern.includes('/') ? pattern.replace(/^\.\//, '') : `**/${pattern}`;
