import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { Git } from '../git/git.js';
import { type Commit, isBlob } from './commits.js';
import { formatPaths, type Violation } from './violation.js';

/**
 * The commit's files that its own attributes put in LFS. git before 2.40 can read a commit's attributes only from an
 * index.
 */
async function listLfsFiles(git: Git, { id, entries }: Commit): Promise<string[]> {
  const folder = await mkdtemp(join(tmpdir(), 'fix-issue-index-'));
  try {
    const variables = { GIT_INDEX_FILE: join(folder, 'index') };
    await git.run(['read-tree', id], { variables });
    const input = entries.flatMap((entry) => (isBlob(entry) ? `${entry.path}\0` : [])).join('');
    const fields = (await git.run(['check-attr', '--cached', '-z', '--stdin', 'filter'], { variables, input })).split(
      '\0',
    );
    return fields.filter((_path, at) => at % 3 === 0 && fields[at + 2] === 'lfs');
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}

/**
 * Refuses files that LFS tracks. We upload nothing to LFS, so they would arrive as raw bytes or as dangling pointers.
 */
export async function findLfsViolation(git: Git, commits: Commit[]): Promise<Violation | undefined> {
  if (commits.length === 0) return undefined;
  const search = ['grep', '--quiet', '--fixed-strings', 'filter=lfs', ...commits.map(({ id }) => id)];
  const variables = { GIT_LITERAL_PATHSPECS: '0' };
  const { exitCode } = await git.exec([...search, '--', ':(top,glob)**/.gitattributes'], { variables });
  if (exitCode === 1) return undefined;
  for (const commit of commits) {
    const paths = await listLfsFiles(git, commit);
    if (paths.length > 0) {
      return { kind: 'lfs', commit, cause: `The change writes ${formatPaths(paths)}, and Git LFS is not supported.` };
    }
  }
  return undefined;
}
