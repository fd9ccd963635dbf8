import { join } from 'node:path';
import type { AnyContext } from '../../../context/context.js';
import type { ImplementSession, SubmissionFailure } from '../../../context/implement-session.js';
import type { LiveSnapshot } from '../../../context/snapshots.js';
import { hasHunksToTry, tryHunksOfChange } from '../../../context/untested-hunks.js';
import type { CheckResult } from '../../../core/checks/checks.js';
import { type HunkReport, placeText } from '../../../core/hunks/schema.js';
import type { Extras } from '../../../core/ledger/ledger.js';
import type { Submission } from '../../../core/results/index.js';

const MAX_LISTED = 40;

const ADVICE = `This costs no attempt, and you are told only once. Each is untested or needless. Add a test that fails without it, or drop
the edit, or say in \`untestedBecause\` why it stays as it is. Then submit again. If you gave a \`testCommand\`, it must run any
new test too. What is still untested is listed for the maintainers.`;

/** Tells the implementer, once in the whole work, which hunks of its change no test notices. */
export class HunkTracker {
  /** The part that is saved for later passes. */
  saved: Extras['hunks'];
  /** The latest results of the checks, which tell how long each takes. */
  checkResults: CheckResult[] = [];
  #last: { key: string; report: HunkReport } | undefined;

  constructor(
    private readonly context: AnyContext,
    private readonly session: ImplementSession,
  ) {
    this.saved = session.order.extras.hunks;
  }

  take({ testCommand, untestedBecause }: Submission): void {
    if (testCommand) this.saved = { ...this.saved, testCommand };
    if (untestedBecause) this.saved = { ...this.saved, explanation: untestedBecause };
  }

  #keyOf(head: string, extras: Extras, snapshot: LiveSnapshot | undefined): string {
    return JSON.stringify([head, extras, snapshot, this.saved?.testCommand]);
  }

  /** What was found for exactly this head and these tests. */
  reportFor(head: string, extras: Extras, snapshot: LiveSnapshot | undefined): HunkReport | undefined {
    return this.#last?.key === this.#keyOf(head, extras, snapshot) ? this.#last.report : undefined;
  }

  /** Takes each hunk out, unless the implementer has been told before. It may leave another commit checked out. */
  async findNotice(
    { base, head, extras }: { base: string; head: string; extras: Extras },
    snapshot: LiveSnapshot | undefined,
  ): Promise<SubmissionFailure | undefined> {
    const { order, exam, runner } = this.session;
    if (this.saved?.wasTold || !hasHunksToTry(order, snapshot)) return undefined;
    const log = join(runner.logs, 'hunks.log');
    const report = await tryHunksOfChange(this.context, {
      change: { base, head, exam, extras: { ...extras, hunks: this.saved } },
      regression: snapshot && { ...snapshot, commit: snapshot.base === base ? snapshot.commit : undefined },
      checkResults: this.checkResults,
      runner,
      fullLog: log,
    });
    this.#last = { key: this.#keyOf(head, extras, snapshot), report };
    if (report.untested.length === 0) return undefined;
    this.saved = { ...this.saved, wasTold: true };
    const places = report.untested.slice(0, MAX_LISTED).map(placeText).join('\n');
    const commands = report.commands.map((command) => `\`${command}\``).join(' and ');
    const objection = `Each hunk of your change was taken out in turn. ${commands} still passed without those that start at:\n${places}`;
    return { objection, advice: ADVICE };
  }
}
