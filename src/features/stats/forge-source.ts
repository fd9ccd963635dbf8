import { Stop } from '../../core/stop.js';
import type { ReportProgress } from '../../forge/bulk-reads.js';
import type { Forge } from '../../forge/forge.js';
import type { Git } from '../../workspace/git/git.js';
import type { Remote } from '../../workspace/git/repository.js';
import { cloneHistory } from './history-clone.js';
import type { Source } from './index.js';
import { readLedgers } from './ledgers.js';
import { commitsNeeded } from './merged.js';

/** Up to this many are looked up one by one. */
const FEW_AUTHORS = 5;

/** Reads the work on GitHub or GitLab. `scratch` is git in an empty temporary folder. */
export async function forgeSource(
  { forge, remote, scratch }: { forge: Forge; remote: Remote; scratch: Git },
  report: ReportProgress,
): Promise<Source> {
  const { bulkReads } = forge;
  if (!bulkReads) throw new Stop('usage', `${forge.wording.forge} cannot list its work.`, 'Add `--local`.');
  return {
    repository: (await forge.readRepository()).name,
    pullSign: forge.syntax.pullSign,
    async readLedgers(since) {
      const { threads, searchProblem } = await bulkReads.listThreadsWithLedger(since, report);
      const logins = new Set(threads.flatMap(({ comments }) => comments.map(({ author }) => author.login)));
      if (logins.size > FEW_AUTHORS) await forge.prefetchAccess?.([...logins]);
      return { ...(await readLedgers(forge, threads)), searchProblem };
    },
    readPulls: (pieces) => bulkReads.readPullOutcomes([...new Set(pieces.flatMap(({ pull }) => pull ?? []))], report),
    openHistory(merged) {
      report('fetching the commits, to look for changes and reverts');
      const branches = [...new Set(merged.map(({ pull }) => pull.base))];
      return cloneHistory(scratch, remote, { branches, commits: commitsNeeded(merged) });
    },
  };
}
