import { withProviders } from '../agent/access.js';
import type { Conversation } from '../agent/events.js';
import { type Services, stageDisplayName } from '../context/context.js';
import { storeTranscript } from '../context/transcript.js';
import { stagesOf } from '../core/ledger/pass-table.js';
import { Job, SEQUENCE } from '../core/ledger/sequence.js';
import { type Charge, mergeCharges } from '../core/ledger/spend.js';
import type { Result, Results, Route, Value } from '../core/results/index.js';
import { Stop, stopRecord } from '../core/stop.js';
import { CONTINUE, phrase } from '../core/wording.js';
import { ask } from '../features/ask/index.js';
import { retro } from '../features/retro/index.js';
import { watchHead } from '../features/review-only/superseded.js';
import { saveReview } from '../state/saved-results.js';
import type { DescriptionTrigger, Trigger } from '../state/trigger.js';
import { redactDeep } from '../text/redact.js';
import { approve } from './approve/index.js';
import { finalizePr } from './finalize/index.js';
import { implement } from './implement/index.js';
import { type LaterStage, PASS_CODE, type StageCode } from './pass-code.js';
import { classify } from './plan/classify.js';
import { plan } from './plan/index.js';
import { publish } from './publish/index.js';
import { judgeReview } from './review/judge.js';
import { reviewLens } from './review/lenses.js';
import { routeDescription } from './route/from-description/index.js';
import { route } from './route/index.js';
import { validate } from './validate/index.js';
import { mayRevealVulnerability, vulnerabilityGuardFor } from './vulnerability-guard.js';

/** Each stage's usual code. `PASS_CODE` says where a pass runs other code in its place. */
const STAGES: StageCode = {
  classify,
  plan,
  retro,
  approve,
  implement,
  validate,
  publish,
  'review-lens': reviewLens,
  triage: judgeReview,
  'finalize-pr': finalizePr,
  ask,
};

/** Runs the `route` stage. Like `runStage`, it never throws. */
export async function runRoute(services: Services, trigger: Trigger | DescriptionTrigger): Promise<Result<'route'>> {
  services.progress.stage('route');
  const latestSave = { serial: 0 };
  try {
    const routeServices = { ...services, latestSave };
    const value =
      'words' in trigger ? await routeDescription(routeServices, trigger) : await route(routeServices, trigger);
    return redactDeep({ value, charges: [], serial: latestSave.serial });
  } catch (error) {
    return redactDeep({ stop: stopRecord(error), charges: [] });
  }
}

/** Runs one stage, in any run mode. It never throws: the result says how the stage ended and what it cost. */
export async function runStage<N extends LaterStage>(
  stage: N,
  services: Services,
  pass: { route: Route; results: Results },
): Promise<Result<N>> {
  const serials = Object.values(pass.results).map((result) => (typeof result === 'object' && result.serial) || 0);
  const latestSave = { serial: Math.max(0, ...serials) };
  const watch = await watchHead(stage, services, pass);
  const stageResult = await runGuarded(stage, { ...services, signal: watch.signal, latestSave }, pass);
  const superseded = watch.end();
  // What the lenses found before they were superseded goes to the next review's judge.
  const value = stage === 'review-lens' ? stageResult.value : undefined;
  const result =
    superseded && !stageResult.stop
      ? { value, stop: stopRecord(superseded), charges: stageResult.charges }
      : stageResult;
  // A cancelled job has only seconds left, and its outputs come first.
  if ((stage === 'review-lens' || stage === 'triage') && !services.signal.aborted) {
    await saveReview(services, stage, { route: pass.route, results: { ...pass.results, [stage]: result } });
  }
  return { ...result, serial: latestSave.serial };
}

/**
 * Refuses a stage that this pass does not run. A custom workflow may run all of a job's actions, and would otherwise
 * make a plan when a stranger's issue only asked for triage.
 */
function refuseStageOfOtherPass(stage: LaterStage, { pass }: Route): void {
  const job = Job.options.find((name) => SEQUENCE[name].some((one) => one === stage));
  const wanted = job ? stagesOf(job, pass) : [];
  if (wanted.length === 0 || wanted.includes(stage)) return;
  const names = wanted.map((name) => `\`${name}\``).join(' and ');
  const remedy = `When the \`pass\` output of \`route\` is \`${pass}\`, run only ${names} in this job.`;
  throw new Stop('usage', `The ${pass} pass does not run \`${stage}\`.`, remedy);
}

/** Runs the stage's code under the vulnerability guard, turns an error into a stop, and stores the transcript. */
async function runGuarded<N extends LaterStage>(
  stage: N,
  services: Services,
  pass: { route: Route; results: Results },
): Promise<Result<N>> {
  const charges: Charge[] = [];
  const conversations: Conversation[] = [];
  let partialValue: Value<N> | undefined;
  const setPartialResult = (value: Value<N>): void => {
    partialValue = value;
  };
  services.progress.stage(stage);
  const guard = vulnerabilityGuardFor(stage, services, pass.route);
  let result: Omit<Result<N>, 'charges'>;
  try {
    const isRerun = pass.route.run.id !== services.run.id || pass.route.run.attempt !== services.run.attempt;
    // A question owns no work, and its stage sees for itself whether it has been answered.
    if (isRerun && stage !== 'ask') {
      const cause = 'This job was run again without its `route` job, so it does not own the work.';
      throw new Stop('usage', cause, phrase`${CONTINUE}, or re-run all jobs.`);
    }
    refuseStageOfOtherPass(stage, pass.route);
    const stages: StageCode = { ...STAGES, ...PASS_CODE[pass.route.pass].stages };
    const run = stages[stage];
    if (stage !== 'finalize-pr') services.signal.throwIfAborted();
    // `route` has no keys, so each job chooses the vendors. Jobs that are passed the same secrets choose the same.
    const route = { ...pass.route, config: withProviders(services.models, pass.route.config) };
    result = {
      value: await run({ ...guard.services, ...pass, route, stage, charges, conversations, setPartialResult }),
    };
  } catch (error) {
    // A signal also kills our child processes. Report the cancellation, not their errors.
    const cause = services.signal.aborted && stage !== 'finalize-pr' ? services.signal.reason : error;
    result = { value: partialValue, stop: stopRecord(cause) };
  }
  const vulnerabilityStop = guard.finish();
  if (vulnerabilityStop) return redactDeep({ stop: stopRecord(vulnerabilityStop), charges: mergeCharges(charges) });
  const record = { name: stageDisplayName(stage, pass.route), conversations, stop: result.stop };
  const transcript =
    pass.route.config.transcripts && !mayRevealVulnerability(stage, pass.route, result)
      ? await storeTranscript(services, record)
      : undefined;
  return redactDeep({ ...result, charges: mergeCharges(charges), transcript });
}
