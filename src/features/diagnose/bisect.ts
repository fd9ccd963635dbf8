import type { Bisection } from '../../core/diagnose/reproduction.js';
import { ObjectId } from '../../core/digest.js';
import { cutMiddle } from '../../text/cut.js';
import type { Repository } from '../../workspace/git/repository.js';
import type { TestObservation } from '../../workspace/proof/run-test.js';

const MAX_HISTORY = 2000;
const MAX_STEPS = 20;
const MAX_DIFF = 12_000;

async function resolveVersion(repository: Repository, version: string): Promise<string | undefined> {
  const tagged = await repository.findVersionTag(version);
  if (tagged) await repository.fetchCommit(tagged, MAX_HISTORY);
  if (tagged || !/^[0-9a-f]{7,64}$/.test(version)) return tagged;
  return ObjectId.safeParse(await repository.git.tryRun(['rev-parse', '--verify', '--quiet', `${version}^{commit}`]))
    .data;
}

/** Runs `git bisect` to find the first commit on which the loop is red. `repository` must be a scratch clone. */
export async function bisect(
  repository: Repository,
  range: { good: string; bad: string },
  colourAt: (commit: string) => Promise<TestObservation['colour']>,
): Promise<Bisection> {
  const { git } = repository;
  const { good, bad } = range;
  await repository.fetchCommit(bad, MAX_HISTORY);
  const start = await resolveVersion(repository, good);
  if (!start) return { good, failed: 'no tag or commit has that name' };
  const startColour = await colourAt(start);
  if (startColour !== 'green')
    return { good, failed: `the loop ${startColour === 'red' ? 'is red there too' : 'cannot be run there'}` };
  if (!(await git.tryRun(['merge-base', start, bad])))
    return { good, failed: `it is more than ${MAX_HISTORY} commits back` };

  let output = await git.tryRun(['bisect', 'start', '--no-checkout', bad, start]);
  for (let step = 0; output !== undefined && step < MAX_STEPS; step++) {
    if (/^[0-9a-f]+ is the first '?bad'? commit/m.test(output)) {
      const firstBad = await git.run(['rev-parse', 'refs/bisect/bad']);
      const subject = await git.run(['log', '-1', '--no-show-signature', '--format=%s', firstBad]);
      return { good, firstBad, subject, diff: cutMiddle(await repository.diff(`${firstBad}^`, firstBad), MAX_DIFF) };
    }
    const colour = await colourAt(await git.run(['rev-parse', 'BISECT_HEAD']));
    output = await git.tryRun(['bisect', { red: 'bad', green: 'good', neither: 'skip' }[colour]]);
  }
  return { good, failed: 'the loop cannot be run on enough of the commits between' };
}
