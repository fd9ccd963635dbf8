import { changeOf, fetchChange, findAssertionViolation, orderOf } from '../../context/changes.js';
import { enforceCommitPolicy, plannedFiles } from '../../context/commit-policy.js';
import type { Context } from '../../context/context.js';
import { approvedSetupOf } from '../../context/setup.js';
import { mergeDenials } from '../../core/checks/denial.js';
import { unmatchedInConfig } from '../../core/config/unmatched-patterns.js';
import { failedAttemptsIfRetried } from '../../core/ledger/attempts.js';
import type { Change, Validation, Value } from '../../core/results/index.js';
import { Stop } from '../../core/stop.js';
import { CONTINUE, phrase } from '../../core/wording.js';
import { findTaggedFiles } from '../../features/diagnose/debug-tag.js';
import { debugTagOf } from '../../features/diagnose/probe-session.js';
import { isOriginalLoopGreen } from '../../features/diagnose/verify.js';
import { CheckRunner, setupOf } from '../../workspace/checks/check-runner.js';
import { describeRestrictions } from '../../workspace/commands/command-runner.js';
import { findTestChanges } from '../../workspace/proof/test-changes.js';
import { validateHunks } from './hunks.js';
import { proveFix, validateBranch } from './proof.js';

const REMEDY = phrase`The commits are kept. ${CONTINUE} to have the implementer fix it.`;
const GOES_BACK = 'The commits are kept, and go back to the implementer in the next pass.';

/** Runs the approved checks and a bug's proof on a fresh checkout of the bundle. No model is involved. */
export async function validate(context: Context<'validate'>): Promise<Value<'validate'>> {
  const { proofOrder } = context.route;
  return proofOrder ? validateBranch(context, proofOrder) : validateChange(context, changeOf(context));
}

/** Validates a change. `diff` is copied into the result, for a pass that has no `publish` to compute it. */
export async function validateChange(
  context: Context<'validate'>,
  change: Change,
  diff?: Validation['diff'],
): Promise<Validation> {
  const { workspace, route, store, progress, signal } = context;
  const { base, head, extras } = change;
  const order = orderOf(context);
  const exam = order.exam ?? change.exam;
  const repository = await fetchChange(context, change);
  const otherwise = phrase`Or ${CONTINUE} to have the implementer fix it.`;
  await enforceCommitPolicy(context, change, { planned: plannedFiles(order), otherwise });
  const fault = await findAssertionViolation(context, change);
  if (fault) throw new Stop('checks', fault, REMEDY);
  const [tagged] = order.contract?.diagnosis ? await findTaggedFiles(repository, debugTagOf(order.contract), head) : [];
  if (tagged) throw new Stop('checks', `A debug line is left in ${tagged}.`, REMEDY);
  const files = await repository.listChangedFiles(base, head);
  for (const warning of unmatchedInConfig(route.config, await repository.listFiles(head))) progress.warn(warning);

  const approvedSetup = approvedSetupOf(context, order);
  return workspace.withSandbox({ head, base, config: route.config, approvedSetup, signal }, async (runner) => {
    const checkRunner = new CheckRunner(runner, (line) => progress.note(line));
    const finalRun = context.finalRuns?.find({ ...change, exam });
    if (finalRun) progress.note('the checks have just run on a clean checkout of this commit');
    const keepSetup = order.contract?.type === 'bug' && Boolean(extras.red);
    const report =
      finalRun?.report ?? (await checkRunner.runChecks({ base, head, files, exam, extras }, { keepSetup }));
    const { checks, fullLog } = report;
    const originalIsGreen = report.objection
      ? undefined
      : await isOriginalLoopGreen(context, { order, runner, head, setup: setupOf({ exam, extras }) });
    const proof = report.objection
      ? null
      : (finalRun?.proof ?? (await proveFix(context, { order, change, runner, fullLog })));
    const refused = proof?.verdict === 'refused' ? proof : undefined;
    const objection = refused ? `The fix is not proven. ${refused.why}` : report.objection;
    const digest = (refused?.red ?? refused?.green)?.digest ?? report.digest;
    const validated = { order, change: { ...change, exam }, proof, runner, fullLog, known: finalRun?.hunks };
    const validation = {
      head,
      tree: await repository.readTreeId(head),
      passed: objection === undefined,
      checks,
      proof,
      hunks: objection ? undefined : await validateHunks(context, validated),
      originalIsGreen,
      testChanges: await findTestChanges(repository, change, [...exam.checks, ...extras.checks]),
      diff,
      digest,
      log: await store.put('validate.log', fullLog),
      sandboxed: runner.shell.sandboxed,
      blockedHosts: [...new Set([...runner.blockedHosts, ...change.blockedHosts])],
      denied: mergeDenials(runner.denied, change.denied),
    };
    context.setPartialResult(validation);
    if (!objection) return validation;
    const remedy = failedAttemptsIfRetried(route, change) ? GOES_BACK : REMEDY;
    throw new Stop('checks', `${objection}${describeRestrictions(runner)}`, remedy, digest);
  });
}
