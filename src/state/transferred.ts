import { Stop } from '../core/stop.js';
import { thenResume } from '../core/wording.js';
import type { Forge } from '../forge/forge.js';
import { type IssueReference, referenceInPath } from '../text/issue/references.js';
import type { IssueState } from './issue-state.js';

/**
 * Stops if the issue was transferred from another repository. Its comments, and so its ledger, move with it, but its
 * branch and pull request do not. The ledger's links also name another repository after a rename, but then the numbers
 * still match, and the work goes on.
 */
export async function refuseTransferred(forge: Forge, { issue, ledger }: IssueState): Promise<void> {
  const { plan, pull, branch } = ledger?.work ?? {};
  const parse = (url?: string | null): IssueReference | undefined =>
    url && URL.canParse(url) ? referenceInPath(new URL(url), forge.syntax) : undefined;
  const origin = parse(pull?.url ?? plan?.url)?.repository;
  if (!origin || origin.toLowerCase() === (await forge.readRepository()).name.toLowerCase()) return;
  const plannedOn = parse(plan?.url);
  const hasSameNumber = plannedOn === undefined || plannedOn.number === issue.number;
  const hasPull =
    !pull || pull.fork || (await forge.listPulls(branch ?? '')).some(({ number }) => number === pull.number);
  if (hasSameNumber && hasPull) return;
  throw new Stop(
    'usage',
    `This issue was transferred from ${origin}, and its status comment is about the work there.`,
    thenResume('To start afresh here, delete the status comment', {}),
  );
}
