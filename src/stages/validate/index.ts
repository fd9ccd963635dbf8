import { changeOf, fetchChange, findAssertionViolation, orderOf } from '../../context/changes.js';
import { enforceCommitPolicy, plannedFiles } from '../../context/commit-policy.js';
import type { Context } from '../../context/context.js';
import { mergeDenials } from '../../core/checks/denial.js';
import { unmatchedInConfig } from '../../core/config/unmatched-patterns.js';
import { failedAttemptsIfRetried } from '../../core/ledger/attempts.js';
import type { Change, Validation, Value } from '../../core/results/index.js';
import { Stop } from '../../core/stop.js';
import { CONTINUE, phrase } from '../../core/wording.js';
import { findTaggedFiles } from '../../features/diagnose/debug-tag.js';
import { debugTagOf } from '../../features/diagnose/probe-session.js';
import { findTestChanges } from '../../workspace/proof/test-changes.js';
import { validateBranch } from './proof.js';
import { findResults } from './results.js';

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
  const { route, store, progress } = context;
  const { head, extras } = change;
  const order = orderOf(context);
  const exam = order.exam ?? change.exam;
  const repository = await fetchChange(context, change);
  const otherwise = phrase`Or ${CONTINUE} to have the implementer fix it.`;
  await enforceCommitPolicy(context, change, { planned: plannedFiles(order), otherwise });
  const fault = await findAssertionViolation(context, change);
  if (fault) throw new Stop('checks', fault, REMEDY);
  const [tagged] = order.contract?.diagnosis ? await findTaggedFiles(repository, debugTagOf(order.contract), head) : [];
  if (tagged) throw new Stop('checks', `A debug line is left in ${tagged}.`, REMEDY);
  for (const warning of unmatchedInConfig(route.config, await repository.listFiles(head))) progress.warn(warning);

  const checked = { ...change, exam };
  const { objection, digest, fullLog, restrictions, ...found } = await findResults(context, order, checked);
  const validation = {
    ...found,
    head,
    tree: await repository.readTreeId(head),
    passed: objection === undefined,
    testChanges: await findTestChanges(repository, change, [...exam.checks, ...extras.checks]),
    diff,
    digest,
    log: await store.put('validate.log', fullLog),
    sandboxed: route.config.sandbox !== 'none',
    blockedHosts: [...new Set([...found.blockedHosts, ...change.blockedHosts])],
    denied: mergeDenials(found.denied, change.denied),
  };
  context.setPartialResult(validation);
  if (!objection) return validation;
  const remedy = failedAttemptsIfRetried(route, change) ? GOES_BACK : REMEDY;
  throw new Stop('checks', `${objection}${restrictions}`, remedy, digest);
}
