import * as core from '@actions/core';
import { missingResult, type Services } from '../context/context.js';
import { STAGE_NAMES, type StageName } from '../core/ledger/sequence.js';
import { finishedValue, type Result, type Results, type Route, resultOf } from '../core/results/index.js';
import { whyReviewCheckFails } from '../core/review/review-check.js';
import { Stop, stopRecord } from '../core/stop.js';
import { checkReview } from '../features/review-only/check.js';
import { blocks } from '../render/markdown.js';
import { stageLabel } from '../render/stage-label.js';
import { withLifetime } from '../stages/lifetime.js';
import type { LaterStage } from '../stages/pass-code.js';
import { gatherLensResults, storeLensResult } from '../stages/review/matrix.js';
import { runRoute, runStage } from '../stages/run-stage.js';
import { runPasses } from '../stages/runner.js';
import { mayRevealVulnerability } from '../stages/vulnerability-guard.js';
import { buildStandaloneRoute } from '../state/standalone.js';
import { logText } from '../text/escape.js';
import { decodeResult, encodeResult } from './channel.js';
import { runDoctor } from './doctor.js';
import { type Event, numberIn, subjectOf, triggerOf } from './event.js';
import { hold, released, takeHeld } from './holding.js';
import { input, readEvent, readRunner, servicesOf, switchedOn } from './inputs.js';
import { fail, foldedSummary, tell, toldOf, toldOfConclusion, toldOfIntake } from './outputs.js';
import { proofOrderOf } from './proof-order.js';
import { failOn, withPicks, writeReviewFiles } from './review.js';
import { checkedHeadOf } from './review-event.js';

const STAND_ALONE: readonly StageName[] = ['classify', 'plan', 'validate', 'review-lens', 'triage'];
const NOT_FOR_US = 'This event asks nothing of fix-issue.';

/** Every action's entry. `run` is the whole pipeline in one step, `review-check` and `doctor` only read, and any other name is one stage. */
export async function runAction(name: string, product: string): Promise<void> {
  try {
    const runner = readRunner();
    await withLifetime({ temporary: runner.RUNNER_TEMP, atTerminal: false }, async (lifetime) => {
      const services = servicesOf(runner, { ...lifetime, product, singleJob: name === 'run' });
      const event = readEvent(runner);
      if (name === 'doctor') return runDoctor(services, runner, product);
      if (name === 'review-check') return runCheck(services, event);
      await (name === 'run' ? runAll(services, event) : runOne(name as StageName, services, event, runner.RUNNER_TEMP));
    });
  } catch (error) {
    if (!(error instanceof Stop)) core.debug(logText((error as Error).stack ?? ''));
    await fail(stopRecord(error));
  }
}

async function runAll(services: Services, event: Event): Promise<void> {
  const trigger = triggerOf(event, { autoTriage: switchedOn('auto-triage') });
  if (!trigger) return core.info(NOT_FOR_US);
  const stages: string[] = [];
  const {
    conclusion,
    sideResults = {},
    stop,
    note,
  } = await runPasses(services, trigger, (stage, result) => {
    stages.push(foldedSummary(stage, result));
    if (result.stop) services.progress.note(`${stageLabel(stage)} stopped: ${result.stop.message}`);
  });
  if (note) core.notice(logText(note));
  const intake = resultOf(sideResults, 'classify');
  const told = intake ? toldOfIntake(intake) : conclusion && toldOfConclusion(conclusion);
  // An earlier stage's summary may show what a later one took for a vulnerability.
  const shown = stop?.reason === 'vulnerability' ? [] : stages;
  await tell({ ...told, summary: blocks(told?.summary, ...shown) }, false);
  // A halt that an earlier run left is no failure of this one.
  if (stop && !note) await fail(stop);
}

async function runCheck(services: Services, { name, payload }: Event): Promise<void> {
  if (name === 'merge_group') return core.info('Each pull request had to pass this check to join the merge queue.');
  const failure = await checkReview(services, { ...checkedHeadOf(name, payload), level: failOn() });
  if (failure) core.setFailed(`${failure} After a dismissal or a \`/fix-issue review\`, run this job again.`);
}

async function runOne(stage: StageName, services: Services, event: Event, temporary: string): Promise<void> {
  const held = stage === 'triage' ? await takeHeld(temporary, input('review-lens')) : undefined;
  const results: Results = held ? { 'review-lens': held } : {};
  const result = stage === 'route' ? await routed(services, event) : await staged(stage, services, event, results);
  if (switchedOn('hold-findings') && mayRevealVulnerability(stage, finishedValue(results, 'route')?.route, result)) {
    return core.setOutput('result', await hold(temporary, result as Result<'review-lens'>));
  }
  core.setOutput('result', await encodeResult(services, stage, result));
  if (held) core.setOutput('review-lens', await encodeResult(services, 'review-lens', released(held, result)));
  // In the pipeline the findings become a review, and annotations would land on the default branch.
  await tell(toldOf(stage, result), input('route') === undefined);
  // Pushing twice in a row is no failure to be mailed about.
  const isSuperseded = result.stop?.reason === 'overtaken' && (stage === 'review-lens' || stage === 'triage');
  if (result.stop) return isSuperseded ? core.notice(logText(result.stop.message)) : fail(result.stop);
  const judged = finishedValue({ [stage]: result }, 'triage');
  if (!judged) return;
  const charges = [...(resultOf(results, 'review-lens')?.charges ?? []), ...result.charges];
  await tell({ outputs: await writeReviewFiles(services, temporary, judged, charges) }, false);
  const failure = whyReviewCheckFails(judged, failOn());
  if (failure) core.setFailed(failure);
}

async function routed(services: Services, event: Event): Promise<Result<StageName>> {
  const review = switchedOn('review-only')
    ? { drafts: switchedOn('review-drafts'), bots: switchedOn('review-bots'), label: input('review-label') ?? '' }
    : undefined;
  const trigger = triggerOf(event, { autoTriage: switchedOn('auto-triage'), review });
  const result = trigger
    ? await runRoute(services, trigger)
    : { value: { route: null, note: NOT_FOR_US }, charges: [] };
  const { route, note } = result.value ?? {};
  if (note) core.notice(logText(note));
  if (route) services.progress.note(`${route.pass} pass: ${route.jobs.join(', ')}`);
  return result;
}

/** Fills `results` with those of the earlier stages. */
async function staged(
  stage: LaterStage,
  services: Services,
  event: Event,
  results: Results,
): Promise<Result<StageName>> {
  try {
    for (const earlier of STAGE_NAMES.slice(0, STAGE_NAMES.indexOf(stage))) {
      if (results[earlier]) continue;
      // `finalize-pr` must end the pass even if another job handed over something unreadable.
      const tolerant = stage === 'finalize-pr' && earlier !== 'route';
      const result = await decodeResult(services, earlier, input(earlier)).catch((error) =>
        tolerant ? undefined : Promise.reject(error),
      );
      Object.assign(results, { [earlier]: result });
    }
    const given = finishedValue(results, 'route')?.route ?? (await routeWithout(stage, services, event));
    const route = stage === 'review-lens' || stage === 'triage' ? withPicks(stage, given) : given;
    const { reviewOrder } = route;
    if (reviewOrder && switchedOn('from-matrix'))
      results['review-lens'] = await gatherLensResults(services, route, reviewOrder);
    const mode =
      services.mode.kind === 'workflow' && route.environment
        ? { ...services.mode, environment: route.environment }
        : services.mode;
    const result = await runStage(stage, { ...services, mode }, { route, results });
    if (reviewOrder?.only) await storeLensResult(services, reviewOrder, result as Result<'review-lens'>);
    return result;
  } catch (error) {
    return { stop: stopRecord(error), charges: [] };
  }
}

async function routeWithout(stage: LaterStage, services: Services, event: Event): Promise<Route> {
  if (!STAND_ALONE.includes(stage) || input('route')) throw missingResult('`route`');
  const name = stage === 'classify' || stage === 'plan' ? 'issue' : 'pull-request';
  const subject = input(name)
    ? { number: numberIn(name, input(name)), isPull: name === 'pull-request' }
    : subjectOf(event);
  if (!subject)
    throw new Stop('usage', `The ${event.name} event names nothing to work on.`, `Give the \`${name}\` input.`);
  const route = await buildStandaloneRoute(services, subject);
  return stage === 'validate' ? { ...route, proofOrder: await proofOrderOf(services, route, event) } : route;
}
