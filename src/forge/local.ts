import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { z } from 'zod';
import type { ConfigPaths } from '../core/config/locations.js';
import { Stop } from '../core/stop.js';
import { issueThread, pullThread, type Thread } from '../core/thread.js';
import { threadName, type Wording } from '../core/wording.js';
import { decodeText } from '../text/decode.js';
import { splitDescription } from '../text/similarity.js';
import type { Git } from '../workspace/git/git.js';
import { createForge } from './adapter.js';
import type { Forge } from './forge.js';
import { githubConventions, MAX_TEXT_LENGTH } from './github/conventions.js';
import { findOrCreateRecords, type LocalRecords, readRecords, type StoredPost, saveRecords } from './local-records.js';
import type { Author } from './people.js';
import type { Pull } from './pulls.js';
import type { Comment, Issue } from './threads.js';

/** Keeps ids unique across a clone's pieces of work, as they are on GitHub. */
const IDS_PER_ISSUE = 100_000;

const CONVENTIONS = githubConventions(null);

const missing = (thread: Thread): Stop =>
  new Stop('usage', `${threadName(thread, CONVENTIONS.wording)} is no part of this local work.`, '');

export interface LocalOptions {
  git: Git;
  root: string;
  /** A folder under `.git`, with one file for each piece of work. */
  folder: string;
  branch: string;
  user: string;
  /** Where the configuration is looked for, if not where GitHub has it. */
  configPaths?: ConfigPaths;
  /** The wording of the forge that the clone is from, if that is not GitHub. */
  wording?: Wording;
}

/** A forge with a single issue, stored in a file. Its pull request is a branch in the clone, and it has no optional part. */
export function localForge(
  options: LocalOptions & ({ description: string } | { number: number }),
): Forge & { number: number } {
  const { git, root, folder } = options;
  const records =
    'description' in options ? findOrCreateRecords(folder, options.description) : readRecords(folder, options.number);
  const author: Author = { login: options.user, bot: false };

  function toComment({ on, ...post }: z.infer<typeof StoredPost>): Comment {
    return { ...post, thread: findStoredPull(on) ? pullThread(on) : issueThread(on), author, url: '' };
  }

  const save = (): void => saveRecords(folder, records);

  function add(posts: LocalRecords['comments'], on: number, body: string): Comment {
    const post = {
      id: records.number * IDS_PER_ISSUE + posts.length + 1,
      on,
      body,
      createdAt: new Date().toISOString(),
    };
    posts.push(post);
    save();
    return toComment(post);
  }

  function update<T extends object>(record: T | undefined, changes: Partial<T>): void {
    Object.assign(record ?? {}, changes);
    save();
  }

  const readBranchHead = (branch: string): Promise<string | undefined> =>
    git.tryRun(['rev-parse', '--verify', '--quiet', `refs/heads/${branch}^{commit}`]);
  const findStoredPull = (number: number): LocalRecords['pulls'][number] | undefined =>
    records.pulls.find((pull) => pull.number === number);

  async function readPull(number: number): Promise<Pull> {
    const found = findStoredPull(number);
    if (!found) throw missing(pullThread(number));
    const head = await readBranchHead(found.branch);
    const merged =
      (await git.tryRun(['merge-base', '--is-ancestor', head ?? found.head, `refs/heads/${found.base}`])) !== undefined;
    const open = head ? 'open' : 'closed';
    const fixed = { url: '', author, fork: false, conflicted: false, labels: [] };
    return { kind: 'pull', ...found, ...fixed, head: head ?? found.head, state: merged ? 'merged' : open };
  }

  async function readIssue(thread: Thread): Promise<Issue> {
    if (thread.kind === 'pull' || findStoredPull(thread.number)) {
      const { kind, number, title, body, state } = await readPull(thread.number);
      return { kind, number, title, body, open: state === 'open', labels: [] };
    }
    if (thread.number !== records.number) throw missing(thread);
    const { title, body } = splitDescription(records.words);
    return { ...issueThread(records.number), title, body, open: true, labels: [] };
  }

  const forge = createForge({
    ...CONVENTIONS,
    // No command on the forge is about local work, so its number is not put into one.
    wording: { ...(options.wording ?? CONVENTIONS.wording), about: undefined },
    // Nobody sees a description, so there is no template to fill in.
    paths: { config: options.configPaths ?? CONVENTIONS.paths.config, pullTemplates: [] },
    capabilities: { isShared: false, hostsPulls: false, closesIssues: false, maxTextLength: MAX_TEXT_LENGTH },
    readRepository: async () => ({ name: root, defaultBranch: options.branch, isPublic: false, policyUrl: null }),
    // Reads from the checkout, so that the user's uncommitted settings apply too.
    readFile: async (path) => (existsSync(join(root, path)) ? decodeText(readFileSync(join(root, path))) : undefined),
    readBranchHead,
    async compare(base, head) {
      const [behind = 0, ahead = 0] = (await git.run(['rev-list', '--left-right', '--count', `${base}...${head}`]))
        .split(/\s+/)
        .map(Number);
      const lines = (await git.run(['rev-list', '--parents', `${base}..${head}`])).split('\n').filter(Boolean);
      const commits = lines.map((line) => line.split(' ')).map(([sha = '', ...parents]) => ({ sha, parents, author }));
      return { mergeBase: await git.run(['merge-base', base, head]), ahead, behind, commits };
    },

    canWrite: async () => true,
    isTrusted: async () => true,
    readIssue,
    listComments: async ({ number }) => records.comments.filter(({ on }) => on === number).map(toComment),
    readComment: async ({ id }) => records.comments.filter((post) => post.id === id).map(toComment)[0],
    // Only the user can write here, so an edit changes nobody's words.
    wasEdited: async () => false,
    addComment: async ({ number }, body) => add(records.comments, number, body),
    editComment: async ({ id }, body) =>
      update(
        records.comments.find((post) => post.id === id),
        { body },
      ),

    readPull,
    async listPulls(branch) {
      const stored = records.pulls.filter((found) => !branch || found.branch === branch).reverse();
      const pulls = await Promise.all(stored.map(({ number }) => readPull(number)));
      return pulls.filter(({ state }) => branch || state === 'open');
    },
    async openPull(opening) {
      const number = records.number * IDS_PER_ISSUE + records.pulls.length + 1;
      records.pulls.push({ ...opening, number, draft: true, head: (await readBranchHead(opening.branch)) ?? '' });
      save();
      return readPull(number);
    },
    editPull: async (number, body) => update(findStoredPull(number), { body }),
    setDraft: async (number, draft, body) => update(findStoredPull(number), { draft, ...(body && { body }) }),
    listReviews: async (number) =>
      records.reviews
        .filter(({ on }) => on === number)
        .map((post) => ({ ...toComment(post), requestsChanges: false, approves: false })),
    async postReview(number, { body, inline }) {
      if (inline.length === 0) add(records.reviews, number, body);
      return { refused: inline.map(({ id }) => id) };
    },
  });
  return { ...forge, number: records.number };
}
