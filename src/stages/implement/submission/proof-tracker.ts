import { joinParagraphs } from '../../../agent/briefing.js';
import type { RedInput } from '../../../agent/tools/regression-test.js';
import { ToolError } from '../../../agent/tools/tool.js';
import type { AnyContext } from '../../../context/context.js';
import type { ImplementSession, SubmissionFailure } from '../../../context/implement-session.js';
import {
  type LiveSnapshot,
  moveSnapshotToBase,
  restoreSnapshot,
  SNAPSHOT_DOES_NOT_APPLY,
  storeSnapshot,
  takeSnapshot,
  testToWatch,
} from '../../../context/snapshots.js';
import { describeRate, isReliable, type Proof, repeatsFor } from '../../../core/checks/proof.js';
import type { Extras } from '../../../core/ledger/ledger.js';
import type { Submission } from '../../../core/results/index.js';
import { readLogDigest } from '../../../workspace/commands/command-runner.js';
import { Prover } from '../../../workspace/proof/prover.js';
import { measureFailureRate, runWhileGreen } from '../../../workspace/proof/run-test.js';
import { describeUnnamedFiles, listStrayFiles, listUntracked } from '../../../workspace/proof/stray-files.js';
import { findWeakening } from '../../../workspace/proof/weakening.js';

const NO_TEST =
  'No regression test has been seen to fail. Call `red` with one. Only if no test can reach this bug, say why in `noProofBecause`.';
const KEEP_THE_TEST =
  'Commit those lines unchanged and in one piece, with further cases in tests of their own. Or call `red` with the new form.';

/** Tracks the proof of a bug fix while the implementer works: the test's snapshot, or its reason for having none. */
export class ProofTracker {
  snapshot: LiveSnapshot | undefined;
  /** The last proof that held, and the snapshot that it was made with. */
  #proven: { snapshot: LiveSnapshot; proof: Proof } | undefined;
  #restored: LiveSnapshot | undefined;
  #noProofBecause: string | null;
  #withdrawalNote: string | undefined;
  /** The untracked files that the setup left. */
  #installed: string[] = [];

  constructor(
    private readonly context: AnyContext,
    private readonly session: ImplementSession,
  ) {
    this.#noProofBecause = session.order.extras.noProofBecause ?? null;
  }

  /** Restores the snapshot of an earlier pass. If there is none, it uses the diagnosis's reproduction. */
  async restore(reproduction: LiveSnapshot | undefined): Promise<void> {
    const { red } = this.session.order.extras;
    const untracked = await listUntracked(this.session.runner.tree);
    this.#installed = untracked.filter((entry) => !reproduction?.files.some((path) => path.startsWith(entry)));
    this.#restored = red ? await restoreSnapshot(this.context, red) : undefined;
    this.snapshot = this.#restored ?? (this.#noProofBecause ? undefined : reproduction);
  }

  /** The `red` tool: runs the offered test on the base, and takes the snapshot if the test fails there. */
  async takeRedSnapshot({ run, symptom, paths, flaky }: RedInput, base: string): Promise<string> {
    const { runner, order } = this.session;
    const { tempCommits, repository } = this.context.workspace;
    const commit = await takeSnapshot(this.context, runner.tree, base, paths);
    const test = testToWatch({ run, symptom }, order);
    const strays = await listStrayFiles(runner.tree, this.#installed);
    const result = await tempCommits.withCheckedOut(runner.tree, commit, [...paths, ...strays], () =>
      flaky ? measureFailureRate(runner, test) : runWhileGreen(runner, test, 1),
    );
    const output = await readLogDigest(result.testRun, 4096, symptom);
    if (result.colour !== 'red' || (flaky && !isReliable(result.rate))) {
      const outcome = result.colour === 'red' ? `was only ${describeRate(result.rate)}` : result.what;
      const hint =
        result.colour === 'green' &&
        'If a named file holds the fix as well, take the fix out of it until this call is done.';
      const refusal = `No snapshot was taken: on the base with those files, the command ${outcome}.`;
      const earlier = this.snapshot && 'The earlier snapshot still counts.';
      throw new ToolError(joinParagraphs(refusal, hint, describeUnnamedFiles(strays, paths), earlier, output));
    }
    const files = (await repository.listChangedFiles(base, commit)).map(({ path }) => path);
    const repeats = flaky ? repeatsFor(result.rate) : Math.max(1, this.snapshot?.repeats ?? 1);
    this.snapshot = { run, symptom, repeats, setup: this.snapshot?.setup ?? [], base, files, commit };
    this.#noProofBecause = null;
    return joinParagraphs(
      `The snapshot is taken: ${describeRate(result.rate)}. Commit these files with the fix.`,
      output,
    );
  }

  /** Catches a submission that has no test and no reason for that, or whose commits alter the test. */
  async precheck({ noProofBecause }: Submission, head: string): Promise<string | undefined> {
    if (noProofBecause) {
      // The reason must mention a withdrawn test that did fail, since it may still be failing.
      this.#withdrawalNote ??=
        this.snapshot && ` It withdrew a test that had been seen to fail: \`${this.snapshot.run}\`.`;
      [this.#noProofBecause, this.snapshot] = [noProofBecause + (this.#withdrawalNote ?? ''), undefined];
    }
    if (!this.snapshot) return this.#noProofBecause ? undefined : NO_TEST;
    const altered = await findWeakening(this.context.workspace.repository, { red: this.snapshot, head });
    return altered && `Your commits do not hold the test as it was seen to fail: ${altered}. ${KEEP_THE_TEST}`;
  }

  /** Runs the test without and with the fix. Undefined when the fix is proven, or there is no snapshot. */
  async prove(
    change: { base: string; head: string; setup: string[] },
    fullLog: string,
  ): Promise<SubmissionFailure | undefined> {
    const { context } = this;
    if (!this.snapshot) return undefined;
    const snapshot = await moveSnapshotToBase(context, this.snapshot, change);
    if (!snapshot) return { objection: `${SNAPSHOT_DOES_NOT_APPLY} Call \`red\` again.` };
    const { repository, tempCommits } = context.workspace;
    const prover = new Prover(this.session.runner, {
      repository,
      tempCommits,
      fullLog,
      note: (line) => context.progress.note(line),
    });
    const test = { ...snapshot, ...testToWatch(snapshot, this.session.order) };
    const proof = await prover.prove({ ...change, test, red: snapshot });
    const { verdict, why, red, green } = proof;
    this.#proven = verdict === 'proven' ? { snapshot: this.snapshot, proof } : undefined;
    if (verdict === 'proven') return undefined;
    return { objection: `The fix is not proven. ${why}`, digest: (red ?? green)?.digest, log: fullLog };
  }

  /** The last proof, if it held and its test has not been replaced or withdrawn since. */
  get proof(): Proof | undefined {
    return this.#proven?.snapshot === this.snapshot ? this.#proven?.proof : undefined;
  }

  /** The part of the proof that is saved for later passes. */
  async extras(): Promise<Pick<Extras, 'red' | 'noProofBecause'>> {
    const { snapshot } = this;
    // A pass that ends before the earlier snapshot was restored must not lose it.
    if (!snapshot)
      return { red: this.#noProofBecause ? null : this.session.order.extras.red, noProofBecause: this.#noProofBecause };
    const unchanged = snapshot === this.#restored && this.session.order.extras.red;
    return { red: unchanged || (await storeSnapshot(this.context, snapshot)), noProofBecause: null };
  }
}
