import { joinParagraphs } from '../../../agent/briefing.js';
import { findAssertionViolation } from '../../../context/changes.js';
import type { AnyContext } from '../../../context/context.js';
import type { FinalRun } from '../../../context/final-run.js';
import type { ImplementSession, SubmissionFailure } from '../../../context/implement-session.js';
import { hasHunksToTry } from '../../../context/untested-hunks.js';
import { inconclusiveChecks, MAX_CHECKS } from '../../../core/checks/checks.js';
import type { Extras } from '../../../core/ledger/ledger.js';
import type { Submission } from '../../../core/results/index.js';
import { Stop } from '../../../core/stop.js';
import { CONTINUE, commandName, phrase } from '../../../core/wording.js';
import { ProbeSession } from '../../../features/diagnose/probe-session.js';
import { type CheckReport, CheckRunner, setupOf } from '../../../workspace/checks/check-runner.js';
import { describeRestrictions } from '../../../workspace/commands/command-runner.js';
import { applyFormat } from './format.js';
import { precheckHistory } from './history.js';
import { HunkTracker } from './hunk-tracker.js';
import { startMerge } from './merge.js';
import { precheckCommits, precheckSubmission, precheckTree } from './prechecks.js';
import { ProofTracker } from './proof-tracker.js';

const INCONCLUSIVE_ADVICE = `This costs no attempt. If a command gets further, such as the runner's keep-going form or the later part of a chain by itself,
try it, fix what it shows your change to break, and hand it in under \`addedChecks\`. It is shown with the change, but only
CI or a person can settle the approved check. If no command would, submit again as you did. Leave the old failure alone.`;

/** In the workflow, a check that takes longer than this at `submit` is slow, and is left to the `validate` job. */
const SLOW_CHECK_MS = 30_000;

/** Checks each of the implementer's submissions, and returns failures to it until its attempts run out. */
export class SubmissionChecker {
  /** What the implementer has added to the approved setup and checks. */
  extras: Extras;
  /** Present only for a bug. */
  readonly proofTracker: ProofTracker | undefined;
  /** Present only for a diagnosis that has no pull request yet. */
  readonly probing: ProbeSession | undefined;
  readonly hunkTracker: HunkTracker;
  readonly #checkRunner: CheckRunner;
  /** The base's tip, if it is being merged in. */
  #merging: string | undefined;
  /** Uncommitted files that the setup or the checks made, or that the implementer has been warned about. */
  #leftovers = new Set<string>();
  #failures: number;
  /** The last submission that passed all the checks and its proof. */
  #passed: { key: string; report: CheckReport } | undefined;
  /** The head and extras that were returned with only a notice. They are not checked again. */
  #notifiedFor: string | undefined;
  #wasToldOfInconclusive = false;
  /** The implementer's head, remembered while the checks may have another commit checked out. */
  #implementerHead: string | undefined;

  constructor(
    private readonly context: AnyContext,
    readonly session: ImplementSession,
  ) {
    this.extras = session.order.extras;
    this.#failures = session.order.failedAttempts ?? 0;
    const { contract, from } = session.order;
    const diagnosis = from ? undefined : contract?.diagnosis;
    this.proofTracker = contract?.type === 'bug' ? new ProofTracker(context, session) : undefined;
    this.probing = contract && diagnosis ? new ProbeSession(context, session, { ...contract, diagnosis }) : undefined;
    this.hunkTracker = new HunkTracker(context, session);
    this.#checkRunner = new CheckRunner(session.runner, (line) => context.progress.note(line));
  }

  get failedAttempts(): number {
    return this.#failures;
  }

  /** Whether a submission's checks are final. In the workflow, those of the `validate` job are. */
  get isFinal(): boolean {
    return this.context.mode.kind !== 'workflow';
  }

  /** What the final run saw, if it passed this head with the checks that are now in force. */
  finalRunFor(head: string): FinalRun | undefined {
    if (this.#passed?.key !== JSON.stringify([head, this.extras])) return undefined;
    const hunks = this.hunkTracker.reportFor(head, this.extras, this.proofTracker?.snapshot);
    return { report: this.#passed.report, proof: this.proofTracker?.proof, hunks };
  }

  async lastCommit(): Promise<string> {
    return this.#implementerHead ?? this.session.runner.tree.head();
  }

  /** The merge base of `head`: the base's tip if `head` has merged it in, and otherwise the original one. */
  async baseOf(head: string): Promise<string> {
    const { repository } = this.context.workspace;
    return this.#merging && (await repository.isAncestor(this.#merging, head)) ? this.#merging : this.session.base;
  }

  async noteLeftovers(): Promise<void> {
    this.#leftovers = new Set(await this.session.committer.listUncommitted());
  }

  /** Merges the base if the order says so, and returns the files that conflict. Null when there is nothing to resolve. */
  async mergeBaseBranch(): Promise<string[] | null> {
    const divergence = this.session.order.fix?.merge;
    if (!divergence) return null;
    const { tip, conflicts } = await startMerge(this.context, this.session, divergence);
    this.#merging = tip;
    this.session.runner.base = tip;
    return conflicts;
  }

  /** Checks a submission. Returns what the implementer must fix, or undefined when the submission is accepted. */
  async check(submission: Submission): Promise<string | undefined> {
    const { session } = this;
    const head = await session.runner.tree.head();
    const oversight =
      (await precheckHistory(this.context, session, { head, base: await this.baseOf(head) })) ??
      (await precheckTree(session, this.#leftovers)) ??
      (this.#merging ? undefined : await precheckCommits(session, submission)) ??
      precheckSubmission(session, submission) ??
      (await this.probing?.precheck(submission)) ??
      (await this.proofTracker?.precheck(submission, head));
    if (oversight) return oversight;

    this.extras = withExtrasOf(submission, this.extras);
    this.hunkTracker.take(submission);
    const setup = setupOf({ exam: session.exam, extras: this.extras });
    const { attempts } = this.context.route.config;
    const isChecked = this.#notifiedFor === JSON.stringify([head, this.extras]) && !this.probing;
    const failure =
      (isChecked ? undefined : await this.#formatAndCheck(submission, setup)) ?? (await this.#findUntestedHunks());
    if (!failure) return undefined;
    if (failure.advice) this.#notifiedFor = JSON.stringify([await this.lastCommit(), this.extras]);
    else if (++this.#failures >= attempts) throw this.#outOfAttempts(failure);

    if (this.#implementerHead && this.#implementerHead !== (await session.runner.tree.head())) {
      await session.runner.prepare(this.#implementerHead, setup);
    }
    this.#implementerHead = undefined;
    await this.noteLeftovers();
    return joinParagraphs(
      `${failure.objection}${describeRestrictions(session.runner)}`,
      failure.digest,
      failure.log && `The full log is in ${failure.log}.`,
      failure.advice ??
        `Fix it, commit what you changed, and submit again. Attempts left: ${attempts - this.#failures}.`,
    );
  }

  async #formatAndCheck(submission: Submission, setup: string[]): Promise<SubmissionFailure | undefined> {
    const { session, context } = this;
    // The implementer's commands have run since those copies were made.
    await session.runner.discardCopies({ exceptWatched: [session.base] });
    this.#passed = undefined;
    return (await applyFormat(session, { setup, format: context.route.config.format })) ?? this.#runChecks(submission);
  }

  async #findUntestedHunks(): Promise<SubmissionFailure | undefined> {
    const head = await this.lastCommit();
    this.#implementerHead = head;
    const change = { base: await this.baseOf(head), head, extras: this.extras };
    return this.hunkTracker.findNotice(change, this.proofTracker?.snapshot);
  }

  async #runChecks(submission: Submission): Promise<SubmissionFailure | undefined> {
    const refusal = await this.probing?.conclude(submission);
    if (refusal) return { objection: refusal };
    const { runner, exam, start, order } = this.session;
    const head = await runner.tree.head();
    const base = await this.baseOf(head);
    const fault = await findAssertionViolation(this.context, { start, base, head });
    if (fault) return { objection: fault };
    const setup = setupOf({ exam, extras: this.extras });
    if (!this.isFinal && !this.#isWorthTrying(setup)) return undefined;

    this.#implementerHead = head;
    const files = await this.context.workspace.repository.listChangedFiles(base, head);
    const keepSetup = hasHunksToTry(order, this.proofTracker?.snapshot) && 'watched';
    const report = await this.#checkRunner.runChecks(
      { base, head, files, exam, extras: this.extras },
      { keepSetup, wipe: true, slowAfterMs: this.isFinal ? undefined : SLOW_CHECK_MS },
    );
    this.hunkTracker.checkResults = report.checks;
    if (report.objection) return { objection: report.objection, digest: report.digest, log: report.fullLog };
    const unproven = await this.proofTracker?.prove({ base, head, setup }, report.fullLog);
    if (unproven) return unproven;
    if (this.isFinal) this.#passed = { key: JSON.stringify([head, this.extras]), report };
    return this.#inconclusiveNotice(report);
  }

  /**
   * Whether to try the quick checks and the proof before the `validate` job runs them all. That is worth a further setup
   * only for a change that has failed already. With `format`, the setup has just run anyway.
   */
  #isWorthTrying(setup: string[]): boolean {
    const hasFailed = this.session.order.lastStop?.reason === 'checks';
    return hasFailed || setup.length === 0 || this.context.route.config.format.length > 0;
  }

  /** Tells the implementer once that a check is inconclusive, unless it has already added a check of its own. */
  #inconclusiveNotice({ checks, digest, fullLog }: CheckReport): SubmissionFailure | undefined {
    const names = inconclusiveChecks(checks).map(({ name }) => `\`${name}\``);
    if (names.length === 0 || this.#wasToldOfInconclusive || this.extras.checks.length > 0) return undefined;
    this.#wasToldOfInconclusive = true;
    const objection = `Inconclusive: ${names.join(', ')}. That fails on the base too, and the runs do not show whether your change breaks anything else.`;
    return { objection, digest, log: fullLog, advice: INCONCLUSIVE_ADVICE };
  }

  #outOfAttempts({ objection, digest }: SubmissionFailure): Stop {
    const { order, runner } = this.session;
    const attempts = this.#failures === 1 ? '1 attempt' : `${this.#failures} attempts`;
    const cause = `${objection} The implementer could not fix that in ${attempts}.${describeRestrictions(runner)}`;
    const otherwise = order.fix
      ? phrase`${commandName('fix')} with an instruction`
      : phrase`${commandName('plan')} with guidance`;
    const remedy = phrase`The commits are kept. ${CONTINUE} for another try, or ${otherwise}.`;
    return new Stop('checks', cause, remedy, digest);
  }
}

/** A check that is added again under the same name replaces the earlier one. */
function withExtrasOf({ setup, addedChecks = [] }: Submission, extras: Extras): Extras {
  const byName = new Map([...extras.checks, ...addedChecks].map((check) => [check.name, check]));
  return { ...extras, setup: setup ?? extras.setup, checks: [...byName.values()].slice(-MAX_CHECKS) };
}
