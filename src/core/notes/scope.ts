// How a note, or a heading above it, limits itself to paths: "In `src/legacy/` and `*.sql`: …".

import { globMatcher } from '../config/globs.js';

const WITHOUT_EXTENSION = /(?:Make|Docker|Container|Gem|Rake|Jenkins|Just|Proc)file|README|CHANGELOG/.source;
/** A name without a code span is a path if it has a slash, a wildcard or an extension, or is a well-known file's. */
const LOOKS_LIKE_PATH = String.raw`[^\s\x60,:]*(?:[/*]|(?:\.[a-z][\w-]*|${WITHOUT_EXTENSION})["'”’]?(?![^\s,:]))`;
const PATH = String.raw`\x60[^\x60\n]+\x60|(?=${LOOKS_LIKE_PATH})(?:\{[^{}\s]*\}|[^\s\x60,:{}])+`;
/** Unlike `res.json` or `process.env`, a name that ends so is a file's wherever it stands. */
const SOURCE_FILE = /\.(?:[cm]?[jt]sx?|py|rb|go|rs|java|kt|swift|php|cs|[ch](?:pp)?|sh|sql|s?css|md|ya?ml|toml)$/;
const PRODUCT = /^(?:(?:Node|Vue|Next|Nuxt|Nest|React|Express|Angular|Ember|Three|D3)\.js|node\.js|(?:ASP)?\.NET)$/;
const BETWEEN = /\s*,\s*(?:(?:and|or)\s+)?|\s+(?:and|or|&)\s+/.source;
const SCOPE = new RegExp(
  String.raw`^(?:only\s+)?(?:(in|under|for)\s+)?((?:${PATH})(?:(?:${BETWEEN})(?:${PATH}))*)(?:\s+only)?\s*([:,–—]|- |$)`,
  'i',
);
const BOLD_OPENING = /^(\*\*|__)([^\s/*].*?)\1(?=[\s:,]|$)/;
const LINK = /(?<=^|\s)\[([^[\]]+)\]\([^()\s]+\)(?=[\s:,]|$)/g;
/** A scope stands at the start, and a long line would make the pattern slow. */
const MAX_SCOPE = 1000;

const isPlainlyPath = (name: string): boolean => /[/*]/.test(name) || SOURCE_FILE.test(name);

/** The path in a name as people write it: in a code span or quotes, with a line number, or with Windows's slashes. */
function pathIn(name: string): string {
  return name
    .replace(/^`\s*|\s*`$/g, '')
    .replace(/^["'“‘](.+)["'”’]$/, '$1')
    .replace(/(?<=\.\w+):\d+(?:-\d+)?$/, '')
    .replace(/(?<=\w)\\(?=[a-z\d*]|$)/gi, '/');
}

/** The paths to which a text limits itself with its first words. Empty if it does not. */
export function scopeOf(text: string): string[] {
  const opening = text.slice(0, MAX_SCOPE).replace(BOLD_OPENING, '$2').replace(LINK, '$1');
  const [, word = '', list = '', end] = SCOPE.exec(opening) ?? [];
  const names = (list.match(new RegExp(PATH, 'gi')) ?? []).map(pathIn).filter((name) => !PRODUCT.test(name));
  // People also write "In `parse()`:" and "For `fetch`:", which name code and not files.
  if (names.some((name) => name.endsWith('()') || name.includes('://'))) return [];
  // A comma is weaker: "In `production`, …" and "`src/old/`, which is going away, …" limit nothing.
  if (end === ',' && !(word && names.some((name) => /[/*.]/.test(name)))) return [];
  const isAboutFiles = /^(?:in|under)$/i.test(word) || names.some(isPlainlyPath);
  // Without a word or a code span, "CI/CD" is a topic. A folder is written `docs/` or `docs/**`.
  const isTopic = !word && !list.includes('`') && !names.every((name) => /\/$|\*/.test(name) || SOURCE_FILE.test(name));
  return isAboutFiles && !isTopic ? names : [];
}

/** The words that limit a note to one file. A bare name would match in every folder. */
export function scopeWords(path: string): string {
  return `In \`${path.includes('/') ? '' : './'}${path.replace(/[`\n]/g, '?')}\`:`;
}

/** Whether a path is in every one of a note's scopes. A note with none applies everywhere. */
export function scopeMatcher(scopes: string[][]): (path: string) => boolean {
  const matchers = scopes.map((globs) => globMatcher(globs));
  return (path) => matchers.every((matches) => matches(path));
}
