import { z } from 'zod';
import type { Git } from '../../workspace/git/git.js';
import { listSubmodules } from '../../workspace/git/submodules.js';
import type { Tree } from '../../workspace/tree/tree.js';
import { GrepResults } from './grep-results.js';
import { clampedInt } from './input.js';
import { inAnyFolder, MAX_LISTED } from './listing.js';
import { type Tool, ToolError, tool } from './tool.js';
import { findUtf16Candidates, searchUtf16Copies } from './utf16-copies.js';

const TIMEOUT_MS = 30_000;
const MAX_CONTEXT = 20;

const TRACKED_BUT_IGNORED = ['ls-files', '-z', '--cached', '--ignored', '--exclude-standard'];

const ONE_LINE_AT_A_TIME =
  'grep matches one line at a time. Search for one of the lines, and set `context` to see the others.';

/** Expands `{a,b}`, which git's globs lack and would report as "no match". Two sets are enough in practice. */
function expandBraces(glob: string, sets = 2): string[] {
  const [, before, choices, after] = /^(.*?)\{([^{}]*)\}(.*)$/.exec(glob) ?? [];
  if (choices === undefined || sets === 0) return [glob];
  return choices.split(',').flatMap((choice) => expandBraces(`${before}${choice}${after}`, sets - 1));
}

function pathspecsFor(path: string | undefined): string[] {
  if (!path) return [];
  const isGlob = /\*|\{.*,.*\}/.test(path);
  if (!isGlob) return [`:(literal)${path}`];
  // Brackets may be a class, or part of a folder's name, as in `app/[id]/*.tsx`.
  const globs = expandBraces(path).flatMap((glob) => [glob, glob.replaceAll('[', '\\[')]);
  return [...new Set(globs)].map((glob) => `:(glob)${inAnyFolder(glob)}`);
}

function pathspecsWithout(path: string): string[] {
  const globs = expandBraces(path.replace(/\/+$/, '')).map(inAnyFolder);
  return [
    `:(exclude,literal)${path}`,
    ...globs.flatMap((glob) => [`:(exclude,glob)${glob}`, `:(exclude,glob)${glob}/**`]),
  ];
}

/** Whether the pattern asks for a line break. `\\n` does not, nor does a class such as `[^\n]`. */
function hasLineBreak(pattern: string): boolean {
  const tokens = pattern.match(/\\.|\[\^(?:\\.|[^\]\\])*\]/g) ?? [];
  return pattern.includes('\n') || tokens.some((token) => token === '\\n' || token === '\\R');
}

/** The usual ways to write "any character" or "any white space", line breaks included. */
const MAY_SPAN_LINES = /\(\?[a-z]*s[a-z]*[):]|\[\\s\\S\]|\[\\S\\s\]|\\s[*+]/;

/** Lets `$` match before a Windows line ending. */
const ANY_LINE_ENDING = '(*ANYCRLF)';

/** Those of the files that hold text. git also calls a file binary if `.gitattributes` hides its diff, as for lock files. */
async function keepTextFiles({ git }: Tree, paths: string[]): Promise<string[]> {
  if (paths.length === 0) return [];
  const entries = await git.list(['ls-files', '-z', '--eol', '--cached', '--others', '--', ...paths]);
  return entries.flatMap((entry) => /^i\/\S* +w\/(?!-text)[^\t]*\t(.*)$/s.exec(entry)?.[1] ?? []);
}

/** Says which submodules a search of this path left out, so that no match is not taken for no such code. */
async function describeSubmodules({ git }: Tree, path = ''): Promise<string> {
  const searched = inAnyFolder(`${path}/`).replace(/\*.*|^\/$/, '');
  const folders = (await listSubmodules(git)).filter(
    (folder) => `${folder}/`.startsWith(searched) || searched.startsWith(`${folder}/`),
  );
  return folders.length > 0 ? ` Submodules are not searched: ${folders.slice(0, 10).join(', ')}.` : '';
}

export function grepTool(tree: Tree): Tool {
  let utf16Files: Promise<string[]> | undefined;
  return tool({
    name: 'grep',
    description:
      'Searches tracked files and new files that git does not ignore for a Perl-style regular expression, one line at a time. When there are ' +
      'many matches, it shows the first few of each file.',
    input: z.object({
      pattern: z.string().min(1).max(1000),
      path: z.string().max(300).optional().describe('A file, a folder or a glob such as *.py.'),
      exclude: z.array(z.string().min(1).max(300)).max(20).optional().describe('Files, folders or globs to leave out.'),
      context: clampedInt(0, MAX_CONTEXT).optional().describe(`Lines to show around each match, up to ${MAX_CONTEXT}.`),
      filesOnly: z.boolean().optional().describe('List only the files, each with its number of matches.'),
      perFile: clampedInt(1, MAX_LISTED).optional().describe('The most matches to show from one file.'),
    }),
    subject: ({ pattern }) => pattern,
    async run({ pattern, path, exclude = [], context = 0, filesOnly, perFile }) {
      if (hasLineBreak(pattern)) throw new ToolError(`The pattern has a line break, but ${ONE_LINE_AT_A_TIME}`);
      const scope = pathspecsFor(path);
      const call = { timeoutMs: TIMEOUT_MS, variables: { GIT_LITERAL_PATHSPECS: '0' } };
      const flags = ['-n', '-z', '--column', '--no-textconv', `--context=${filesOnly ? 0 : context}`];
      const results = new GrepResults(context);
      const pathspecs = [...scope, ...exclude.flatMap(pathspecsWithout)];
      let expression = ['-P', '-e', pattern.includes('$') ? ANY_LINE_ENDING + pattern : pattern];
      const search = (git: Git, modes: string[], paths = pathspecs, only?: Set<string>) =>
        git.exec(['grep', ...modes, ...flags, ...expression, '--', ...paths], {
          ...call,
          onOutput: (piece) => results.add(piece, only),
        });
      let found = await search(tree.git, ['--untracked']);
      if (/USE_LIBPCRE/.test(found.stderr)) {
        expression = ['-E', '-e', pattern];
        found = await search(tree.git, ['--untracked']);
      }
      if (found.exitCode > 1)
        throw new ToolError(`The search failed: ${found.stderr.replace(ANY_LINE_ENDING, '').trim()}`);
      // With `--untracked`, git skips an ignored file even if it is committed.
      const ignored = await tree.git.listWhere([...TRACKED_BUT_IGNORED, '--', ...pathspecs], Boolean, call);
      if (ignored.length > 0) await search(tree.git, [], pathspecs, new Set(ignored));
      const withheld = (await keepTextFiles(tree, results.withheld)).map((file) => `:(literal)${file}`);
      if (withheld.length > 0) await search(tree.git, ['--untracked', '--no-exclude-standard', '--text'], withheld);
      utf16Files ??= findUtf16Candidates(tree);
      await searchUtf16Copies(tree, await utf16Files, (folder) => search(tree.git.inFolder(folder), ['--no-index']));
      if (!results.isEmpty) return filesOnly ? results.asFiles() : results.asLines(perFile);

      const listed = ['ls-files', '--cached', '--others', '--exclude-standard', '--', ...scope];
      const submodules = await describeSubmodules(tree, path);
      if (path && !(await tree.git.tryRun(listed, call))) throw new ToolError(`No file matches ${path}.${submodules}`);
      return (
        (MAY_SPAN_LINES.test(pattern) ? `No match within a line: ${ONE_LINE_AT_A_TIME}` : 'No match.') + submodules
      );
    },
  });
}
