import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { z } from 'zod';
import { Stop } from '../core/stop.js';
import { GITHUB_WORDING } from '../core/wording.js';
import { decodeText } from '../text/decode.js';
import { splitDescription } from '../text/similarity.js';
import type { Git } from '../workspace/git/git.js';
import { NO_BATCH_READER } from './batch.js';
import type { Author, Comment, Forge, Issue, Pull } from './forge.js';
import { findOrCreateRecords, type LocalRecords, readRecords, type StoredPost, saveRecords } from './local-records.js';
import { NO_NOTIFICATIONS } from './notifications.js';
import { NO_RELATIONS } from './relations.js';

/** Keeps ids unique across a clone's pieces of work, as they are on GitHub. */
const IDS_PER_ISSUE = 100_000;

export interface LocalOptions {
  git: Git;
  root: string;
  /** A folder under `.git`, with one file for each piece of work. */
  folder: string;
  branch: string;
  user: string;
}

/** A forge with a single issue, stored in a file. Its pull request is a branch in the clone, and it has no CI. */
export function localForge(
  options: LocalOptions & ({ description: string } | { number: number }),
): Forge & { number: number; reviewTexts(): string[] } {
  const { git, root, folder } = options;
  const records =
    'description' in options ? findOrCreateRecords(folder, options.description) : readRecords(folder, options.number);
  const author: Author = { login: options.user, bot: false };
  const toComment = (post: z.infer<typeof StoredPost>): Comment => ({ ...post, author, url: '' });
  const noOp = async (): Promise<undefined> => undefined;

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
    const found = findStoredPull(number) as LocalRecords['pulls'][number];
    const head = await readBranchHead(found.branch);
    const merged =
      (await git.tryRun(['merge-base', '--is-ancestor', head ?? found.head, `refs/heads/${found.base}`])) !== undefined;
    const open = head ? 'open' : 'closed';
    const fixed = { url: '', author, fork: false, conflicted: false, labels: [] };
    return { ...found, ...fixed, head: head ?? found.head, state: merged ? 'merged' : open };
  }

  function issue(): Issue {
    const { title, body } = splitDescription(records.words);
    return { number: records.number, title, body, open: true, labels: [], isPull: false };
  }

  return {
    local: true,
    wording: GITHUB_WORDING,
    signing: null,
    copilot: null,
    number: records.number,
    reviewTexts: () => records.reviews.map(({ body }) => body),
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
    readIssue: async () => issue(),
    listComments: async (number) => records.comments.filter(({ on }) => on === number).map(toComment),
    readComment: async (id) => records.comments.filter((post) => post.id === id).map(toComment)[0],
    wasEdited: async () => false,
    addComment: async (number, body) => add(records.comments, number, body),
    editComment: async (id, body) =>
      update(
        records.comments.find((post) => post.id === id),
        { body },
      ),
    react: noOp,
    setLabel: noOp,
    rateLimitWaits: () => 0,
    ...NO_BATCH_READER,
    ...NO_RELATIONS,
    ...NO_NOTIFICATIONS,

    host: null,
    isPublic: async () => false,
    isAttachment: () => false,
    downloadAttachment: async () => ({ why: 'is not fetched for local work' }),
    searchIssues: async () => [],
    listNewestIssues: async () => [],
    findIssue: noOp,
    async openIssue() {
      throw new Stop(
        'usage',
        'Local work has nowhere to file an issue.',
        'Use a clone with a GitHub remote, and a token.',
      );
    },

    readPull,
    listPulls: (branch) =>
      Promise.all(
        records.pulls
          .filter((found) => found.branch === branch)
          .map(({ number }) => readPull(number))
          .reverse(),
      ),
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
      return inline.length === 0;
    },
    listThreads: async () => [],
    resolveThread: noOp,

    readEnvironment: noOp,
    listGateDecisions: async () => [],
    readRunState: async () => ({ live: false, attempt: 1 }),
    cancelRun: noOp,
    isWithinDailyCap: async () => true,
    readCallerFile: async () => undefined,
    dispatch: noOp,
    readCi: async () => null,
    runsOnEveryPush: async () => false,
    rerunFailedJobs: async () => false,
    saveLog: async () => false,
    runUrl: () => null,
    compareUrl: () => null,
  };
}
