// Runs the workflow's jobs in one process, for the command line and the single-job action.
import type { Services } from '../context/context.js';
import { FinalRuns } from '../context/final-run.js';
import { jobsThatRan } from '../core/delegate/rules.js';
import { isSidePass, stagesOf } from '../core/ledger/pass-table.js';
import { Job, STAGE_NAMES, type StageName } from '../core/ledger/sequence.js';
import { type Conclusion, finishedValue, type Result, type Results, resultOf } from '../core/results/index.js';
import type { StopRecord } from '../core/stop.js';
import type { DescriptionTrigger, Trigger } from '../state/trigger.js';
import type { LaterStage } from './pass-code.js';
import { runRoute, runStage } from './run-stage.js';

export type StageObserver = <N extends StageName>(stage: N, result: Result<N>) => void | Promise<void>;

/** The journal's model answers go once they are part of a saved result, or may describe a vulnerability. */
function shouldForgetAnswers(stage: StageName, { stop }: Result<StageName>): boolean {
  return stop ? stop.reason === 'vulnerability' : stage === 'plan' || stage === 'triage';
}

/** Runs one pass: the same jobs as the workflow. After a failure, only `finalize` runs. */
export async function runPass(
  services: Services,
  trigger: Trigger | DescriptionTrigger,
  observe: StageObserver,
): Promise<Results> {
  const routed = await runRoute(services, trigger);
  const results: Results = { route: routed };
  await observe('route', routed);
  const route = routed.value?.route;
  if (!route) return results;

  let failed = false;
  for (const job of Job.options.filter((name) => route.jobs.includes(name))) {
    for (const stage of stagesOf(job, route.pass) as readonly LaterStage[]) {
      if (job !== 'finalize' && (failed || !jobsThatRan(route, results).includes(job))) {
        results[stage] = 'skipped';
        continue;
      }
      const result = await runStage(stage, services, { route, results });
      Object.assign(results, { [stage]: result });
      if (shouldForgetAnswers(stage, result)) services.journal?.forgetAnswers();
      await observe(stage, result);
      failed ||= result.stop !== undefined;
    }
  }
  return results;
}

export interface RunResult {
  /** The number of the issue or the local work. Set by the command line. */
  number?: number;
  conclusion: Conclusion | undefined;
  /** What stopped the work, or kept it from starting. */
  stop: StopRecord | undefined;
  /** The results of a side pass, which has no conclusion. */
  sideResults?: Results;
  /** Why the run did nothing, if so. */
  note: string;
}

/** Runs passes until nothing is left to do. It loops where the workflow would dispatch a new run. */
export async function runPasses(
  services: Services,
  trigger: Trigger | DescriptionTrigger,
  observe: StageObserver,
): Promise<RunResult> {
  const wording = 'thread' in trigger ? services.forge.wording.about?.(trigger.thread) : undefined;
  const forge = wording ? { ...services.forge, wording } : services.forge;
  const results = await runPass({ ...services, forge, finalRuns: new FinalRuns() }, trigger, observe);
  const [routed, finalized] = [resultOf(results, 'route'), resultOf(results, 'finalize-pr')];
  const route = routed?.value?.route;
  if (route && isSidePass(route.pass)) {
    const stop = STAGE_NAMES.map((stage) => resultOf(results, stage)?.stop).find(Boolean);
    return { conclusion: undefined, sideResults: results, stop, note: '' };
  }
  if (route && finishedValue(results, 'finalize-pr')?.again)
    return runPasses(services, { thread: route.thread }, observe);
  const conclusion = finalized?.value ?? routed?.value?.conclusion;
  return {
    conclusion,
    stop: routed?.stop ?? finalized?.stop ?? conclusion?.stop ?? undefined,
    note: routed?.value?.note ?? '',
  };
}
