// What GitHub Actions does for a crowd: it starts a run for each event and each dispatch, and lets CI take its time.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { parse } from 'yaml';
import { Job, SEQUENCE, type StageName } from '../../src/core/ledger/sequence.ts';
import type { WebhookEvent } from '../../test/support/github/index.ts';
import { apiOf } from '../../test/support/github/limits.ts';
import { runOnce, WORKFLOW } from '../../test/support/scene/in-process.ts';
import { GREEN, type Scene } from '../../test/support/scene/index.ts';
import type { SimulatedTime } from './time.ts';

export const MINUTE = 60_000;
const REQUEST_MS = 250;
const CI_MS = 10 * MINUTE;
/** The models' and the checks' time, and the start of the next job. */
const STAGE_MS: Partial<Record<StageName, number>> = {
  classify: 3 * MINUTE,
  implement: 6 * MINUTE,
  validate: MINUTE,
  'review-lens': 3 * MINUTE,
};
const OTHER_STAGE_MS = 15_000;

const JOBS = parse(readFileSync(new URL(`../../${WORKFLOW}`, import.meta.url), 'utf8')).jobs;
const jobOf = (stage: StageName) => Job.options.find((job) => (SEQUENCE[job] as readonly string[]).includes(stage));

export class Actions {
  readonly #actors: Promise<unknown>[] = [];
  /** By issue, how many of its runs and CI runs have not ended. */
  readonly #live = new Map<number, number>();
  /** The concurrency groups of `route` that are held. */
  readonly #routing = new Set<number>();
  readonly #noticed = new Set<unknown>();

  constructor(
    private readonly scene: Scene,
    private readonly time: SimulatedTime,
  ) {
    const { github } = scene;
    github.setCi([{ name: 'test' }]);
    github.beforeRequest((request) => (apiOf(request) ? time.sleep(REQUEST_MS) : undefined));
    github.afterRequest(({ write }) => (write ? this.#notice() : undefined));
  }

  isIdle(issue: number): boolean {
    return !this.#live.get(issue);
  }

  /** Throws what any run has thrown. */
  async ended(): Promise<void> {
    await Promise.all(this.#actors);
  }

  deliver(issue: number, event: WebhookEvent & { runId?: number }): void {
    this.#start(issue, async () => {
      // CI's events have a group of their own.
      const group = event.name === 'workflow_run' ? undefined : issue;
      while (group && this.#routing.has(group)) await this.time.sleep(OTHER_STAGE_MS);
      if (group) this.#routing.add(group);
      let job = { name: jobOf('route'), since: Date.now() };
      let stageBegan = Date.now();
      await runOnce(this.scene, event, {
        after: async (stage) => {
          if (stage === 'route' && group) this.#routing.delete(group);
          if (jobOf(stage) !== job.name) job = { name: jobOf(stage), since: stageBegan };
          if (stage !== 'finalize-pr') await this.time.sleep(STAGE_MS[stage] ?? OTHER_STAGE_MS);
          stageBegan = Date.now();
          const limit = JOBS[`${job.name}`]['timeout-minutes'] * MINUTE;
          assert.ok(Date.now() - job.since < limit, `${job.name} has outlasted its time-out.`);
        },
      });
    });
  }

  #start(issue: number, work: () => Promise<void>): void {
    const count = (change: number) => this.#live.set(issue, (this.#live.get(issue) ?? 0) + change);
    count(1);
    this.#actors.push(this.time.act(work).finally(() => count(-1)));
  }

  #notice(): void {
    const { github } = this.scene;
    const isNew = (thing: unknown) => !this.#noticed.has(thing) && this.#noticed.add(thing);
    for (const dispatch of github.dispatches.filter(isNew))
      this.deliver(Number(dispatch.inputs.issue), github.dispatchEvent(dispatch));
    for (const { head } of github.pulls.filter(isNew)) {
      const issue = issueOf(head);
      this.#start(issue, async () => {
        await this.time.sleep(CI_MS);
        this.deliver(issue, github.workflowRunEvent(github.updateCi(head, GREEN)?.id ?? 0));
      });
    }
  }
}

export const issueOf = (branch: string) => Number(/^fix\/(\d+)-/.exec(branch)?.[1]);
