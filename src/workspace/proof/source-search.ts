// Finds out whether a test runs the fixed code, or only searches its text.

import { posix } from 'node:path';
import parseDiff from 'parse-diff';
import { isCodeFile } from '../../core/checks/test-files.js';
import type { Repository } from '../git/repository.js';
import type { TempCommits } from './temp-commits.js';

export interface ProofCommits {
  base: string;
  /** The base with the test added. */
  red: string;
  head: string;
}

const READS_FILE =
  /readFile|read_?text|read_?to_?string|readString|readAll|\bopen\(|\b(?:File|IO)\.read|file_get_contents|include_(?:str|bytes)!|\b(?:[ef]?grep|rg|cat|awk|sed)\s/i;
const FINDS_SOURCE =
  /\bgetsource|\.__file__|require\.resolve\(|\w\.toString\(\)(?:\.(?:includes|match|indexOf)\(|, *\/)/;
const LISTS_FOLDER = /readdir|read_dir|listdir|scandir|iterdir|glob|walk|\bgrep +-\w*r|\brg\s/i;
const IMPORTS =
  /^\s*(?:import|from|use|using|require|require_once|#include)\b[^;]*;?\s*$|^[^(]*\brequire\([^()]*\)[^(]*$/;
const NOT_CODE = ')( not code )(';

const addedLines = (diff: string): string[] =>
  parseDiff(diff)
    .flatMap(({ chunks }) => chunks.flatMap(({ changes }) => changes))
    .flatMap(({ type, content }) => (type === 'add' ? content.slice(1) : []));

/** The source files that the fix changes. */
export async function listFixedSources(
  repository: Repository,
  { red, head }: ProofCommits,
  isTest: (path: string) => boolean,
): Promise<string[]> {
  const changed = (await repository.listChangedFiles(red, head)).map(({ path }) => path);
  return changed.filter((path) => isCodeFile(path) && !isTest(path));
}

/** The fix's source files that the test's new lines, or its command, seem to read as text. */
export async function findSourcesReadAsText(
  repository: Repository,
  { base, red }: ProofCommits,
  { run, sources }: { run: string; sources: string[] },
): Promise<string[]> {
  const lines = [run, ...addedLines(await repository.diff(base, red))].filter(
    (line) => READS_FILE.test(line) || !IMPORTS.test(line),
  );
  if (lines.some((line) => FINDS_SOURCE.test(line))) return sources;
  if (!lines.some((line) => READS_FILE.test(line))) return [];
  const words = new Set(lines.flatMap((line) => line.match(/[\w.-]+/g) ?? []));
  const listed = new Set(lines.flatMap((line) => (LISTS_FOLDER.test(line) && line.match(/[\w.-]+/g)) || []));
  const isListed = (path: string): boolean => path.split('/').some((folder) => listed.has(folder));
  return sources.filter((path) => words.has(posix.basename(path)) || isListed(path));
}

function commentMark(path: string): string {
  if (/\.(?:py|rb|sh|bash|exs?|pl|pm|r|jl)$/i.test(path)) return '#';
  return /\.(?:lua|hs)$/.test(path) ? '--' : '//';
}

/**
 * Creates commits that contain the fix's text in a form that cannot run. A test that passes on one does not test the
 * fix.
 */
export async function createProbeCommits(
  { repository, tempCommits }: { repository: Repository; tempCommits: TempCommits },
  { red, head }: ProofCommits,
  sources: string[],
): Promise<{ commit: string; title: string }[]> {
  const [broken, commented] = [new Map<string, string>(), new Map<string, string>()];
  for (const path of sources) {
    const [before, after] = [await repository.readFile(red, path), await repository.readFile(head, path)];
    const [first, ...rest] = after?.split('\n') ?? [];
    if (first !== undefined) broken.set(path, [first, NOT_CODE, ...rest, NOT_CODE, ''].join('\n'));
    const comments = addedLines(await repository.diff(red, head, [path])).map((line) => `${commentMark(path)} ${line}`);
    if (before !== undefined) commented.set(path, [before, ...comments, ''].join('\n'));
  }
  return [
    ...(broken.size > 0
      ? [{ commit: await tempCommits.createFromTexts(head, broken), title: "with syntax errors in the fix's files" }]
      : []),
    { commit: await tempCommits.createFromTexts(red, commented), title: "with the fix's lines turned into comments" },
  ];
}
