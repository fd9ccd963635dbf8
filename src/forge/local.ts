import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { z } from 'zod';
import { Stop } from '../core/stop.js';
import { GITHUB_WORDING } from '../core/wording.js';
import { decodeText } from '../text/decode.js';
import { splitDescription } from '../text/similarity.js';
import type { Git } from '../workspace/git.js';
import { NO_GLANCES } from './batch.js';
import type { Author, Comment, Forge, Issue, Pull } from './forge.js';
import { type Note, type Records, readRecords, recordsFor, saveRecords } from './local-records.js';
import { NO_COURTESIES } from './notifications.js';
import { NO_RELATIONS } from './relations.js';

/** Ids are unique across a clone's pieces of work, as they are on GitHub. */
const IDS_PER_ISSUE = 100_000;

export interface LocalOptions {
  git: Git;
  root: string;
  /** A folder under `.git`, with one file for each piece of work. */
  folder: string;
  branch: string;
  user: string;
}

/** A forge of one issue, kept in a file. Its pull request is a branch in the clone, and it has no CI. */
export function localForge(
  options: LocalOptions & ({ description: string } | { number: number }),
): Forge & { number: number; reviewTexts(): string[] } {
  const { git, root, folder } = options;
  const records =
    'description' in options ? recordsFor(folder, options.description) : readRecords(folder, options.number);
  const author: Author = { login: options.user, bot: false };
  const toComment = (note: z.infer<typeof Note>): Comment => ({ ...note, author, url: '' });
  const nothing = async (): Promise<undefined> => undefined;

  const save = (): void => saveRecords(folder, records);

  function add(notes: Records['comments'], on: number, body: string): Comment {
    const note = {
      id: records.number * IDS_PER_ISSUE + notes.length + 1,
      on,
      body,
      createdAt: new Date().toISOString(),
    };
    notes.push(note);
    save();
    return toComment(note);
  }

  function change<T extends object>(record: T | undefined, changes: Partial<T>): void {
    Object.assign(record ?? {}, changes);
    save();
  }

  const branchHead = (branch: string): Promise<string | undefined> =>
    git.attempt(['rev-parse', '--verify', '--quiet', `refs/heads/${branch}^{commit}`]);
  const stored = (number: number): Records['pulls'][number] | undefined =>
    records.pulls.find((pull) => pull.number === number);

  async function pull(number: number): Promise<Pull> {
    const found = stored(number) as Records['pulls'][number];
    const head = await branchHead(found.branch);
    const merged =
      (await git.attempt(['merge-base', '--is-ancestor', head ?? found.head, `refs/heads/${found.base}`])) !==
      undefined;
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
    repository: async () => ({ name: root, defaultBranch: options.branch, isPublic: false, policyUrl: null }),
    // The user's own settings count as they stand, committed or not.
    readFile: async (path) => (existsSync(join(root, path)) ? decodeText(readFileSync(join(root, path))) : undefined),
    branchHead,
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
    issue: async () => issue(),
    comments: async (number) => records.comments.filter(({ on }) => on === number).map(toComment),
    comment: async (id) => records.comments.filter((note) => note.id === id).map(toComment)[0],
    wasEdited: async () => false,
    addComment: async (number, body) => add(records.comments, number, body),
    editComment: async (id, body) =>
      change(
        records.comments.find((note) => note.id === id),
        { body },
      ),
    react: nothing,
    setLabel: nothing,
    rateLimitWaits: () => 0,
    ...NO_GLANCES,
    ...NO_RELATIONS,
    ...NO_COURTESIES,

    host: null,
    isPublic: async () => false,
    isAttachment: () => false,
    attachment: async () => ({ why: 'is not fetched for local work' }),
    searchIssues: async () => [],
    newestIssues: async () => [],
    findIssue: nothing,
    async openIssue() {
      throw new Stop(
        'usage',
        'Local work has nowhere to file an issue.',
        'Use a clone with a GitHub remote, and a token.',
      );
    },

    pull,
    pulls: (branch) =>
      Promise.all(
        records.pulls
          .filter((found) => found.branch === branch)
          .map(({ number }) => pull(number))
          .reverse(),
      ),
    async openPull(opening) {
      const number = records.number * IDS_PER_ISSUE + records.pulls.length + 1;
      records.pulls.push({ ...opening, number, draft: true, head: (await branchHead(opening.branch)) ?? '' });
      save();
      return pull(number);
    },
    editPull: async (number, body) => change(stored(number), { body }),
    setDraft: async (number, draft) => change(stored(number), { draft }),
    reviews: async (number) =>
      records.reviews
        .filter(({ on }) => on === number)
        .map((note) => ({ ...toComment(note), requestsChanges: false, approves: false })),
    async postReview(number, { body, inline }) {
      if (inline.length === 0) add(records.reviews, number, body);
      return inline.length === 0;
    },
    threads: async () => [],
    resolveThread: nothing,

    environment: nothing,
    gateDecisions: async () => [],
    runState: async () => ({ live: false, attempt: 1 }),
    cancelRun: nothing,
    isWithinDailyCap: async () => true,
    callerFile: async () => undefined,
    dispatch: nothing,
    ci: async () => null,
    hearsPushes: async () => false,
    rerunFailedJobs: async () => false,
    saveLog: async () => false,
    runUrl: () => null,
    compareUrl: () => null,
  };
}
