// Status comments for the tests of `stats`, rendered by the product from a ledger that the test describes.
import { Config } from '../../src/core/config/config.ts';
import { Ledger, newLedger, newWork } from '../../src/core/ledger/ledger.ts';
import { GITHUB_WORDING } from '../../src/core/wording.ts';
import { forgeSource } from '../../src/features/stats/forge-source.ts';
import { gatherStats } from '../../src/features/stats/index.ts';
import { statusComment } from '../../src/render/status.ts';
import { Git } from '../../src/workspace/git/git.ts';
import { GIT_ONLY, temporaryFolder } from '../unit/workspace/clone.ts';
import { launchGit } from './launcher.ts';

const CONTEXT = { config: Config.parse({}), local: false, runUrl: null, wording: GITHUB_WORDING };

/** `usd` is what the work has cost, and `pull` the number of our pull request. */
export function ledgerWith({ usd = 1, pull, ...work }: Record<string, unknown> = {}, rest: object = {}): Ledger {
  const fresh = newWork({ requester: 'maintainer', base: 'main', budget: 15, now: Date.now() });
  const account = { ...fresh.account, charges: [{ stage: 'plan', model: 'a-model', usd }] };
  const ours = pull ? { number: pull, url: '', ours: true, fork: false } : null;
  return Ledger.parse({
    ...newLedger({ ...fresh, account, pull: typeof pull === 'object' ? pull : ours, ...work }),
    ...rest,
  });
}

export const statusWith = (...ledger: Parameters<typeof ledgerWith>) =>
  statusComment(ledgerWith(...ledger), 'A goal', CONTEXT);

/** What `fix-issue stats` gathers from a forge. */
export async function statsOf(forge, remote, since?: number) {
  const scratch = new Git(temporaryFolder(), GIT_ONLY, launchGit).withSettings([['init.defaultBranch', 'main']]);
  const quiet = () => undefined;
  return gatherStats(await forgeSource({ forge, remote, scratch }, quiet), since);
}
