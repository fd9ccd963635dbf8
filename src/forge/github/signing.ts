import { isUtf8 } from 'node:buffer';
import { z } from 'zod';
import { ObjectId } from '../../core/digest.js';
import type { Signing, TreeEdit } from '../signing.js';
import { type Api, ignoreStatus } from './api.js';
import type { AsAuthor } from './author.js';

/** GitHub times out on large requests for a tree. */
const ENTRIES_PER_REQUEST = 100;
const MAX_INLINE_BYTES = 50_000;

const Rules = z.array(z.object({ type: z.string() }));
const Written = z.object({ sha: ObjectId });
const WrittenCommit = Written.extend({ verification: z.object({ verified: z.boolean(), reason: z.string() }) });

/** Small text files go inline in the tree request, since GitHub allows few requests that create something. */
const isPlainText = (content: Buffer): boolean =>
  content.length > 0 && content.length <= MAX_INLINE_BYTES && isUtf8(content) && !/[^\P{C}\t\n]/u.test(`${content}`);

/**
 * Splits edits into requests. A file that is replaced by a folder of the same name, or the reverse, is deleted in an
 * earlier request.
 */
function splitIntoRequests(edits: TreeEdit[]): TreeEdit[][] {
  const written = edits.filter(({ content }) => content !== null);
  const isInTheWay = ({ path }: TreeEdit): boolean =>
    written.some((other) => other.path.startsWith(`${path}/`) || path.startsWith(`${other.path}/`));
  const deleted = edits.filter(({ content }) => content === null);
  return [deleted.filter(isInTheWay), [...written, ...deleted.filter((edit) => !isInTheWay(edit))]].flatMap((group) =>
    Array.from({ length: Math.ceil(group.length / ENTRIES_PER_REQUEST) }, (_, index) =>
      group.slice(index * ENTRIES_PER_REQUEST, (index + 1) * ENTRIES_PER_REQUEST),
    ),
  );
}

/**
 * GitHub signs only commits that a bot makes in its own name, so the job's token always makes them. The push token or
 * App only moves the branch, which is what starts CI.
 */
export function githubSigning(api: Api, asAuthor: AsAuthor): Signing {
  // Creating a git object twice is harmless, so this may be retried.
  const createObject = <T>(kind: string, schema: z.ZodType<T>, body: object): Promise<T> =>
    api.call(`POST /repos/{owner}/{repo}/git/${kind}`, schema, {
      owner: api.connection.owner,
      repo: api.connection.repo,
      ...body,
    });

  async function createEntry({ path, mode, content }: TreeEdit): Promise<object> {
    const entry = { path, mode, type: mode === '160000' ? 'commit' : 'blob' };
    if (!Buffer.isBuffer(content)) return { ...entry, sha: content };
    if (isPlainText(content)) return { ...entry, content: `${content}` };
    const { sha } = await createObject('blobs', Written, { content: content.toString('base64'), encoding: 'base64' });
    return { ...entry, sha };
  }

  return {
    async isRequiredOn(branch) {
      // GitHub refuses this request if the repository's plan has no rulesets.
      const rules = await ignoreStatus([403, 404], api.list('/rules/branches/{branch}', Rules, { branch }));
      return rules?.some(({ type }) => type === 'required_signatures') ?? false;
    },
    async writeTree(from, edits) {
      let tree = from;
      for (const request of splitIntoRequests(edits)) {
        const entries = [];
        for (const edit of request) entries.push(await createEntry(edit));
        tree = (await createObject('trees', Written, { base_tree: tree, tree: entries })).sha;
      }
      return tree;
    },
    async writeCommit(commit) {
      const { sha, verification } = await createObject('commits', WrittenCommit, commit);
      return { id: sha, ...(!verification.verified && { unsigned: verification.reason }) };
    },
    moveBranch: (branch, sha, exists) =>
      asAuthor({ contents: 'write' }, (author) =>
        exists
          ? author.write('PATCH', '/git/refs/{ref}', { ref: `heads/${branch}`, sha, force: false })
          : author.write('POST', '/git/refs', { ref: `refs/heads/${branch}`, sha }),
      ),
  };
}
