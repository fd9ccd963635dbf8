import { START_LABEL } from '../../core/ledger/labels.js';
import type { Ledger } from '../../core/ledger/ledger.js';
import type { Forge } from '../../forge/forge.js';
import { adopt, linkedIssues } from '../../state/adopt.js';

/** Takes up the pull request that Copilot opened for this issue after we assigned it, once there is one. */
export async function withCopilotsPull(forge: Forge, issue: number, ledger: Ledger): Promise<Ledger> {
  const { delegation, pull } = ledger.work;
  if (!delegation || pull || !forge.copilot) return ledger;
  for (const candidate of await forge.copilot.pulls()) {
    if (candidate.number <= delegation.after || !(await linkedIssues(forge, candidate)).includes(issue)) continue;
    // Copilot rewrites its description, so the workflow knows this one from its others by the label.
    await forge.setLabel(candidate.number, START_LABEL, true);
    const adopted = await adopt(forge, ledger, await forge.pull(candidate.number), []);
    return { ...adopted, work: { ...adopted.work, delegation: { ...delegation, assigned: true } } };
  }
  return ledger;
}
