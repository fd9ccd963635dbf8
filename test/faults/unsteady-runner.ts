// Workflow runs in this process, on runners that fail. What a job's end means for the next is as in the workflow.

import { rmSync } from 'node:fs';
import { triggerOf } from '../../src/action/event.ts';
import type { Services } from '../../src/context/context.ts';
import { stagesOf } from '../../src/core/ledger/pass-table.ts';
import { Job, type StageName } from '../../src/core/ledger/sequence.ts';
import { finishedValue, type Result, type Results } from '../../src/core/results/index.ts';
import { Stop } from '../../src/core/stop.ts';
import { runRoute, runStage } from '../../src/stages/run-stage.ts';
import type { WebhookEvent } from '../support/github/index.ts';
import { servicesFor, storeOf, WORKFLOW } from '../support/scene/in-process.ts';
import type { Scene } from '../support/scene/index.ts';
import type { Mishaps, RunnerMishap } from './mishaps.ts';

export interface RunListener {
  /** `whole` is false when the runner was lost before the stage had ended. */
  stageEnded(stage: StageName, result: Result<StageName>, whole: boolean): void;
  artifactsExpired(): void;
  /** A run whose `route` or `finalize` failed, or was never heard of, may leave no word in the status comment. */
  runEnded(orderly: boolean): void;
}

const CANCELLED = new Stop('cancelled', 'The run was cancelled.', 'Comment `/fix-issue continue` to carry on.');
const isFatal = (mishap: RunnerMishap | undefined) => mishap === 'lost runner' || mishap === 'dead run';

export class UnsteadyRunner {
  /** What befalls the stage that is running, and after how many of its requests. */
  #now: { mishap?: RunnerMishap; countdown: number; signal: AbortController } | undefined;

  constructor(
    private readonly scene: Scene,
    private readonly mishaps: Pick<Mishaps, 'ofRunner' | 'draw'>,
    private readonly listener: RunListener,
  ) {
    scene.github.beforeRequest(() => (this.step() ? undefined : { status: 403, message: 'The runner is gone' }));
  }

  /** Counts a request to GitHub or a model. False once the runner is lost. */
  step(): boolean {
    const now = this.#now;
    if (now && now.countdown-- === 0 && (now.mishap === 'cancelled' || isFatal(now.mishap)))
      now.signal.abort(CANCELLED);
    return !this.#isLost();
  }

  #isLost(): boolean {
    return isFatal(this.#now?.mishap) && Boolean(this.#now?.signal.signal.aborted);
  }

  /** The event's run, and then every run that is dispatched. */
  async deliver(event: WebhookEvent): Promise<void> {
    const { github } = this.scene;
    await this.#run(event);
    for (let runs = 0; ; runs++) {
      const next = github.dispatches.find(({ runId }) => github.run(runId).status === 'queued');
      if (!next) return;
      if (runs > 40) throw new Error('The runs keep dispatching one another');
      await this.#run(github.dispatchEvent(next));
    }
  }

  async #run(event: WebhookEvent & { runId?: number }): Promise<void> {
    const { github } = this.scene;
    const details = { name: 'fix-issue', path: WORKFLOW, event: event.name, actor: event.payload.sender.login };
    const run = github.startRun({ ...details, ...(event.runId && { id: event.runId }), attempt: 1 });
    const services = await servicesFor(this.scene, { ...run, signal: new AbortController().signal }, {});
    const orderly = await this.#pass(services, event);
    github.finishRun(run.id, orderly ? 'success' : 'failure');
    this.listener.runEnded(orderly);
  }

  async #pass(services: Services, event: WebhookEvent): Promise<boolean> {
    const routed = await this.#stage('route', services, (means) => runRoute(means, triggerOf(event)));
    const results: Results = { route: routed.result };
    const route = finishedValue(results, 'route')?.route;
    if (!route || isFatal(routed.mishap) || routed.mishap === 'dropped output')
      return !routed.mishap && !routed.result.stop;

    let failed = routed.mishap === 'cancelled';
    for (const job of Job.options.filter((name) => route.jobs.includes(name))) {
      let outputsLost = false;
      for (const stage of stagesOf(job, route.pass) as readonly Exclude<StageName, 'route'>[]) {
        if (failed && job !== 'finalize') {
          results[stage] = 'skipped';
          continue;
        }
        const { result, mishap } = await this.#stage(stage, services, (means) =>
          runStage(stage, means, { route, results }),
        );
        if (mishap === 'dead run') return false;
        if (job === 'finalize') return !isFatal(mishap) && !result.stop;
        Object.assign(results, { [stage]: result });
        failed ||= result.stop !== undefined || mishap === 'cancelled' || mishap === 'lost runner';
        outputsLost ||= mishap === 'lost runner' || mishap === 'dropped output';
      }
      if (outputsLost) for (const stage of stagesOf(job, route.pass)) delete results[stage];
    }
    throw new Error('The pass has no `finalize`');
  }

  async #stage<N extends StageName>(stage: N, services: Services, work: (means: Services) => Promise<Result<N>>) {
    const mishap = this.mishaps.ofRunner(stage);
    if (mishap === 'expired artifacts') {
      rmSync(storeOf(this.scene), { recursive: true, force: true });
      this.listener.artifactsExpired();
    }
    const signal = new AbortController();
    // Early requests are the likeliest, and a count past the last one strikes just after the stage.
    this.#now = { mishap, signal, countdown: Math.floor(this.mishaps.draw(`when ${stage}`) ** 2 * 24) };
    const { store, models } = services;
    const result = await work({
      ...services,
      signal: signal.signal,
      models: { ...models, idleTimeoutMs: 400 },
      store: { ...store, put: (...file) => (this.#isLost() ? Promise.reject(CANCELLED) : store.put(...file)) },
    });
    this.listener.stageEnded(stage, result, !this.#isLost());
    this.#now = undefined;
    return { result, mishap };
  }
}
