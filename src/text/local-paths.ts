// Hides the paths of the user's machine in whatever a run at a terminal posts, since they reveal the user's name and
// projects. In Actions no path is registered, and these functions change nothing.

/** A name that ends in `*` stands for every folder whose name begins like that. */
const replacements = new Map<string, string>();
let patterns: { path: string; pattern: RegExp; replacement: string }[] = [];

/** Folders that name nobody and no project, and that tests and Dockerfiles often mention. */
const COMMON_FOLDER = /^\/[^/]+$|^\/(?:home|Users)\/(?:user|test|node|app|runner|ubuntu|vscode)$|^\/usr\/src\/app$/;

/**
 * Where a path can start: not inside another path or a URL, but after `\n` in JSON, a flag such as `-I`, or a diff's
 * `a`.
 */
const AT_START = String.raw`(?:(?<![\p{L}\p{N}_.~])|(?<=\\[nrt]|\s-[A-Za-z]|\s[ab]|\[[\d;]{0,20}m))`;
const AT_END = String.raw`(?![\p{L}\p{N}]|[-_.]+[\p{L}\p{N}])`;

/** From now on, this folder is written as `replacement` in whatever is posted or committed. */
export function registerLocalPath(folder: string, replacement: string): void {
  replacements.set(folder.replace(/\/+$/, ''), replacement);
  patterns = [...replacements]
    .filter(([path]) => path.startsWith('/'))
    .sort(([a], [b]) => b.length - a.length)
    .map(([path, replacement]) => ({ path, pattern: patternFor(path), replacement }));
}

export const hasLocalPaths = (): boolean => patterns.length > 0;

/** Whether the text has a path that can only have come from this machine. */
export const revealsLocalPath = (text: string): boolean =>
  patterns.some(({ path, pattern }) => !COMMON_FOLDER.test(path) && text.search(pattern) >= 0);

export function withoutLocalPaths(text: string): string {
  return patterns.reduce((rest, { pattern, replacement }) => rest.replace(pattern, () => replacement), text);
}

/** The same for every string of a JSON value, in a copy. Any other object is passed on as it is. */
export function withoutLocalPathsDeep<T>(value: T): T {
  if (typeof value === 'string') return withoutLocalPaths(value) as T;
  if (Array.isArray(value)) return value.map((item: unknown) => withoutLocalPathsDeep(item)) as T;
  if (value === null || typeof value !== 'object' || Object.getPrototypeOf(value) !== Object.prototype) return value;
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, withoutLocalPathsDeep(item)])) as T;
}

function patternFor(path: string): RegExp {
  const [, fixed = '', wildcard] = /^(.*?)(\*)?$/s.exec(path) ?? [];
  const spelt = [...fixed].map(spellingsOf).join('\u200b?');
  if (wildcard) return new RegExp(String.raw`${AT_START}${spelt}(?:[\w-]|\\_)*`, 'gu');
  // A top-level folder, such as /app or /root, identifies nobody, and may just as well be a web route.
  const isAtTop = path.lastIndexOf('/') === 0;
  return new RegExp(`${AT_START}${spelt}${isAtTop ? String.raw`(?=/\.\w)` : AT_END}`, 'gu');
}

/** A pattern for a character, either as it is or as Markdown, JSON, HTML, a shell or a URL escapes it. */
function spellingsOf(character: string): string {
  if (/[A-Za-z0-9]/.test(character)) return character;
  const hex = (character.codePointAt(0) ?? 0).toString(16);
  const percent = [...Buffer.from(character)].map((byte) => `%${byte.toString(16).toUpperCase()}`).join('');
  const entity = { '&': '|&amp;', '<': '|&lt;', '>': '|&gt;' }[character] ?? '';
  const escapes = character === '/' ? '' : String.raw`\\{0,4}`;
  return String.raw`(?:\\u${hex.padStart(4, '0')}|${percent}${entity}|${escapes}\u{${hex}})`;
}
