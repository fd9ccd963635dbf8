import { existsSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import type { AnyContext } from '../../context/context.js';
import { approvedSetupOf } from '../../context/setup.js';
import { isTestFile } from '../../core/checks/test-files.js';
import type { ReviewOrder } from '../../core/results/index.js';
import type { Candidate, ReproRun, Script } from '../../core/review/findings.js';
import { Stop } from '../../core/stop.js';
import { fileChunks } from '../../text/file-chunks.js';
import { readRunSigns } from '../../text/log/run-signs.js';
import { type CommandRunner, describeExit, readLogDigest } from '../../workspace/commands/command-runner.js';
import { traceScript } from '../../workspace/commands/traced-script.js';
import { listUntracked } from '../../workspace/proof/stray-files.js';
import { runTests } from '../../workspace/test-results/index.js';
import type { Tree } from '../../workspace/tree/tree.js';

const TIMEOUT_MS = 5 * 60_000;
const OUTPUT_BYTES = 2000;
/** How informative each outcome is. A later run replaces an earlier one only if it ranks at least as high. */
const RANK: Record<ReproRun['outcome'], number> = {
  'could not be run': 0,
  passed: 1,
  'not reproduced': 2,
  reproduced: 3,
};

/** A coverage finding reports a missing test. That test would pass, so running it refutes nothing. */
export const isRunnable = ({ lens }: Candidate): boolean => lens !== 'coverage';

/** What one run of a script was seen to do. */
interface Observed {
  showsFault: boolean;
  exitedZero: boolean;
  /** It ran to its end, no command failed, a test runner (if any) passed a test, and it left the code unchanged. */
  passedCleanly: boolean;
  output: string;
}

const isSameScript = (one: Script, other: Script | null | undefined): boolean =>
  one.run === other?.run && one.shows === other.shows;

/**
 * Runs findings' repros in the sandbox, notes the result on each finding, and undoes what each did to the tree.
 *
 * A reviewer cannot try its script, and a faulty script often exits 0. So passing refutes a finding only if the
 * same script has shown the fault and failed on another commit: an earlier head, or the base.
 */
export class ReproRunner {
  #prepared: { commit: string; installed: string[]; failure: string | undefined } | undefined;
  readonly #passedCleanly = new Set<Candidate>();

  constructor(
    private readonly runner: CommandRunner,
    private readonly change: { base: string; head: string; setup: string[] },
    private readonly note: (line: string) => void,
  ) {}

  async run(finding: Candidate, script: Script): Promise<ReproRun> {
    const { head } = this.change;
    const { showsFault, exitedZero, passedCleanly, output } = await this.#observe(head, script);
    const failedOn = isSameScript(script, finding.script) ? finding.scriptFailedOn : undefined;
    let outcome: ReproRun['outcome'] = exitedZero ? 'passed' : 'could not be run';
    if (showsFault) outcome = 'reproduced';
    else if (passedCleanly && failedOn && failedOn !== head) outcome = 'not reproduced';

    const run = { ...script, outcome, output };
    this.note(`the repro of ${finding.id}: ${outcome}`);
    if (RANK[outcome] >= RANK[finding.ran?.outcome ?? 'could not be run']) finding.ran = run;
    // A script that both fails and passes on one commit is flaky, and is not tried further.
    if (outcome === 'passed' && passedCleanly && !failedOn) this.#passedCleanly.add(finding);
    if (showsFault && !exitedZero) Object.assign(finding, { script, scriptFailedOn: head });
    return run;
  }

  /** Runs a script on the base, to see whether a fault was there before. Nothing is noted on any finding. */
  async runOnBase(script: Script): Promise<ReproRun> {
    const { showsFault, exitedZero, output } = await this.#observe(this.change.base, script);
    await this.#returnToHead();
    return { ...script, outcome: showsFault ? 'reproduced' : exitedZero ? 'passed' : 'could not be run', output };
  }

  /** Runs the scripts that passed on the head on the base as well, to see whether they can fail at all. */
  async tryPassedOnBase(): Promise<void> {
    if (this.#passedCleanly.size === 0) return;
    const failsOnBase = async (script: Script, withoutFile?: string): Promise<boolean> => {
      const { showsFault, exitedZero } = await this.#observe(this.change.base, script, withoutFile);
      return showsFault && !exitedZero;
    };
    for (const { id, ran, file } of this.#passedCleanly) {
      if (!ran) continue;
      // `… || echo FAULT` fails on any base that lacks the new code. Such a script also fails with the finding's file
      // deleted, so that is tried too.
      const works = (await failsOnBase(ran)) && !(await failsOnBase(ran, file));
      if (works) ran.outcome = 'not reproduced';
      this.note(`the repro of ${id} on the base: ${works ? 'shows the fault' : 'is not seen to work as a test'}`);
    }
    this.#passedCleanly.clear();
    await this.#returnToHead();
  }

  /** The judge reads this tree. */
  async #returnToHead(): Promise<void> {
    await this.runner.tree.reset(this.change.head);
    this.#prepared = undefined;
  }

  async #observe(commit: string, { run, shows }: Script, withoutFile?: string): Promise<Observed> {
    const { runner } = this;
    if (this.#prepared?.commit !== commit) {
      const { failure } = await runner.prepare(commit, this.change.setup);
      const why = failure && `The setup command \`${failure.command}\` failed (${describeExit(failure)}).`;
      this.#prepared = { commit, installed: await listUntracked(runner.tree), failure: why };
    }
    const { installed, failure } = this.#prepared;
    if (failure) return { showsFault: false, exitedZero: false, passedCleanly: false, output: failure };

    const marks = {
      failed: join(runner.shell.scratch, 'repro-failed'),
      ended: join(runner.shell.scratch, 'repro-ended'),
    };
    for (const file of Object.values(marks)) await rm(file, { recursive: true, force: true });
    if (withoutFile) await runner.tree.git.tryRun(['rm', '--quiet', '--force', '--ignore-unmatch', '--', withoutFile]);
    const ran = await runTests(runner, traceScript(run, marks), { timeoutMs: TIMEOUT_MS });
    const edited = await runner.tree.git.list(['diff', '-z', '--name-only', '--no-ext-diff', 'HEAD']);
    await runner.restoreTracked();
    for (const path of (await listUntracked(runner.tree)).filter((found) => !installed.includes(found))) {
      await rm(join(runner.tree.root, path), { recursive: true, force: true });
    }

    const exitedZero = ran.exitCode === 0 && !ran.timedOut;
    const flaws = [
      existsSync(marks.failed) && 'one of its commands failed',
      !existsSync(marks.ended) && 'it did not reach its end',
      ran.results.counts?.passed === 0 && 'its test runner passed no test',
      edited.some((path) => !isTestFile(path)) && 'it edited the code under review',
    ].filter((flaw) => flaw !== false);
    const passedCleanly = exitedZero && flaws.length === 0;
    // An interpreter that crashes quotes the script's own line, which is not the symptom.
    const { showsSymptom } = await readRunSigns(fileChunks(ran.logFile), shows, passedCleanly ? '' : run);
    const caveat = exitedZero && !passedCleanly ? `, but ${flaws.join(', and ')}` : '';
    const output = `${await readLogDigest(ran, OUTPUT_BYTES, shows)}\n[${describeExit(ran)}${caveat}]`.trimStart();
    return { showsFault: showsSymptom, exitedZero, passedCleanly, output };
  }
}

/**
 * Calls `work` with a runner for repros. It gets none when no finding needs one, the change's code must not run, or the
 * sandbox cannot start. The judge then only reads the code.
 */
export async function withReproRunner(
  context: AnyContext,
  input: { tree: Tree; order: ReviewOrder; candidates: Candidate[]; signal: AbortSignal },
  work: (repros: ReproRunner | undefined) => Promise<void>,
): Promise<void> {
  const { workspace, route, progress } = context;
  const { tree, order, signal } = input;
  const { exam } = order;
  const wanted = input.candidates.some((candidate) => isRunnable(candidate) && (candidate.script || candidate.repro));
  if (!exam || !wanted) return work(undefined);
  let started = false;
  try {
    const approvedSetup = approvedSetupOf(context, { exam: { setup: order.approvedSetup ?? [] } });
    await workspace.withSandboxOn(tree, { base: order.base, config: route.config, approvedSetup, signal }, (runner) => {
      started = true;
      return work(
        new ReproRunner(runner, { base: order.base, head: order.head, setup: exam.setup }, (line) =>
          progress.note(line),
        ),
      );
    });
  } catch (error) {
    if (started || !(error instanceof Stop) || error.reason !== 'sandbox') throw error;
    progress.warn(`No repro is run. ${error.message}`);
    await work(undefined);
  }
}
