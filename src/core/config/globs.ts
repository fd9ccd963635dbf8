import picomatch from 'picomatch';

type Matcher = (path: string) => boolean;

const trimmed = (glob: string): string => glob.replace(/^(?:\.?\/)+|\/+$/g, '').replace(/^\.?$/, '**');

function matcherOf(globs: string[], nocase: boolean): Matcher {
  const matches = picomatch([...globs, ...globs.map((glob) => `${glob}/**`)], { dot: true, nocase });
  // A file name may contain a line break, which a glob's wildcards would not match.
  return (path) => matches(path.replace(/[\n\r\u2028\u2029]/g, '_'));
}

/** Expands a pattern into every glob that a person may have meant by it. */
function variantsOf(glob: string): string[] {
  const bare = trimmed(glob);
  if (bare.startsWith('!')) return [bare];
  const alternatives = /^\{([^{}]*,[^{}]*)\}$/.exec(glob)?.[1]?.split(',').filter(Boolean);
  if (alternatives) return [bare, ...alternatives.flatMap(variantsOf)];
  // Web frameworks name folders `(admin)` and `[id]`.
  const forms = [bare, bare.replace(/(?<!\\)[()]/g, '\\$&'), bare.replace(/(?<!\\)[()[\]]/g, '\\$&')];
  // In a workflow's `paths`, `src/**.js` matches at any depth below src.
  forms.push(...forms.map((form) => form.replace(/(?<=\/)\*\*(?=[^/*])/g, '**/*')));
  const hasSlash = glob.replace(/\/+$/, '').includes('/');
  return [...new Set(forms)].flatMap((form) => (hasSlash ? form : [form, `**/${form}`]));
}

/**
 * Matches the patterns that select files: a check's or a lens's `paths`, and `protect.paths`. As in .gitignore, a
 * pattern without a slash matches at any depth, and a folder matches everything in it. Case is ignored by default.
 */
export function globMatcher(globs: string[], { ignoreCase = true } = {}): Matcher {
  const variants = globs.flatMap(variantsOf);
  // Ignoring case makes a negation match less, so both are tried.
  const [exact, loose] = [matcherOf(variants, false), matcherOf(variants, ignoreCase)];
  return (path) => exact(path) || loose(path);
}

/**
 * Matches patterns from the root only. It is for those that lift a protection, where matching too much is the danger.
 */
export function rootedMatcher(globs: string[]): Matcher {
  return matcherOf(
    globs.map((glob) => glob.replace(/^\.?\/|\/$/g, '') || '**'),
    true,
  );
}

/** The patterns that match none of these files. */
export function unmatchedGlobs(
  globs: string[],
  files: string[],
  matcherFor: (globs: string[]) => Matcher = globMatcher,
): string[] {
  return globs.filter((glob) => !files.some(matcherFor([glob])));
}
