import * as core from '@actions/core';
import { missingResult, type Services } from '../context/context.js';
import type { PassName } from '../core/ledger/pass-table.js';
import { STAGE_NAMES, type StageName } from '../core/ledger/sequence.js';
import { finishedValue, type Result, type Results, type Route, resultOf } from '../core/results/index.js';
import { whyReviewCheckFails } from '../core/review/review-check.js';
import { endsInQuestion, Stop, stopRecord } from '../core/stop.js';
import { issueThread, pullThread } from '../core/thread.js';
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
import { runAdmit } from './admit.js';
import { runDoctor } from './doctor.js';
import { type Event, parseNumberInput, subjectOf, triggerOf } from './event.js';
import { holdFindings, publishableResult, readHeldFindings } from './held-findings.js';
import { booleanInput, createServices, input, readEvent, readRunner } from './inputs.js';
import {
  askOutput,
  conclusionOutput,
  fail,
  foldedSummary,
  intakeOutput,
  rememberOutput,
  stageOutput,
  writeOutput,
} from './outputs.js';
import { readProofOrder } from './proof-order.js';
import { decodeResult, encodeResult } from './results.js';
import { applyReviewInputs, readFailOn, writeReviewFiles } from './review.js';
import { checkedHeadOf } from './review-event.js';

const STANDALONE_STAGES: readonly StageName[] = ['classify', 'plan', 'validate', 'review-lens', 'triage'];
const NOTHING_TO_DO = 'There is nothing for fix-issue to do for this event.';

/**
 * The entry point of every action. `run` is the whole pipeline in one step, `admit`, `review-check` and `doctor` only
 * read, and any other name is one stage.
 */
export async function runAction(name: string, product: string): Promise<void> {
  try {
    const runner = readRunner();
    await withLifetime({ temporary: runner.RUNNER_TEMP, atTerminal: false }, async (lifetime) => {
      const services = createServices(runner, { ...lifetime, product, singleJob: name === 'run' });
      const event = readEvent(runner);
      if (name === 'admit') return runAdmit(services, event);
      if (name === 'doctor') return runDoctor(services, runner, product);
      if (name === 'review-check') return runReviewCheck(services, event);
      await (name === 'run'
        ? runPipeline(services, event)
        : runSingleStage(name as StageName, services, event, runner.RUNNER_TEMP));
    });
  } catch (error) {
    if (!(error instanceof Stop)) core.debug(logText((error as Error).stack ?? ''));
    await fail(stopRecord(error));
  }
}

async function runPipeline(services: Services, event: Event): Promise<void> {
  const trigger = triggerOf(event, { autoTriage: booleanInput('auto-triage') });
  if (!trigger) return core.info(NOTHING_TO_DO);
  const stages: string[] = [];
  const passes: PassName[] = [];
  const {
    conclusion,
    sideResults = {},
    stop,
    note,
  } = await runPasses(services, trigger, (stage, result) => {
    stages.push(foldedSummary(stage, result));
    const route = finishedValue({ [stage]: result }, 'route')?.route;
    if (route) passes.push(route.pass);
    if (result.stop) services.progress.note(`${stageLabel(stage)} stopped: ${result.stop.message}`);
  });
  if (note) core.notice(logText(note));
  const [intake, ask] = [resultOf(sideResults, 'classify'), resultOf(sideResults, 'ask')];
  const remembered = resultOf(sideResults, 'publish');
  const output =
    (intake && intakeOutput(intake)) ??
    (ask && askOutput(ask)) ??
    (remembered && rememberOutput(remembered)) ??
    (conclusion && conclusionOutput(conclusion));
  // Hide the stages' summaries, which may show what a later stage flagged as a vulnerability.
  const shownStages = stop?.reason === 'vulnerability' ? [] : stages;
  await writeOutput({ ...output, summary: blocks(output?.summary, ...shownStages) }, false);
  // A stop was left by an earlier run if it comes with a note, or if this run only answered replies.
  const isOld = note || (stop === conclusion?.stop && passes.every((pass) => pass === 'reply'));
  // A run that ends with a question has not failed either.
  if (stop && !isOld && !endsInQuestion(stop)) await fail(stop);
}

async function runReviewCheck(services: Services, { name, payload }: Event): Promise<void> {
  if (name === 'merge_group') return core.info('Each pull request had to pass this check to join the merge queue.');
  const failure = await checkReview(services, { ...checkedHeadOf(name, payload), level: readFailOn() });
  if (failure) core.setFailed(`${failure} After a dismissal or a \`/fix-issue review\`, run this job again.`);
}

async function runSingleStage(stage: StageName, services: Services, event: Event, temporary: string): Promise<void> {
  const held = stage === 'triage' ? await readHeldFindings(temporary, input('review-lens')) : undefined;
  const results: Results = held ? { 'review-lens': held } : {};
  const result =
    stage === 'route' ? await runRouteStage(services, event) : await runLaterStage(stage, services, event, results);
  if (booleanInput('hold-findings') && mayRevealVulnerability(stage, finishedValue(results, 'route')?.route, result)) {
    return core.setOutput('result', await holdFindings(temporary, result as Result<'review-lens'>));
  }
  core.setOutput('result', await encodeResult(services, stage, result));
  if (held) core.setOutput('review-lens', await encodeResult(services, 'review-lens', publishableResult(held, result)));
  // Annotate only when standalone. In the pipeline the findings become a review, and annotations would land on the
  // default branch.
  await writeOutput(stageOutput(stage, result), input('route') === undefined);
  // Neither a question nor a review that a newer push overtook may fail the job, or GitHub would send an email about it.
  const isSuperseded = result.stop?.reason === 'overtaken' && (stage === 'review-lens' || stage === 'triage');
  const isNoFailure = isSuperseded || endsInQuestion(result.stop);
  if (result.stop) return isNoFailure ? core.notice(logText(result.stop.message)) : fail(result.stop);
  const judged = finishedValue({ [stage]: result }, 'triage');
  if (!judged) return;
  const charges = [...(resultOf(results, 'review-lens')?.charges ?? []), ...result.charges];
  await writeOutput({ outputs: await writeReviewFiles(services, temporary, judged, charges) }, false);
  const failure = whyReviewCheckFails(judged, readFailOn());
  if (failure) core.setFailed(failure);
}

async function runRouteStage(services: Services, event: Event): Promise<Result<StageName>> {
  const review = booleanInput('review-only')
    ? { drafts: booleanInput('review-drafts'), bots: booleanInput('review-bots'), label: input('review-label') ?? '' }
    : undefined;
  const trigger = triggerOf(event, { autoTriage: booleanInput('auto-triage'), review });
  const result = trigger
    ? await runRoute(services, trigger)
    : { value: { route: null, note: NOTHING_TO_DO }, charges: [] };
  const { route, note } = result.value ?? {};
  if (note) core.notice(logText(note));
  if (route) services.progress.note(`${route.pass} pass: ${route.jobs.join(', ')}`);
  return result;
}

/** Runs a stage after `route`. It first fills `results` with the earlier stages' results, from the inputs. */
async function runLaterStage(
  stage: LaterStage,
  services: Services,
  event: Event,
  results: Results,
): Promise<Result<StageName>> {
  try {
    for (const earlier of STAGE_NAMES.slice(0, STAGE_NAMES.indexOf(stage))) {
      if (results[earlier]) continue;
      // `finalize-pr` must end the pass even if another job's result is unreadable.
      const tolerant = stage === 'finalize-pr' && earlier !== 'route';
      const result = await decodeResult(services, earlier, input(earlier)).catch((error) =>
        tolerant ? undefined : Promise.reject(error),
      );
      Object.assign(results, { [earlier]: result });
    }
    const given = finishedValue(results, 'route')?.route ?? (await standaloneRoute(stage, services, event));
    const route = stage === 'review-lens' || stage === 'triage' ? applyReviewInputs(stage, given) : given;
    const { reviewOrder } = route;
    if (reviewOrder && booleanInput('from-matrix'))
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

/** Builds the route for an action that runs standalone, without the `route` action. */
async function standaloneRoute(stage: LaterStage, services: Services, event: Event): Promise<Route> {
  if (!STANDALONE_STAGES.includes(stage) || input('route')) throw missingResult('`route`');
  const name = stage === 'classify' || stage === 'plan' ? 'issue' : 'pull-request';
  const subject = input(name)
    ? (name === 'issue' ? issueThread : pullThread)(parseNumberInput(name, input(name)))
    : subjectOf(event);
  if (!subject)
    throw new Stop('usage', `The ${event.name} event names nothing to work on.`, `Give the \`${name}\` input.`);
  const route = await buildStandaloneRoute(services, subject);
  return stage === 'validate' ? { ...route, proofOrder: await readProofOrder(services, route, event) } : route;
}
