// The forges that the contract is tested on. To add one, add an entry to `FORGES`.
import { join } from 'node:path';
import { expect } from 'vitest';
import type { Forge } from '../../src/forge/forge.ts';
import { localForge } from '../../src/forge/local.ts';
import { Git } from '../../src/workspace/git/git.ts';
import { startScenario } from '../support/github/scenario.ts';
import { launchGit } from '../support/launcher.ts';
import { connect } from '../unit/forge/connect.ts';
import { startProject } from '../unit/forge/gitlab/connect.ts';
import { GIT_ONLY, newRepository } from '../unit/workspace/clone.ts';

export const FILES = { 'README.md': '# Demo\n' };
export const ISSUE = { title: 'The parser crashes', body: 'It happens on empty input.' };

/** What a forge may lack, and how to tell that it has it. */
export const FEATURES = {
  otherPeople: (forge: Forge) => forge.capabilities.isShared,
  sharedNumbers: (forge: Forge) => forge.syntax.pullSign === '#',
  closingWords: (forge: Forge) => forge.capabilities.closesIssues,
  deleteComment: (forge: Forge) => forge.deleteComment,
  labels: (forge: Forge) => forge.labels,
  reviewThreads: (forge: Forge) => forge.reviewThreads,
  ci: (forge: Forge) => forge.ci,
  tracker: (forge: Forge) => forge.tracker,
  bulkReads: (forge: Forge) => forge.bulkReads,
};
export type Feature = keyof typeof FEATURES;

/** A forge with `FILES` on `main` and `ISSUE` as issue 1, and what people can do there. */
export interface Site {
  forge: Forge;
  /** Commits to a branch, which starts from `main` if it is new. Returns the commit. */
  commit(branch: string, files: Record<string, string>): string;
  merge(pull: { number: number; branch: string }): void;
  /** With `otherPeople`: comments on issue 1 as `maintainer` or as `stranger`. */
  commentAs?(login: string, body: string): void;
  /** With `reviewThreads`: replies in a thread as `maintainer` or as `stranger`, and changes a reply's text. */
  replyAs?(login: string, thread: string, body: string): void;
  editReply?(id: number, body: string): void;
  /** With `ci`: gives a branch's head one job named `test`, which has failed with this log. */
  failCi?(branch: string, log: string): void;
  /** What the test double saw that the real forge would refuse. */
  violations?(): unknown[];
}

export interface ForgeEntry {
  name: string;
  /** A test checks this against the forge itself, so that nothing is left untested by mistake. */
  has: Feature[];
  /** Starts it for one test. */
  start(): Promise<Site>;
}

export const FORGES: ForgeEntry[] = [
  {
    name: 'GitHub',
    has: [
      'otherPeople',
      'sharedNumbers',
      'closingWords',
      'deleteComment',
      'labels',
      'reviewThreads',
      'ci',
      'tracker',
      'bulkReads',
    ],
    async start() {
      const { github } = await startScenario({ files: FILES });
      github.openIssue(ISSUE);
      return {
        forge: connect(github),
        commit: (branch, files) => github.commit(branch, files),
        merge: ({ number }) => void github.mergePull(number),
        commentAs: (user, body) => void github.comment(1, body, { user }),
        replyAs: (user, thread, body) => void github.replyInThread(thread, body, { user }),
        editReply: (id, body) => github.editReply(id, body),
        failCi: (branch, log) => void github.updateCi(branch, [{ name: 'test', conclusion: 'failure', log }]),
        violations: () => github.violations,
      };
    },
  },
  {
    name: 'GitLab',
    has: ['otherPeople', 'closingWords', 'deleteComment', 'labels', 'reviewThreads', 'ci', 'tracker', 'bulkReads'],
    async start() {
      const { gitlab, forge } = await startProject({ files: FILES, prefix: '/gitlab' });
      gitlab.edit('#1', { title: ISSUE.title, description: ISSUE.body });
      return {
        forge,
        commit: (branch, files) => gitlab.commit(branch, files),
        merge: ({ number }) => void gitlab.mergeMergeRequest(number),
        commentAs: (user, body) => void gitlab.comment('#1', body, { user }),
        replyAs: (user, thread, body) => void gitlab.reply(thread, body, { user }),
        editReply: (id, body) => gitlab.editNote(id, body),
        failCi(branch, log) {
          gitlab.setCi([{ name: 'test', status: 'failed', log }]);
          gitlab.runPipeline(branch);
        },
        violations: () => gitlab.violations,
      };
    },
  },
  {
    name: 'the local forge',
    has: ['sharedNumbers'],
    async start() {
      const { root, git, commit } = newRepository(FILES);
      const description = `${ISSUE.title}\n\n${ISSUE.body}`;
      const place = { root, folder: join(root, '.git/work'), branch: 'main', user: 'ada' };
      const forge = localForge({ ...place, git: new Git(root, GIT_ONLY, launchGit), description });
      expect(forge.number).toBe(1);
      return {
        forge,
        commit(branch, files) {
          git('switch', '--quiet', ...(git('branch', '--list', branch) ? [] : ['--create']), branch);
          const head = commit(files);
          git('switch', '--quiet', 'main');
          return head;
        },
        merge: ({ branch }) => void git('merge', '--quiet', branch),
      };
    },
  },
];
