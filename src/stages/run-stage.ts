import type { Conversation } from '../agent/events.js';
import { type Services, shownName } from '../context/context.js';
import { stagesOf } from '../core/ledger/pass-table.js';
import { Job, SEQUENCE } from '../core/ledger/sequence.js';
import { type Charge, merge } from '../core/ledger/spend.js';
import type { Result, Results, Route, Value } from '../core/results/index.js';
import { Stop, stopRecord } from '../core/stop.js';
import { CONTINUE, phrase } from '../core/wording.js';
import { watchHead } from '../features/review-only/superseded.js';
import type { Trigger, WordsTrigger } from '../state/trigger.js';
import { redactDeep } from '../text/redact.js';
import { type LaterStage, PASS_CODE, type StageCode } from './pass-code.js';
import { isSensitive, vulnerabilityGuardFor } from './vulnerability-guard.js';

/** Each stage's usual code. `PASS_CODE` says where a pass runs other code in its place. */
const STAGES: StageCode = {
  classify: async () => (await import('./plan/classify.js')).classify,
  plan: async () => (await import('./plan/index.js')).plan,
  retro: async () => (await import('../features/retro/index.js')).retro,
  approve: async () => (await import('./approve/index.js')).approve,
  implement: async () => (await import('./implement/index.js')).implement,
  validate: async () => (await import('./validate/index.js')).validate,
  publish: async () => (await import('./publish/index.js')).publish,
  'review-lens': async () => (await import('./review/lenses.js')).reviewLens,
  triage: async () => (await import('./review/judge.js')).triage,
  'finalize-pr': async () => (await import('./finalize/index.js')).finalizePr,
};

export async function runRoute(services: Services, trigger: Trigger | WordsTrigger): Promise<Result<'route'>> {
  services.progress.stage('route');
  const seen = { serial: 0 };
  try {
    const means = { ...services, seen };
    const value =
      'words' in trigger
        ? await (await import('./route/from-text/dispatched.js')).routeWords(means, trigger)
        : await (await import('./route/index.js')).route(means, trigger);
    return redactDeep({ value, charges: [], serial: seen.serial });
  } catch (error) {
    return redactDeep({ stop: stopRecord(error), charges: [] });
  }
}

/** Runs one stage for either door. It never throws: however it ends, the result says so, and what it cost. */
export async function runStage<N extends LaterStage>(
  stage: N,
  services: Services,
  pass: { route: Route; results: Results },
): Promise<Result<N>> {
  const serials = Object.values(pass.results).map((result) => (typeof result === 'object' && result.serial) || 0);
  const seen = { serial: Math.max(0, ...serials) };
  const watch = await watchHead(stage, services, pass);
  const ended = await attempt(stage, { ...services, signal: watch.signal, seen }, pass);
  const superseded = watch.end();
  // What the lenses found before they were superseded goes to the next review's judge.
  const value = stage === 'review-lens' ? ended.value : undefined;
  const result = superseded && !ended.stop ? { value, stop: stopRecord(superseded), charges: ended.charges } : ended;
  // A cancelled job has only seconds left, and its outputs come first.
  if ((stage === 'review-lens' || stage === 'triage') && !services.signal.aborted) {
    const { saveReview } = await import('../state/salvage.js');
    await saveReview(services, stage, { route: pass.route, results: { ...pass.results, [stage]: result } });
  }
  return { ...result, serial: seen.serial };
}

/** A workflow that is wired by hand may run all of a job's actions, and would then plan for a stranger's triage. */
function refuseStageOfOtherPass(stage: LaterStage, { pass }: Route): void {
  const job = Job.options.find((name) => SEQUENCE[name].some((one) => one === stage));
  const wanted = job ? stagesOf(job, pass) : [];
  if (wanted.length === 0 || wanted.includes(stage)) return;
  const names = wanted.map((name) => `\`${name}\``).join(' and ');
  const remedy = `When the \`pass\` output of \`route\` is \`${pass}\`, run only ${names} in this job.`;
  throw new Stop('usage', `The ${pass} pass does not run \`${stage}\`.`, remedy);
}

async function attempt<N extends LaterStage>(
  stage: N,
  services: Services,
  pass: { route: Route; results: Results },
): Promise<Result<N>> {
  const charges: Charge[] = [];
  const conversations: Conversation[] = [];
  let kept: Value<N> | undefined;
  const keep = (value: Value<N>): void => {
    kept = value;
  };
  services.progress.stage(stage);
  const guard = vulnerabilityGuardFor(stage, services, pass.route);
  let result: Omit<Result<N>, 'charges'>;
  try {
    if (pass.route.run.id !== services.run.id || pass.route.run.attempt !== services.run.attempt) {
      const cause = 'This job was run again without its `route` job, so it does not own the work.';
      throw new Stop('usage', cause, phrase`${CONTINUE}, or re-run all jobs.`);
    }
    refuseStageOfOtherPass(stage, pass.route);
    const stages: StageCode = { ...STAGES, ...PASS_CODE[pass.route.pass].stages };
    const run = await stages[stage]();
    if (stage !== 'finalize-pr') services.signal.throwIfAborted();
    result = { value: await run({ ...guard.services, ...pass, stage, charges, conversations, keep }) };
  } catch (error) {
    // A signal also kills our child processes, whose complaints are beside the point.
    const cause = services.signal.aborted && stage !== 'finalize-pr' ? services.signal.reason : error;
    result = { value: kept, stop: stopRecord(cause) };
  }
  const suspicion = guard.lift();
  if (suspicion) return redactDeep({ stop: stopRecord(suspicion), charges: merge(charges) });
  const record = { name: shownName(stage, pass.route), conversations, stop: result.stop };
  const transcript =
    pass.route.config.transcripts && !isSensitive(stage, pass.route, result)
      ? await (await import('../context/transcript.js')).keepTranscript(services, record)
      : undefined;
  return redactDeep({ ...result, charges: merge(charges), transcript });
}
