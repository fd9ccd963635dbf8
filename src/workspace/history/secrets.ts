import type { Config } from '../../core/config/config.js';
import { rootedMatcher } from '../../core/config/globs.js';
import { findSecret, scannableText } from '../../text/secret-scan.js';
import type { Git } from '../git/git.js';
import {
  type Commit,
  type CommitRange,
  isBlob,
  objectIdsOf,
  readCommits,
  readObjectSizes,
  readObjects,
} from './commits.js';
import { CHANGE_LIMITS, findTotalSizeViolation } from './sizes.js';
import { formatPaths, type Violation } from './violation.js';

/**
 * Finds the first secret that a commit of the range adds, in a file, a file name or the message. Every bundle or patch
 * must pass this scan before it leaves a job. A range that is too large to scan is refused too.
 */
export async function scanCommits(git: Git, range: CommitRange, config: Config): Promise<Violation | undefined> {
  const commits = await readCommits(git, range);
  const sizes = await readObjectSizes(git, objectIdsOf(commits));
  return findTotalSizeViolation(commits, sizes) ?? findSecretViolation(git, commits, sizes, config);
}

export async function findSecretViolation(
  git: Git,
  commits: Commit[],
  sizes: Map<string, number>,
  config: Config,
): Promise<Violation | undefined> {
  const wanted = new Set(objectIdsOf(commits));
  const objects = await readObjects(
    git,
    [...sizes].filter(([id]) => wanted.has(id)),
  );
  const textOf = (id: string): string => scannableText(objects.get(id) as Buffer);
  const allowsLookalikes = rootedMatcher(config.allow['secrets-in']);
  for (const commit of commits) {
    const violation = (cause: string): Violation => ({ kind: 'secret', commit, cause });
    const scanOptions = { name: 'commit', lookalikes: true, isKnown: async () => false };
    const added = commit.entries.filter(({ before }) => !before.some(isBlob)).map(({ path }) => path);
    const inName = await findSecret(added.join('\n'), scanOptions);
    if (inName) return violation(`The name of a new file holds ${inName.kind}.`);
    const inMessage = await findSecret(textOf(commit.id), scanOptions);
    if (inMessage) return violation(`A commit message holds ${inMessage.kind}.`);

    const isKnown = existingSecretMatcher(git, commit);
    for (const { id, path } of commit.entries.filter(isBlob)) {
      const found = await findSecret(textOf(id), { name: path, lookalikes: !allowsLookalikes(path), isKnown });
      if (found) return violation(`Line ${found.line} of ${formatPaths([path])} holds ${found.kind}.`);
    }
  }
  return undefined;
}

/**
 * Tells whether a secret was already in the commit's files. That is not a new leak, and must not block editing or
 * moving them.
 */
function existingSecretMatcher(git: Git, { entries }: Commit): (secret: string) => Promise<boolean> {
  let texts: Promise<string[]> | undefined;
  async function read(): Promise<string[]> {
    const earlier = entries.flatMap(({ before }) => before.filter(isBlob).map(({ id }) => id));
    const readable = [...(await readObjectSizes(git, earlier))].filter(([, size]) => size <= CHANGE_LIMITS.fileBytes);
    return [...(await readObjects(git, readable)).values()].map(scannableText);
  }
  return async (secret) => {
    texts ??= read();
    return (await texts).some((text) => text.includes(secret));
  };
}
