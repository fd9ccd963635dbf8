// The last checks before `publish` pushes.
import { findAssertionViolation } from '../../context/changes.js';
import { enforceCommitPolicy } from '../../context/commit-policy.js';
import type { Context } from '../../context/context.js';
import { whyChecksBlock } from '../../core/checks/checks.js';
import type { KeptChange, Validation } from '../../core/results/index.js';
import { Stop } from '../../core/stop.js';
import { commandName, giveCommand, type Phrase, phrase, thenResume } from '../../core/wording.js';
import { checkSuiteOf } from '../../state/orders.js';
import type { Survey } from '../../state/survey.js';
import { findAncestryProblem } from './ancestry.js';

/** Stops unless these exact commits passed the approved checks and, for a bug, the proof. */
export async function requireValidated(
  context: Context<'publish'>,
  survey: Survey,
  { change, validation }: { change: KeptChange; validation: Validation },
): Promise<void> {
  const { workspace, route } = context;
  const { checks } = checkSuiteOf(survey.plan?.contract, route.config) ?? change.exam;
  const same =
    change.head === validation.head && (await workspace.repository.readTreeId(change.head)) === validation.tree;
  const isBug = survey.plan?.contract?.type === 'bug';
  const unproven =
    isBug && (validation.proof?.verdict ?? 'refused') === 'refused' ? 'The proof of the fix does not hold.' : undefined;
  const objection = same
    ? (whyChecksBlock(validation.checks, checks) ?? unproven ?? (await findAssertionViolation(context, change)))
    : 'These commits are not the ones that were validated.';
  if (objection) throw new Stop('checks', `${objection} Nothing was pushed.`, redoRemedy(survey));
}

/** Checks the commits' ancestry and contents again, since the earlier jobs ran untrusted code. */
export async function requirePushable(context: Context<'publish'>, survey: Survey, change: KeptChange): Promise<void> {
  const { pull, situation } = survey;
  const target = { base: pull?.base ?? situation.ledger.work.base, exists: situation.branch !== null };
  const objection = await findAncestryProblem(context, change, target);
  // With a pull request, the next fix would build on these same commits unless the branch moves.
  const remedy = pull ? thenResume('Merge the base into the branch yourself') : redoRemedy(survey);
  if (objection) throw new Stop('checks', `${objection} Nothing was pushed.`, remedy);
  await enforceCommitPolicy(context, change, { planned: [], otherwise: phrase`Or ${redoRemedy(survey)}` });
}

function redoRemedy({ pull }: Survey): Phrase {
  return pull
    ? phrase`${giveCommand('fix')} to have the change made again.`
    : phrase`${giveCommand('code')} to have the change made again, or ${commandName('plan')} with guidance for another plan.`;
}
