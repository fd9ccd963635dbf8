import { START_LABEL } from '../../core/ledger/labels.js';
import type { Ledger } from '../../core/ledger/ledger.js';
import { pullThread } from '../../core/thread.js';
import type { Forge } from '../../forge/forge.js';
import { adoptPull, findIssuesClosedBy } from '../../state/adopt.js';

/** Adopts the pull request that Copilot opened for this issue after we assigned it, if there is one yet. */
export async function adoptCopilotPull(forge: Forge, issue: number, ledger: Ledger): Promise<Ledger> {
  const { delegation, pull } = ledger.work;
  if (!delegation || pull || !forge.copilot) return ledger;
  for (const candidate of await forge.copilot.listPulls()) {
    if (candidate.number <= delegation.after || !(await findIssuesClosedBy(forge, candidate)).includes(issue)) continue;
    // Copilot rewrites the description, so the workflow needs the label to tell this from Copilot's other pull
    // requests.
    await forge.labels?.set(pullThread(candidate.number), START_LABEL, true);
    const adopted = await adoptPull(forge, ledger, await forge.readPull(candidate.number), []);
    return { ...adopted, work: { ...adopted.work, delegation: { ...delegation, assigned: true } } };
  }
  return ledger;
}
