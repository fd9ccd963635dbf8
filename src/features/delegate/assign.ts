import { plannedFiles } from '../../context/commit-policy.js';
import type { Context } from '../../context/context.js';
import { readNotes } from '../../context/notes.js';
import { protectedAsText } from '../../core/config/paths.js';
import { amendmentsIn, newDelegation, saysDelegate } from '../../core/delegate/schema.js';
import type { Value } from '../../core/results/index.js';
import { Stop } from '../../core/stop.js';
import { CONTINUE, giveCommand, phrase } from '../../core/wording.js';
import { verifyApproval } from '../../state/consent.js';
import { saveWork, waitedSinceRead } from '../../state/issue-state.js';
import { verifyConsent } from '../../state/publish-consent.js';
import { withProtectedPaths } from '../../workspace/project/protected-paths.js';
import { briefForCopilot } from './prompt.js';

const IMPLEMENT_INSTEAD = phrase`${giveCommand('code')} to have fix-issue implement it.`;

/**
 * `publish` in a delegate pass: hands the approved plan to Copilot. If that fails, the plan and its approval are kept.
 */
export async function assignToCopilot(context: Context<'publish'>): Promise<Value<'publish'>> {
  try {
    await assign(context);
  } catch (error) {
    if (!(error instanceof Stop) || error.reason !== 'usage') throw error;
    const retry = error.remedy ? phrase`${error.remedy} Then ${CONTINUE}. Or ` : 'The plan is kept: ';
    throw new Stop('usage', `The plan was not delegated. ${error.message}`, phrase`${retry}${IMPLEMENT_INSTEAD}`);
  }
  context.progress.note('the issue is assigned to Copilot');
  return { number: null, url: null, branch: null, reviewOrder: null };
}

async function assign(context: Context<'publish'>): Promise<void> {
  const { forge, route } = context;
  const { config } = route;
  const { copilot } = forge;
  const { state, survey } = await verifyConsent(context);
  const { work } = state.ledger;
  const { plan, situation } = survey;
  const approvalText = await verifyApproval(context, work, {
    comments: state.comments,
    reviews: [],
    plan,
    gate: situation.gate,
    config,
  });
  if (!plan?.contract || !approvalText || !saysDelegate(approvalText))
    throw new Stop('usage', 'The approval does not say "delegate".', '');
  if (!copilot) throw new Stop('usage', 'Copilot is not available here.', '');
  if (work.item)
    throw new Stop('usage', 'It is for one item, and Copilot would take on the whole issue and close it.', '');

  if (plan.contract.diagnosis)
    throw new Stop('usage', 'It rests on hypotheses that have yet to be tested against the reproduction.', '');

  const { number } = state.issue;
  const isAssigned = await copilot.isAssigned(number);
  if (isAssigned && !work.delegation) {
    throw new Stop(
      'usage',
      'Copilot is assigned to this issue already, so it would not receive the plan.',
      'Unassign it.',
    );
  }
  const delegation = work.delegation ?? newDelegation((await copilot.listPulls()).at(-1)?.number ?? 0);
  if (!isAssigned) {
    const repository = await context.workspace.requireClone();
    const base = await repository.fetchBranch(work.base);
    const protection = await withProtectedPaths(route, repository, { base });
    const notes = await readNotes(context, base, {
      paths: plannedFiles({ contract: plan.contract }),
      mayChangeOthers: true,
    });
    // Save the intent first. If this run dies after assigning, the next one knows that the assignment is ours.
    await saveWork(context, state, { ...work, delegation });
    if (waitedSinceRead(forge, state)) await verifyConsent(context);
    const brief = {
      issue: number,
      amendments: amendmentsIn(approvalText),
      protectedPaths: protectedAsText(protection),
      notes,
    };
    await copilot.assign(number, { base: work.base, instructions: briefForCopilot(plan.contract, brief) });
  }
  await saveWork(context, state, { ...work, delegation: { ...delegation, assigned: true } });
}
