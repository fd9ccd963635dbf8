import { join } from 'node:path';
import type { Services } from '../context/context.js';
import type { ReviewOrder, Route } from '../core/results/index.js';
import { Stop } from '../core/stop.js';
import { localForge } from '../forge/local.js';
import { firstReview, routeForOne } from '../state/standalone.js';
import { cutMiddle } from '../text/cut.js';
import type { Git } from '../workspace/git.js';
import { commitOf, spanFrom } from './branch.js';
import { githubPlace, type Place, requireClone, type Whereabouts } from './place.js';
import { parseTarget } from './target.js';

const FORMS = "Give a pull request's number, its URL or owner/repo#N, or `--base REF` for this branch.";
const USUAL_BASES = ['origin/HEAD', 'origin/main', 'origin/master', 'main', 'master'];
const MAX_MESSAGES = 20_000;

/** What `fix-issue review` is pointed at. */
export interface ReviewSubject extends Pick<Place, 'git' | 'forge' | 'remote'> {
  route(services: Services): Promise<Route>;
}

export async function pullSubject(where: Whereabouts, argument: string): Promise<ReviewSubject> {
  const target = argument.trim() ? parseTarget(argument, where.serverUrl) : { words: '' };
  if ('words' in target) throw new Stop('usage', `"${argument}" does not name a pull request.`, FORMS);
  const { number, repository = where.remotes[0] } = target;
  if (!repository) throw new Stop('usage', `There is no GitHub remote here in which to look for #${number}.`, FORMS);
  if (!where.token) {
    const remedy = 'Set GH_TOKEN, for example to "$(gh auth token)". `--base REF` reviews this branch without one.';
    throw new Stop('usage', 'Reading a pull request needs a token.', remedy);
  }
  const place = await githubPlace(where, repository, `#${number}`, { writes: false });
  if (!(await place.forge.findIssue(number))?.isPull) {
    throw new Stop('usage', `${repository.owner}/${repository.repo} has no pull request #${number}.`, FORMS);
  }
  return { ...place, route: (services) => routeForOne(services, { number, isPull: true }) };
}

/** The commits of this branch. Their messages stand for the text of a pull request. */
export async function branchSubject(
  where: Whereabouts,
  given: string | undefined,
  folder: string,
): Promise<ReviewSubject> {
  const git = requireClone(where);
  const ref = given ?? (await usualBase(git));
  const tip = await commitOf(git, '--base', ref);
  const { base, head } = await spanFrom(git, { tip, ref, whenEmpty: 'Commit the change first.' });
  const log = ['log', '--reverse', '--no-merges', '--no-show-signature', '--format=%B', `${base}..${head}`];
  const words = cutMiddle((await git.run(log)).trim(), MAX_MESSAGES) || 'A change without a description';
  const local = localForge({ git, root: git.folder, folder: join(folder, 'work'), branch: ref, user: '', words });
  // The configuration is the base's, so that the branch cannot turn off its own lenses or sandbox.
  const forge = { ...local, readFile: (path: string) => git.readText(tip, path) };

  async function route(services: Services): Promise<Route> {
    const found = await routeForOne(services, { number: local.number, isPull: false });
    const claims = [{ about: 'the messages of its commits', text: words }];
    const reviewOrder: ReviewOrder = { ...firstReview(found.config, found.issue), base, head, tip, claims };
    return { ...found, pass: 'review', reviewOrder };
  }
  return { git, forge, remote: { url: '.' }, route };
}

async function usualBase(git: Git): Promise<string> {
  for (const ref of USUAL_BASES) {
    if (await git.attempt(['rev-parse', '--verify', '--quiet', `${ref}^{commit}`])) return ref;
  }
  throw new Stop('usage', 'There is no main branch here to compare with.', FORMS);
}
