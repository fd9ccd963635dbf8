// Matches the patterns in a workflow's `branches` and `paths` filters. They are not shell globs: `?` and `+` apply to
// the character before them, `**.js` crosses folders, and braces are plain text.
import { escapeRegExp } from '../../text/regexp.js';

const TOKEN = /\\.|\*\*\/|\*+|\[[\w-]+\]|[?+]+|./gs;

function toRegExp(pattern: string): RegExp | undefined {
  const source = pattern.replace(TOKEN, (token, at: number) => {
    if (token === '**/') return at === 0 || pattern[at - 1] === '/' ? '(?:.*/)?' : '.*/';
    if (token.startsWith('*')) return token === '*' ? '[^/]*' : '.*';
    if (token.startsWith('\\')) return escapeRegExp(token.at(-1) as string);
    return /^(\[.+\]|[?+]+)$/.test(token) ? token : escapeRegExp(token);
  });
  try {
    return new RegExp(`^${source}$`, 's');
  } catch {
    // Such as `C++`, which GitHub cannot parse either.
    return undefined;
  }
}

/** The last pattern that matches decides, and one that starts with `!` excludes. */
export function matchesFilter(patterns: string[], text: string): boolean {
  const deciding = patterns.findLast((pattern) => toRegExp(pattern.replace(/^!/, ''))?.test(text));
  return deciding !== undefined && !deciding.startsWith('!');
}
