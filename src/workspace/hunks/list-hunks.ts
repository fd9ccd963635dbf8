// Lists the hunks of a change's source files, each with a way to make the commit that lacks it.

import { isCodeFile, isFixture } from '../../core/checks/test-files.js';
import { kindOfFile } from '../../core/hunks/files.js';
import type { HunkPlace } from '../../core/hunks/schema.js';
import { hasGeneratedMark, LOCK_FILE, readReviewedDiff } from '../diff/reviewed-diff.js';
import type { Git } from '../git/git.js';
import { DIFF_TREE } from '../git/repository.js';
import { findTestData } from '../proof/test-data.js';
import type { Workspace } from '../workspace.js';

export interface Hunk extends HunkPlace {
  /** Creates `commit` without this hunk. */
  takeOutOf(commit: string): Promise<string>;
}

export interface HunkSource {
  base: string;
  head: string;
  /** The base with the regression test added. Lines that it has are the test's, whichever file they are in. */
  red?: string | undefined;
  /** The test commands, which may name a test's files. */
  run: string;
  isTest(path: string): boolean;
  /** Files that a person has named as source, whatever they look like. */
  isFix?: ((path: string) => boolean) | undefined;
}

export interface ChangeHunks {
  hunks: Hunk[];
  /** The files with other changes that a test may notice, such as manifests, generated files and renames. */
  others: string[];
}

interface ChangedEntry {
  path: string;
  oldPath: string;
  /** False for a symlink or a submodule. */
  isRegular: boolean;
  /** It was renamed, or made executable. No hunk undoes that. */
  isRenamedOrChmodded: boolean;
}

async function listEntries(git: Git, base: string, head: string): Promise<ChangedEntry[]> {
  const fields = await git.list([...DIFF_TREE, '-z', '--find-renames', base, head]);
  const entries: ChangedEntry[] = [];
  while (fields.length > 0) {
    const [status = '', oldPath = ''] = fields.splice(0, 2);
    const path = / R\d+$/.test(status) ? (fields.shift() ?? '') : oldPath;
    const isRenamedOrChmodded = path !== oldPath || /^:100644 100755 /.test(status);
    entries.push({ path, oldPath, isRenamedOrChmodded, isRegular: /^:(?:100\d+|0+) (?:100\d+|0+) /.test(status) });
  }
  return entries;
}

/** One file's hunks. Undefined for a generated or binary file. */
async function listFileHunks(
  { repository, tempCommits }: Workspace,
  { path, oldPath }: ChangedEntry,
  { base, head, red }: HunkSource,
): Promise<Hunk[] | undefined> {
  const read = async (commit: string, file: string): Promise<string | undefined> =>
    (await repository.git.readBytes(commit, file))?.toString('latin1');
  const [before, after] = [(red && (await read(red, path))) ?? (await read(base, oldPath)), await read(head, path)];
  const hunkAt = (line: number, without: () => string | undefined): Hunk => ({
    file: path,
    line,
    takeOutOf(commit) {
      const text = without();
      if (text === undefined) return tempCommits.createFromCommit(commit, base, [path]);
      return tempCommits.createFromBytes(commit, path, Buffer.from(text, 'latin1'));
    },
  });
  const text = after ?? before ?? '';
  if (hasGeneratedMark(text)) return undefined;
  // UTF-16 source cannot be split into lines as bytes.
  if (text.includes('\0')) return isCodeFile(path) ? [hunkAt(1, () => after && before)] : undefined;
  const { hasInlineTests, splitHunks } = await import('../../text/source/split-hunks.js');
  const hunks = splitHunks(path, before ?? '', after ?? '');
  // A new or deleted file is one hunk, which the base's version of the file undoes.
  const isWholeFile = after === undefined || (before === undefined && !hasInlineTests(path, after));
  if (isWholeFile) return hunks.slice(0, 1).map(({ line }) => hunkAt(line, () => undefined));
  return hunks.map(({ line, without }) => hunkAt(line, without));
}

export async function listHunks(workspace: Workspace, source: HunkSource): Promise<ChangeHunks> {
  const { repository, folder } = workspace;
  const { base, head, isTest, isFix = () => false } = source;
  const kindOf = (path: string): string => (isFix(path) ? 'source' : kindOfFile(path));
  const isFixtureData = (path: string): boolean => isFixture(path) && !isCodeFile(path) && !isFix(path);
  const changed = (await listEntries(repository.git, base, head)).filter(
    ({ path }) => !isTest(path) && kindOf(path) !== 'docs' && !isFixtureData(path),
  );
  const candidates = changed.filter(
    ({ path, isRegular }) => isRegular && kindOf(path) === 'source' && !LOCK_FILE.test(path),
  );
  const others = changed.filter((entry) => !candidates.includes(entry)).map(({ path }) => path);
  // These take many git calls, which the usual fix of one source file can do without.
  const isSimple = changed.length <= 1 && candidates.every(({ path }) => isCodeFile(path));
  const paths = candidates.map(({ path }) => path).filter((path) => !isFix(path));
  const generated = isSimple ? [] : (await readReviewedDiff(repository, folder, { base, head, rules: base })).leftOut;
  const testData = isSimple ? [] : (await findTestData(repository, paths, source)).data;

  const hunks: Hunk[] = [];
  for (const entry of candidates.filter(({ path }) => !testData.includes(path))) {
    const found = generated.includes(entry.path) ? undefined : await listFileHunks(workspace, entry, source);
    hunks.push(...(found ?? []));
    if (!found || entry.isRenamedOrChmodded) others.push(entry.path);
  }
  return { hunks, others };
}
