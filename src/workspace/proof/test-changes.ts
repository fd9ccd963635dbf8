import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { checkPartsOf, isRunBy } from '../../core/checks/check-definitions.js';
import { type TestChange, testChangesIn } from '../../core/checks/test-changes.js';
import { definesChecks, isTestFile } from '../../core/checks/test-files.js';
import { isBinary, patchesOf } from '../../text/diff-parts.js';
import { diffUtf16File } from '../diff/utf16-diff.js';
import type { Repository } from '../git/repository.js';

interface Span {
  base: string;
  head: string;
}

type Commands = { run: string; cwd?: string | undefined }[];

/** The changed files that alter what a check does, such as its script or the test runner's settings. */
export async function findChangedDefinitions(
  repository: Repository,
  { base, head, files }: Span & { files: string[] },
  commands: Commands,
): Promise<string[]> {
  const changed: string[] = [];
  for (const path of files) {
    const partsOf = checkPartsOf(path);
    const partsAt = async (commit: string): Promise<string | undefined> =>
      partsOf?.((await repository.readFile(commit, path)) ?? '');
    const isScript = !isTestFile(path) && commands.some((command) => isRunBy(path, command));
    if (definesChecks(path) || isScript || (await partsAt(base)) !== (await partsAt(head))) changed.push(path);
  }
  return changed;
}

/** Finds everything that a change does to the project's tests and checks, without a model. */
export async function findTestChanges(repository: Repository, span: Span, commands: Commands): Promise<TestChange[]> {
  const files = (await repository.listChangedFiles(span.base, span.head)).map(({ path }) => path);
  const definitions = await findChangedDefinitions(repository, { ...span, files }, commands);
  return [
    ...testChangesIn(await diffWithUtf16Tests(repository, span)),
    ...definitions.map((file): TestChange => ({ kind: 'definition', file, line: null })),
  ];
}

/**
 * The diff, with UTF-16 test files decoded. git treats them as binary, and would not show what happened to their tests.
 */
async function diffWithUtf16Tests(repository: Repository, { base, head }: Span): Promise<string> {
  let diff = '';
  for (const patch of patchesOf(await repository.diff(base, head))) {
    const mayBeUtf16 = isBinary(patch) && isTestFile(patch.oldPath ?? patch.path);
    const scratch = mayBeUtf16 && (await mkdtemp(join(tmpdir(), 'fix-issue-diff-')));
    try {
      const decoded = scratch && (await diffUtf16File(repository.git, patch, { base, head, scratch }));
      diff += decoded ? `${Buffer.from(decoded, 'latin1').toString().trimEnd()}\n` : patch.text;
    } finally {
      if (scratch) await rm(scratch, { recursive: true, force: true });
    }
  }
  return diff;
}
