import { join } from 'node:path';
import type { Services } from '../../context/context.js';
import type { ReviewOrder, Route } from '../../core/results/index.js';
import { Stop } from '../../core/stop.js';
import { issueThread, pullThread } from '../../core/thread.js';
import { localForge } from '../../forge/local.js';
import { pullMention } from '../../render/markdown.js';
import { buildStandaloneRoute, firstReviewOrder } from '../../state/standalone.js';
import { cutMiddle } from '../../text/cut.js';
import type { Git } from '../../workspace/git/git.js';
import { type CliContext, requireClone } from '../project/context.js';
import { openProject, type Project } from '../project/index.js';
import { findBranchRange, resolveCommit } from '../project/refs.js';
import { parseThreadTarget } from '../project/target.js';
import { withReplies } from './replies.js';

const BRANCH_HINT = 'To review this branch, give only `--base REF`.';
const DEFAULT_BASES = ['origin/HEAD', 'origin/main', 'origin/master', 'main', 'master'];
const MAX_MESSAGES_LENGTH = 20_000;

/** What `fix-issue review` reviews: a pull request, or the current branch. */
export interface ReviewSubject extends Pick<Project, 'git' | 'forge' | 'remote'> {
  route(services: Services): Promise<Route>;
}

export async function openPullForReview(context: CliContext, argument: string): Promise<ReviewSubject> {
  const { pullRequest } = (context.remote?.site ?? context.home).wording;
  const target = parseThreadTarget(argument, context, `a ${pullRequest}`);
  const project = await openProject(context, target.project, { writes: false, otherwise: BRANCH_HINT });
  const { forge } = project;
  const thread = pullThread(target.number);
  // Where `#7` and `!7` coexist, only a number alone may be either.
  if (forge.syntax.pullSign !== '#' && target.kind !== 'pull' && argument.trim() !== `${target.number}`) {
    const remedy = `Give a ${forge.wording.pullRequest}'s number or URL. ${BRANCH_HINT}`;
    throw new Stop('usage', `${argument} is an issue.`, remedy);
  }
  if ((await forge.tracker?.findIssue(thread))?.kind !== 'pull') {
    const cause = `${target.project?.path} has no ${pullMention(target.number, forge)}.`;
    throw new Stop('usage', cause, `Check the number. ${BRANCH_HINT}`);
  }
  return { ...project, route: async (services) => withReplies(services, await buildStandaloneRoute(services, thread)) };
}

/** Opens the current branch for review. Its commit messages take the place of a pull request's description. */
export async function openBranchForReview(
  context: CliContext,
  baseFlag: string | undefined,
  folder: string,
): Promise<ReviewSubject> {
  const git = requireClone(context);
  const ref = baseFlag ?? (await findDefaultBase(git));
  const tip = await resolveCommit(git, '--base', ref);
  const { base, head } = await findBranchRange(git, { tip, ref, remedyIfEmpty: 'Commit the change first.' });
  const log = ['log', '--reverse', '--no-merges', '--no-show-signature', '--format=%B', `${base}..${head}`];
  const description = cutMiddle((await git.run(log)).trim(), MAX_MESSAGES_LENGTH) || 'A change without a description';
  const { configPaths, wording } = context.home;
  const local = localForge({
    git,
    root: git.folder,
    folder: join(folder, 'work'),
    branch: ref,
    user: '',
    description,
    configPaths,
    wording,
  });
  // Read the configuration from the base, so that the branch cannot turn off its own lenses or sandbox.
  const forge = { ...local, readFile: (path: string) => git.readText(tip, path) };

  async function route(services: Services): Promise<Route> {
    const found = await buildStandaloneRoute(services, issueThread(local.number));
    const claims = [{ about: 'the messages of its commits', text: description }];
    const reviewOrder: ReviewOrder = { ...firstReviewOrder(found.config, found.issue), base, head, tip, claims };
    return { ...found, pass: 'review', reviewOrder };
  }
  return { git, forge, remote: { url: '.' }, route };
}

async function findDefaultBase(git: Git): Promise<string> {
  for (const ref of DEFAULT_BASES) {
    if (await git.tryRun(['rev-parse', '--verify', '--quiet', `${ref}^{commit}`])) return ref;
  }
  throw new Stop('usage', 'There is no main branch here to compare with.', 'Name one with `--base REF`.');
}
