import { joined } from '../../../agent/briefing.js';
import type { Failure, Subject } from '../../../context/attempt.js';
import { faultIn } from '../../../context/changes.js';
import type { AnyContext } from '../../../context/context.js';
import { inconclusiveChecks, MAX_CHECKS } from '../../../core/checks/checks.js';
import type { Extras } from '../../../core/ledger/ledger.js';
import type { Submission } from '../../../core/results/index.js';
import { Stop } from '../../../core/stop.js';
import { CONTINUE, commandName, phrase } from '../../../core/wording.js';
import { Probing } from '../../../features/diagnose/probing.js';
import { type CheckReport, CheckRunner, setupOf } from '../../../workspace/check-runner.js';
import { blockedNote } from '../../../workspace/command-runner.js';
import { applyFormat } from './format.js';
import { precheckHistory } from './history.js';
import { startMerge } from './merge.js';
import { precheckCommits, precheckSubmission, precheckTree } from './prechecks.js';
import { Proving } from './proving.js';

const GET_FURTHER = `This costs no attempt. If a command gets further, such as the runner's keep-going form or the later part of a chain by itself,
try it, fix what it shows your change to break, and hand it in under \`addedChecks\`. It is shown in the pull request, but only
CI or a person can settle the approved check. If no command would, submit again as you did. Leave the old failure alone.`;

/** Examines each of the implementer's submissions, and hands back failures a bounded number of times. */
export class SubmissionChecker {
  extras: Extras;
  /** For a bug. */
  readonly proving: Proving | undefined;
  /** For a diagnosis that has no pull request yet. */
  readonly probing: Probing | undefined;
  readonly #examiner: CheckRunner;
  /** The base's tip, if it is being merged in. */
  #merging: string | undefined;
  /** Uncommitted files that the set-up or the checks made, or that the implementer has been warned of. */
  #leftovers = new Set<string>();
  #failures = 0;
  /** The head and extras that passed with an inconclusive check, which the implementer has been told of. */
  #toldOf: string | undefined;
  /** The implementer's head while the checks have the tree somewhere else. */
  #parked: string | undefined;

  constructor(
    private readonly context: AnyContext,
    readonly subject: Subject,
  ) {
    this.extras = subject.order.extras;
    const { contract, from } = subject.order;
    const diagnosis = from ? undefined : contract?.diagnosis;
    this.proving = contract?.type === 'bug' ? new Proving(context, subject) : undefined;
    this.probing = contract && diagnosis ? new Probing(context, subject, { ...contract, diagnosis }) : undefined;
    this.#examiner = new CheckRunner(subject.runner, (line) => context.progress.note(line));
  }

  async lastCommit(): Promise<string> {
    return this.#parked ?? this.subject.runner.tree.head();
  }

  /** The merged tip of the base, once the merge is concluded. */
  async baseOf(head: string): Promise<string> {
    const { repository } = this.context.workspace;
    return this.#merging && (await repository.isAncestor(this.#merging, head)) ? this.#merging : this.subject.base;
  }

  async noteLeftovers(): Promise<void> {
    this.#leftovers = new Set(await this.subject.committer.uncommitted());
  }

  /** Merges the base if the order says so, and returns the files that conflict. Null when there is nothing to resolve. */
  async mergeBase(): Promise<string[] | null> {
    const history = this.subject.order.fix?.merge;
    if (!history) return null;
    const { tip, conflicts } = await startMerge(this.context, this.subject, history);
    this.#merging = tip;
    this.subject.runner.base = tip;
    return conflicts;
  }

  /** Why a submission is handed back, or undefined when it stands. */
  async objectionTo(submission: Submission): Promise<string | undefined> {
    const { subject } = this;
    const head = await subject.runner.tree.head();
    const slip =
      (await precheckHistory(this.context, subject, { head, base: await this.baseOf(head) })) ??
      (await precheckTree(subject, this.#leftovers)) ??
      (this.#merging ? undefined : await precheckCommits(subject, submission)) ??
      precheckSubmission(subject, submission) ??
      (await this.probing?.precheck(submission)) ??
      (await this.proving?.precheck(submission, head));
    if (slip) return slip;

    this.extras = withExtrasOf(submission, this.extras);
    if (this.#toldOf === JSON.stringify([head, this.extras]) && !this.probing) return undefined;
    const setup = setupOf({ exam: subject.exam, extras: this.extras });
    const { format, attempts } = this.context.route.config;
    const failure = (await applyFormat(subject, { setup, format })) ?? (await this.#examine(submission));
    if (!failure) return undefined;
    if (!failure.isNotice && ++this.#failures >= attempts) throw this.#givingUp(failure);

    if (this.#parked && this.#parked !== (await subject.runner.tree.head())) {
      await subject.runner.prepare(this.#parked, setup);
    }
    this.#parked = undefined;
    await this.noteLeftovers();
    return joined(
      `${failure.objection}${blockedNote(subject.runner)}`,
      failure.digest,
      failure.log && `The full log is in ${failure.log}.`,
      failure.isNotice
        ? GET_FURTHER
        : `Mend it, commit what you changed, and submit again. Attempts left: ${attempts - this.#failures}.`,
    );
  }

  async #examine(submission: Submission): Promise<Failure | undefined> {
    const refusal = await this.probing?.conclude(submission);
    if (refusal) return { objection: refusal };
    const { runner, exam, start } = this.subject;
    const head = await runner.tree.head();
    const base = await this.baseOf(head);
    const fault = await faultIn(this.context, { start, base, head });
    if (fault) return { objection: fault };
    this.#parked = head;
    const files = await this.context.workspace.repository.changedFiles(base, head);
    const report = await this.#examiner.examine({ base, head, files, exam, extras: this.extras });
    if (report.objection) return { objection: report.objection, digest: report.digest, log: report.fullLog };
    const setup = setupOf({ exam, extras: this.extras });
    return (await this.proving?.failureOf({ base, head, setup }, report.fullLog)) ?? this.#noticeOf(report, head);
  }

  /** The implementer hears once that a check settles nothing, unless it has added one already. */
  #noticeOf({ checks, digest, fullLog }: CheckReport, head: string): Failure | undefined {
    const names = inconclusiveChecks(checks).map(({ name }) => `\`${name}\``);
    if (names.length === 0 || this.#toldOf !== undefined || this.extras.checks.length > 0) return undefined;
    this.#toldOf = JSON.stringify([head, this.extras]);
    const objection = `Inconclusive: ${names.join(', ')}. That fails on the base too, and the runs do not show whether your change breaks anything else.`;
    return { objection, digest, log: fullLog, isNotice: true };
  }

  #givingUp({ objection, digest }: Failure): Stop {
    const { order, runner } = this.subject;
    const attempts = this.#failures === 1 ? '1 attempt' : `${this.#failures} attempts`;
    const cause = `${objection} The implementer could not mend that in ${attempts}.${blockedNote(runner)}`;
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
