import { join } from 'node:path';
import type { Services } from '../../context/context.js';
import type { ReviewOrder, Route } from '../../core/results/index.js';
import { Stop } from '../../core/stop.js';
import { issueThread, pullThread } from '../../core/thread.js';
import { localForge } from '../../forge/local.js';
import { buildStandaloneRoute, firstReviewOrder } from '../../state/standalone.js';
import { cutMiddle } from '../../text/cut.js';
import type { Git } from '../../workspace/git/git.js';
import { type CliContext, requireClone } from '../project/context.js';
import { findConfigPaths } from '../project/gitlab-project.js';
import { openGitHubProject, type Project } from '../project/index.js';
import { findBranchRange, resolveCommit } from '../project/refs.js';
import { parseTarget } from '../project/target.js';

const USAGE_HINT = "Give a pull request's number, its URL or owner/repo#N, or `--base REF` for this branch.";
const DEFAULT_BASES = ['origin/HEAD', 'origin/main', 'origin/master', 'main', 'master'];
const MAX_MESSAGES_LENGTH = 20_000;

/** What `fix-issue review` reviews: a pull request, or the current branch. */
export interface ReviewSubject extends Pick<Project, 'git' | 'forge' | 'remote'> {
  route(services: Services): Promise<Route>;
}

export async function openPullForReview(context: CliContext, argument: string): Promise<ReviewSubject> {
  const target = argument.trim() ? parseTarget(argument, context.serverUrl) : { description: '' };
  if ('description' in target) throw new Stop('usage', `"${argument}" does not name a pull request.`, USAGE_HINT);
  const { number, repository = context.remotes[0] } = target;
  if (!repository)
    throw new Stop('usage', `There is no GitHub remote here in which to look for #${number}.`, USAGE_HINT);
  if (!context.token) {
    const remedy = 'Set GH_TOKEN, for example to "$(gh auth token)". `--base REF` reviews this branch without one.';
    throw new Stop('usage', 'Reading a pull request needs a token.', remedy);
  }
  const project = await openGitHubProject(context, repository, `#${number}`, { writes: false });
  const thread = pullThread(number);
  if ((await project.forge.tracker?.findIssue(thread))?.kind !== 'pull') {
    throw new Stop('usage', `${repository.owner}/${repository.repo} has no pull request #${number}.`, USAGE_HINT);
  }
  return { ...project, route: (services) => buildStandaloneRoute(services, thread) };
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
  const configPaths = await findConfigPaths(git, context.environment);
  const local = localForge({
    git,
    root: git.folder,
    folder: join(folder, 'work'),
    branch: ref,
    user: '',
    description,
    configPaths,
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
  throw new Stop('usage', 'There is no main branch here to compare with.', USAGE_HINT);
}
