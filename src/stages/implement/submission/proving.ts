import { joined } from '../../../agent/briefing.js';
import type { RedOffer } from '../../../agent/tools/proving.js';
import { ToolError } from '../../../agent/tools/tool.js';
import type { Failure, Subject } from '../../../context/attempt.js';
import type { AnyContext } from '../../../context/context.js';
import {
  keepSnapshot,
  type LiveSnapshot,
  restoreSnapshot,
  SNAPSHOT_DOES_NOT_FIT,
  snapshotOnBase,
  takeSnapshot,
  watchedOf,
} from '../../../context/snapshots.js';
import { isReliable, rateWords, repeatsFor } from '../../../core/checks/proof.js';
import type { Extras } from '../../../core/ledger/ledger.js';
import type { Submission } from '../../../core/results/index.js';
import { logDigestOf } from '../../../workspace/command-runner.js';
import { Prover } from '../../../workspace/proof/prover.js';
import { setAsideNote, straysIn, untrackedIn } from '../../../workspace/proof/strays.js';
import { measure, whileGreen } from '../../../workspace/proof/watch.js';
import { weakenedIn } from '../../../workspace/proof/weakened.js';

const NO_TEST =
  'No regression test has been seen to fail. Call `red` with one. Only if no test can reach this bug, say why in `noProofBecause`.';
const KEEP_IT =
  'Commit those lines unchanged and in one piece, with further cases in tests of their own. Or call `red` with the new form.';

/** The implementer's side of the proof of a bug's fix: its snapshot, or its reason for having none. */
export class Proving {
  snapshot: LiveSnapshot | undefined;
  #restored: LiveSnapshot | undefined;
  #excuse: string | null;
  #withdrawn: string | undefined;
  /** What the set-up left untracked. */
  #installed: string[] = [];

  constructor(
    private readonly context: AnyContext,
    private readonly subject: Subject,
  ) {
    this.#excuse = subject.order.extras.noProofBecause ?? null;
  }

  /** Takes up the snapshot of an earlier pass, or else a diagnosis's loop. */
  async restore(loop: LiveSnapshot | undefined): Promise<void> {
    const { red } = this.subject.order.extras;
    const untracked = await untrackedIn(this.subject.runner.tree);
    this.#installed = untracked.filter((entry) => !loop?.files.some((path) => path.startsWith(entry)));
    this.#restored = red ? await restoreSnapshot(this.context, red) : undefined;
    this.snapshot = this.#restored ?? (this.#excuse ? undefined : loop);
  }

  async take({ run, symptom, paths, flaky }: RedOffer, base: string): Promise<string> {
    const { runner, order } = this.subject;
    const { states, repository } = this.context.workspace;
    const commit = await takeSnapshot(this.context, runner.tree, base, paths);
    const test = watchedOf({ run, symptom }, order);
    const strays = await straysIn(runner.tree, this.#installed);
    const seen = await states.visiting(runner.tree, commit, [...paths, ...strays], () =>
      flaky ? measure(runner, test) : whileGreen(runner, test, 1),
    );
    const output = await logDigestOf(seen.ran, 4096);
    if (seen.colour !== 'red' || (flaky && !isReliable(seen.rate))) {
      const what = seen.colour === 'red' ? `was only ${rateWords(seen.rate)}` : seen.what;
      const hint =
        seen.colour === 'green' &&
        'If a named file holds the fix as well, take the fix out of it until this call is done.';
      const refusal = `No snapshot was taken: on the base with those files, the command ${what}.`;
      const earlier = this.snapshot && 'The earlier snapshot still counts.';
      throw new ToolError(joined(refusal, hint, setAsideNote(strays, paths), earlier, output));
    }
    const files = (await repository.changedFiles(base, commit)).map(({ path }) => path);
    const repeats = flaky ? repeatsFor(seen.rate) : Math.max(1, this.snapshot?.repeats ?? 1);
    this.snapshot = { run, symptom, repeats, setup: this.snapshot?.setup ?? [], base, files, commit };
    this.#excuse = null;
    return joined(`The snapshot is taken: ${rateWords(seen.rate)}. Commit these files with the fix.`, output);
  }

  async precheck({ noProofBecause }: Submission, head: string): Promise<string | undefined> {
    if (noProofBecause) {
      // People must hear of a test that did reach a fault, since it may fail still.
      this.#withdrawn ??= this.snapshot && ` It withdrew a test that had been seen to fail: \`${this.snapshot.run}\`.`;
      [this.#excuse, this.snapshot] = [noProofBecause + (this.#withdrawn ?? ''), undefined];
    }
    if (!this.snapshot) return this.#excuse ? undefined : NO_TEST;
    const altered = await weakenedIn(this.context.workspace.repository, { red: this.snapshot, head });
    return altered && `Your commits do not hold the test as it was seen to fail: ${altered}. ${KEEP_IT}`;
  }

  async failureOf(
    change: { base: string; head: string; setup: string[] },
    fullLog: string,
  ): Promise<Failure | undefined> {
    const { context } = this;
    if (!this.snapshot) return undefined;
    const snapshot = await snapshotOnBase(context, this.snapshot, change);
    if (!snapshot) return { objection: `${SNAPSHOT_DOES_NOT_FIT} Call \`red\` again.` };
    const { repository, states } = context.workspace;
    const prover = new Prover(this.subject.runner, {
      repository,
      states,
      fullLog,
      note: (line) => context.progress.note(line),
    });
    const test = { ...snapshot, ...watchedOf(snapshot, this.subject.order) };
    const { verdict, why, red, green } = await prover.prove({ ...change, test, red: snapshot });
    if (verdict === 'proven') return undefined;
    return { objection: `The fix is not proven. ${why}`, digest: (red ?? green)?.digest, log: fullLog };
  }

  /** What lasts for the rest of the work. */
  async extras(): Promise<Pick<Extras, 'red' | 'noProofBecause'>> {
    const { snapshot } = this;
    // A pass that ends before the earlier snapshot was taken up must not lose it.
    if (!snapshot) return { red: this.#excuse ? null : this.subject.order.extras.red, noProofBecause: this.#excuse };
    const unchanged = snapshot === this.#restored && this.subject.order.extras.red;
    return { red: unchanged || (await keepSnapshot(this.context, snapshot)), noProofBecause: null };
  }
}
