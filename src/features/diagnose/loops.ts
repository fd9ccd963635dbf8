// Checks and records the loops that the model offers. A loop is one command that fails with the bug's symptom.

import { isUtf8 } from 'node:buffer';
import { readFile } from 'node:fs/promises';
import { joinParagraphs } from '../../agent/briefing.js';
import { ToolError } from '../../agent/tools/tool.js';
import type { AnyContext } from '../../context/context.js';
import { takeSnapshot } from '../../context/snapshots.js';
import { describeRate, isReliable, repeatsFor } from '../../core/checks/proof.js';
import { type Loop, MAX_LOOP_PATCH, type Reproduction } from '../../core/diagnose/reproduction.js';
import { redact } from '../../text/redact.js';
import { type CommandRunner, readLogDigest } from '../../workspace/commands/command-runner.js';
import { measureFailureRate, type TestSeries, type TestSpec } from '../../workspace/proof/run-test.js';
import { describeUnnamedFiles, listStrayFiles } from '../../workspace/proof/stray-files.js';
import type { ReproduceResult } from './reproduce-prompt.js';
import type { LoopOffer } from './tools.js';
import { faultInCommand, faultInPatch, filesCopyingReport, type ReportContext } from './untrusted-report.js';

const MAX_LOOP_SECONDS = 120;
export const LOOP_OUTPUT_BYTES = 2000;

export const measureLoop = (runner: CommandRunner, loop: TestSpec): Promise<TestSeries> =>
  measureFailureRate(runner, loop, MAX_LOOP_SECONDS);

/** Why these runs do not show the bug reliably, worded to follow "it". Undefined if they do. */
export function faultInSeries({ colour, what, rate }: TestSeries): string | undefined {
  if (colour === 'neither') return what;
  return isReliable(rate) ? undefined : `was ${describeRate(rate)}`;
}

export interface LoopOptions extends ReportContext {
  base: string;
  tag: string;
  /** Extra setup commands that a maintainer allowed. */
  allowed: string[];
  /** The untracked files that the setup created. */
  installed: string[];
}

/** Runs each loop that the model offers, and keeps the first and the newest that were red. */
export class LoopRecorder {
  #original: Loop | undefined;
  #newest: Loop | undefined;

  constructor(
    private readonly context: AnyContext,
    private readonly runner: CommandRunner,
    private readonly options: LoopOptions,
  ) {}

  /** Handles the `loop` tool: runs the loop on the base, and throws a `ToolError` unless it is reliably red. */
  async tryOffer({ run, symptom, paths, kind }: LoopOffer): Promise<string> {
    const { runner } = this;
    const { base, report, allowed, installed } = this.options;
    const { tempCommits, repository } = this.context.workspace;
    const commit = await takeSnapshot(this.context, runner.tree, base, paths);
    const bytes = await readFile(await tempCommits.writePatch(base, commit));
    const patch = bytes.toString('utf8');
    const fault = faultInCommand(run, this.options) ?? this.#faultIn(patch, isUtf8(bytes));
    if (fault) throw new ToolError(fault);

    const strays = await listStrayFiles(runner.tree, installed);
    const series = await tempCommits.withCheckedOut(runner.tree, commit, [...paths, ...strays], () =>
      measureLoop(runner, { run, symptom, report }),
    );
    const output = await readLogDigest(series.testRun, LOOP_OUTPUT_BYTES, symptom);
    const what = faultInSeries(series);
    if (what) {
      const hint =
        series.testRun.exitCode === 0 && 'A loop is red by its exit code, so it must check the result and fail.';
      const refusal = `That is no loop: on the base with those files, the command ${what}.`;
      throw new ToolError(joinParagraphs(refusal, hint, describeUnnamedFiles(strays, paths), output));
    }
    const { rate } = series;
    const files = (await repository.listChangedFiles(base, commit)).map(({ path }) => path);
    this.#newest = { kind, run, symptom, repeats: repeatsFor(rate), setup: allowed, base, files, patch, rate, output };
    this.#original ??= this.#newest;
    return joinParagraphs(`Accepted: ${describeRate(rate)}. If nothing more can be cut from it, submit.`, output);
  }

  /** Why the loop's patch is refused, or undefined. The approver must be able to read all of it. */
  #faultIn(patch: string, isText: boolean): string | undefined {
    const { tag } = this.options;
    if (!isText || /^GIT binary patch$/m.test(patch)) return 'The files must be UTF-8 text. Make other bytes in code.';
    if (patch.length > MAX_LOOP_PATCH)
      return `Its patch has ${patch.length} characters, and may have ${MAX_LOOP_PATCH}. Generate large input in code.`;
    if (patch.includes(tag)) return `Take the ${tag} lines out of the files first.`;
    if (redact(patch) !== patch)
      return 'The files hold what looks like a credential. Use a plainer dummy, or put it together in code.';
    return faultInPatch(patch, this.options);
  }

  /** Returns why the model must submit again, or undefined to accept its result. */
  objectionTo({ noLoop, minimal, fixtures, goodVersion }: ReproduceResult): string | undefined {
    const { report } = this.options;
    if (!this.#newest || !this.#original) {
      return noLoop
        ? undefined
        : 'No loop has been accepted. Offer one with `loop`, or say what you tried in `noLoop`.';
    }
    // The model may withdraw a loop that turns out to show a different bug.
    if (noLoop) return undefined;
    if (!minimal) return 'Say in `minimal` what the bug needs.';
    if (goodVersion && !report.includes(goodVersion)) return 'The report does not name that `goodVersion`.';
    const copied = [this.#original, this.#newest].flatMap(({ patch }) => filesCopyingReport(report, patch));
    const undeclared = copied.find((path) => !fixtures.some((fixture) => fixture.path === path));
    return undeclared && `${undeclared} holds lines of the report, so list it under \`fixtures\`.`;
  }

  reproductionOf(
    { symptom, noLoop, minimal, fixtures, goodVersion, leftAlone }: ReproduceResult,
    setUpWith: string[],
  ): Reproduction {
    if (noLoop) return { outcome: 'no-loop', symptom, ...noLoop };
    const loop = this.#newest as Loop;
    const isSame = this.#original?.run === loop.run && this.#original.patch === loop.patch;
    const original = isSame ? null : (this.#original ?? null);
    return {
      outcome: 'loop',
      symptom,
      loop,
      original,
      setUpWith,
      minimal: minimal ?? '',
      fixtures,
      goodVersion,
      bisection: null,
      leftAlone,
    };
  }
}
