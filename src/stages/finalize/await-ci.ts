import type { AnyContext } from '../../context/context.js';
import { type CiVerdict, failureKey } from '../../core/ci/verdict.js';
import { clock } from '../../core/clock.js';
import { milliseconds } from '../../core/config/duration.js';
import { currentCiVerdict, withCiVerdict } from '../../core/ledger/ci-state.js';
import type { Work } from '../../core/ledger/ledger.js';
import { readiness } from '../../core/ledger/readiness.js';
import { withHalt } from '../../core/ledger/record-pass.js';
import { reserve, settle } from '../../core/ledger/spend.js';
import { isOursToPromote } from '../../core/ledger/work.js';
import { stopRecord } from '../../core/stop.js';
import type { Pull } from '../../forge/pulls.js';
import { waitedSinceRead } from '../../state/issue-state.js';
import { withCurrentCriteria } from '../../state/pull-body.js';
import type { Survey } from '../../state/survey.js';
import { judgeCi } from './judge-ci.js';

const FIRST_PAUSE_MS = 1_000;
const LONGEST_PAUSE_MS = 60_000;
/** How long GitHub may go on showing a failure after it has accepted a re-run. */
const RERUN_LAG_MS = 60_000;

/** Waits for CI. Each turn does the one thing that CI's state calls for: wait, re-run, judge or mark ready. */
export class CiWatch {
  /** `recorded` means that the turn only copied CI's state into the work, so what was read for it is still fresh. */
  lastTurn: 'acted' | 'waited' | 'recorded' = 'acted';
  readonly #startedAt = Date.now();
  #pause = FIRST_PAUSE_MS;
  /** When this job asked for each workflow run's re-run, by run id. 0 if GitHub refused. */
  readonly #reruns = new Map<number, number>();
  /** The head that the last turn was about to mark ready, but postponed because it had waited for a rate limit. */
  #postponedHead: string | undefined;

  constructor(
    private readonly context: AnyContext,
    private readonly save: (work: Work) => Promise<void>,
  ) {}

  async turn(survey: Survey, before: Work): Promise<Work> {
    const postponedHead = this.#postponedHead;
    this.#postponedHead = undefined;
    this.lastTurn = 'acted';
    const { config } = this.context.route;
    const ci = currentCiVerdict(before, survey.situation);
    const work = withCiVerdict(before, ci, survey.situation);
    const pull = { ...(survey.pull as Pull), head: work.head as string };
    if (ci?.state === 'red' && work.ci?.judged?.key !== failureKey(ci.checks)) {
      return (await this.#rerun(work, ci)) ?? this.#judge(work, pull, ci);
    }
    if (ci?.mustPoll) {
      if (before.ci?.state !== ci.state) {
        // Somebody has to start a held check, and at a terminal nothing else says which.
        const held =
          ci.state === 'held' ? ` until somebody starts ${ci.checks.map(({ name }) => name).join(', ')}` : '';
        this.context.progress.note(`CI is ${ci.state}${held}; waiting for at most ${config.ci.wait}`);
        await this.save(work);
      }
      await this.#wait(work);
      return work;
    }
    if (readiness(work, ci?.state, config).is !== 'yes' || !isOursToPromote(work)) {
      this.lastTurn = 'recorded';
      return work;
    }
    if (postponedHead !== pull.head) await this.save({ ...work, promoting: pull.head });
    if (waitedSinceRead(this.context.forge, survey.state)) {
      this.#postponedHead = pull.head;
      return work;
    }
    await this.context.forge.setDraft(pull.number, false, withCurrentCriteria(this.context.forge, pull.body, work));
    // In a repository whose CI starts when a pull request is marked ready, CI starts now.
    const startsCi = !ci && survey.situation.ci !== null;
    return { ...(startsCi ? this.#withCiRestarted(work) : work), promoted: work.head, demoting: false };
  }

  /** Records that CI has started again. This job's deadline for waiting does not move. */
  #withCiRestarted(work: Work): Work {
    const { config } = this.context.route;
    const until = this.#startedAt + milliseconds(config.ci.wait);
    return { ...work, ci: work.ci && { ...work.ci, since: Date.now(), until, state: 'pending', judged: null } };
  }

  /** Re-runs each failed workflow run once, in case it is flaky. Undefined when there is nothing to wait for. */
  async #rerun(before: Work, { checks }: CiVerdict): Promise<Work | undefined> {
    const { forge, progress } = this.context;
    // The attempt number alone does not show a re-run: approving a held run also makes attempt 2.
    const recorded = before.ci?.reruns ?? [];
    const failed = new Map(checks.flatMap(({ run }) => (run ? [[run.id, run.attempt]] : [])));
    const due = [...failed]
      .map(([run, attempt]) => ({ run, attempt }))
      .filter(({ run, attempt }) => !recorded.some((rerun) => rerun.run === run && rerun.attempt < attempt));
    const unrequested = due.filter(({ run }) => !this.#reruns.has(run));
    const unrecorded = unrequested.filter(({ run }) => !recorded.some((rerun) => rerun.run === run));
    const work = { ...before, ci: before.ci && { ...before.ci, reruns: [...recorded, ...unrecorded] } };
    // Saved first, so that a crash here does not give the workflow run a second re-run.
    if (unrecorded.length > 0) await this.save(work);
    let anyAccepted = false;
    for (const { run, attempt } of unrequested) {
      const accepted = (await forge.ci?.rerunFailedJobs(run, attempt)) ?? false;
      this.#reruns.set(run, accepted ? Date.now() : 0);
      anyAccepted ||= accepted;
    }
    if (anyAccepted) {
      progress.note('CI failed; running the failed jobs once more');
      return this.#withCiRestarted(work);
    }
    if (!due.some(({ run }) => Date.now() - (this.#reruns.get(run) ?? 0) < RERUN_LAG_MS)) return undefined;
    await this.#wait(work);
    return work;
  }

  async #judge(before: Work, pull: Pull, { checks }: CiVerdict): Promise<Work> {
    const { charges } = this.context;
    const work = { ...before, account: reserve(before.account, 'finalize') };
    await this.save(work);
    const earlier = charges.length;
    const settled = (): Work => ({ ...work, account: settle(work.account, 'finalize', charges.slice(earlier)) });
    try {
      const failures = await judgeCi(this.context, pull, checks, work.account.reserved.finalize ?? 0);
      return { ...settled(), ci: work.ci && { ...work.ci, judged: { key: failureKey(checks), failures } } };
    } catch (error) {
      return withHalt(settled(), stopRecord(error));
    }
  }

  async #wait({ ci }: Work): Promise<void> {
    const { signal } = this.context;
    const untilOverdue = (ci?.until ?? 0) - Date.now();
    const pause = untilOverdue > 0 ? Math.min(this.#pause, untilOverdue) : this.#pause;
    this.#pause = Math.min(this.#pause * 1.6, LONGEST_PAUSE_MS);
    this.lastTurn = 'waited';
    await clock.pause(pause, signal);
  }
}
