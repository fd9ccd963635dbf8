import type { Change } from '../core/results/index.js';
import { Stop } from '../core/stop.js';
import { CONTINUE, phrase } from '../core/wording.js';
import type { Signing, TreeEdit } from '../forge/signing.js';
import type { Git } from '../workspace/git/git.js';
import type { Repository } from '../workspace/git/repository.js';
import {
  ABSENT,
  type Commit,
  isBlob,
  readCommits,
  readEntriesBetween,
  readObjectsById,
} from '../workspace/history/commits.js';

/** The commits up to `head` that neither `start` nor `base` has. */
export type CommitRange = Pick<Change, 'start' | 'base' | 'head'>;

const TRY_AGAIN = phrase`${CONTINUE} to try again, or set \`sign-commits: false\`.`;

/** The forge made the commit, but did not sign it. */
export class UnsignedCommitError extends Stop {
  constructor(reason: string) {
    super(
      'forge',
      `GitHub did not sign the commits (${reason}), so nothing was pushed.`,
      phrase`It signs only for the workflow's token or an App's, and not for a person's. ${TRY_AGAIN}`,
    );
  }
}

async function readEdits(git: Git, commit: Commit, parent: string): Promise<TreeEdit[]> {
  // The forge already has the files that a merge takes unchanged from another parent.
  const fresh = commit.entries.filter(isBlob).map(({ id }) => id);
  const contents = await readObjectsById(git, fresh);
  const entries = commit.parents.length > 1 ? await readEntriesBetween(git, parent, commit.id) : commit.entries;
  return entries.map(({ path, mode, id, before }) =>
    mode === ABSENT
      ? { path, mode: before[0]?.mode as string, content: null }
      : { path, mode, content: contents.get(id) ?? id },
  );
}

/**
 * Has the forge recreate each commit with the same tree and message. Returns the new head, which is on no branch yet.
 */
export async function createSignedCopy(repository: Repository, signing: Signing, change: CommitRange): Promise<string> {
  const { git } = repository;
  const copies = new Map<string, string>();
  for (const commit of await readCommits(git, { head: change.head, known: [change.start, change.base] })) {
    // A merge differs least from the base, which is its last parent.
    const parent = commit.parents.at(-1) as string;
    const tree = await signing.writeTree(await repository.readTreeId(parent), await readEdits(git, commit, parent));
    if (tree !== (await repository.readTreeId(commit.id))) {
      throw new Stop(
        'forge',
        'The files that GitHub would sign are not the ones that were validated, so nothing was pushed.',
        TRY_AGAIN,
      );
    }
    const raw = await git.run(['cat-file', 'commit', commit.id]);
    const message = raw.slice(raw.indexOf('\n\n') + 2);
    const parents = commit.parents.map((id) => copies.get(id) ?? id);
    const { id, unsigned } = await signing.writeCommit({ message, tree, parents });
    if (unsigned) throw new UnsignedCommitError(unsigned);
    copies.set(commit.id, id);
  }
  return copies.get(change.head) ?? change.head;
}
