// Finds the commit that brought in a bug, by blaming the lines of code that its fix changed.

import { isCodeFile, isTestFile } from '../../../core/checks/test-files.js';
import { kindOfFile } from '../../../core/hunks/files.js';
import { splitHunks } from '../../../text/source/split-hunks.js';
import { type CodeToken, codeTokens } from '../../../text/source/tokens.js';
import type { Git } from '../../../workspace/git/git.js';
import type { Repository } from '../../../workspace/git/repository.js';
import { listCommits, type PastFix, withChangedFiles } from '../history.js';
import { isSmallEnough } from '../past-fixes.js';

/** A line of the blamed commit, with the path and number that it had there. */
export interface BlamedLine {
  file: string;
  line: number;
}

export interface Blame {
  commit: PastFix;
  lines: BlamedLine[];
}

/** How many commits that only reformat or rename are looked past. */
const MAX_REFORMATS = 3;

export const isSourceCode = (path: string): boolean =>
  isCodeFile(path) && !isTestFile(path) && kindOfFile(path) === 'source';

/** The hunks of code that a commit changes in a file. Undefined if the file is new. */
async function hunksOf(git: Git, commit: string, path: string): Promise<ReturnType<typeof splitHunks> | undefined> {
  const [before, after] = [await git.readBytes(`${commit}^`, path), await git.readBytes(commit, path)];
  return before && splitHunks(path, before.toString('latin1'), after?.toString('latin1') ?? '');
}

/** Whether a commit changed these lines only by replacing a name throughout the file. */
async function onlyRenames(git: Git, commit: string, path: string, lines: number[]): Promise<boolean> {
  const read = async (at: string): Promise<CodeToken[]> =>
    codeTokens(path, (await git.readBytes(at, path))?.toString('latin1') ?? '');
  const [before, after] = [(await read(`${commit}^`)).map(({ text }) => text), await read(commit)];
  const remaining = new Set(after.map(({ text }) => text));
  const gone = before.filter((text) => /^[a-z_$]/i.test(text) && !remaining.has(text));
  // A name that was used only once may have been swapped for another function, and that can be the bug.
  const renamed = new Set(gone.filter((text, index) => gone.indexOf(text) !== index));
  return lines.every((line) => {
    const wanted = after.filter((token) => token.line === line);
    return before.some((_, start) => {
      const old = before.slice(start, start + wanted.length);
      const matches = wanted.every(({ text }, index) => text === old[index] || renamed.has(old[index] ?? ''));
      return matches && old.some((text) => renamed.has(text));
    });
  });
}

/** Says which commit last changed each line. Moves within the file, reformatting and renaming do not count. */
async function blameLines(
  git: Git,
  { at, path, lines }: { at: string; path: string; lines: number[] },
  ignored: string[] = [],
): Promise<(BlamedLine & { commit: string })[]> {
  const flags = ['--line-porcelain', '-w', '-M', '--no-textconv', '--ignore-revs-file='];
  const selection = [...lines.map((line) => `-L${line},${line}`), ...ignored.map((commit) => `--ignore-rev=${commit}`)];
  const output = await git.run(['blame', ...flags, ...selection, at, '--', path]);
  const blamed = [...output.matchAll(/^([0-9a-f]{40,64}) (\d+) \d+.*\n(?:[^\t].*\n)*?filename (.+)$/gm)].map(
    ([, commit = '', line, file = '']) => ({ commit, file, line: Number(line) }),
  );
  const files = new Map(ignored.length < MAX_REFORMATS ? blamed.map(({ commit, file }) => [commit, file]) : []);
  for (const [commit, file] of files) {
    if (ignored.includes(commit)) continue;
    const own = blamed.filter((each) => each.commit === commit).map(({ line }) => line);
    if ((await hunksOf(git, commit, file))?.length === 0 || (await onlyRenames(git, commit, file, own)))
      return blameLines(git, { at, path, lines }, [...ignored, commit]);
  }
  return blamed;
}

/** The commit that wrote most of the lines which a fix changes, or why there is none to review. */
export async function blameFix(repository: Repository, fix: PastFix): Promise<Blame | { why: string }> {
  const { git } = repository;
  const blamed: (BlamedLine & { commit: string })[] = [];
  for (const { path } of fix.files.filter((file) => isSourceCode(file.path) && file.removed > 0)) {
    // A file that is gone was moved or dropped, which says nothing about where the bug was.
    if (!(await git.readBytes(fix.commit, path))) continue;
    const lines = (await hunksOf(git, fix.commit, path))?.flatMap(({ oldLines }) => oldLines) ?? [];
    if (lines.length > 0) blamed.push(...(await blameLines(git, { at: `${fix.commit}^`, path, lines })));
  }
  if (blamed.length === 0) return { why: 'It changes no existing line of code, so there is none to blame.' };
  const linesOf = (id: string): BlamedLine[] =>
    blamed.filter(({ commit }) => commit === id).map(({ file, line }) => ({ file, line }));
  const author = blamed.find(({ commit }) => linesOf(commit).length * 2 > blamed.length)?.commit;
  if (!author) return { why: 'No one commit wrote most of the lines that it changes.' };
  const [past] = await listCommits(git, author, 1);
  if (!past?.parents.length) return { why: "The lines that it changes are as old as this clone's history." };
  const commit = await withChangedFiles(repository, past);
  if (!isSmallEnough(commit.files)) return { why: `The commit that it blames, ${author.slice(0, 10)}, is too large.` };
  return { commit, lines: linesOf(author) };
}
