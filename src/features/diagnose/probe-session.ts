import { joinParagraphs } from '../../agent/briefing.js';
import type { Task } from '../../agent/loop.js';
import { ToolError } from '../../agent/tools/tool.js';
import type { AnyContext } from '../../context/context.js';
import type { ImplementSession } from '../../context/implement-session.js';
import { commitFromPatch, type LiveSnapshot, testToWatch, writePatchFile } from '../../context/snapshots.js';
import {
  DESIGN_CHOICE_LABELS,
  type DesignChoice,
  type DiagnosedPlan,
  isRefutedInFull,
  type ProbedHypothesis,
  rankingOf,
} from '../../core/diagnose/hypotheses.js';
import type { PlanRecord } from '../../core/plan/plan.js';
import type { Change, Submission } from '../../core/results/index.js';
import { Stop } from '../../core/stop.js';
import { giveCommand, phrase } from '../../core/wording.js';
import { readLogDigest } from '../../workspace/commands/command-runner.js';
import { runWhileGreen } from '../../workspace/proof/run-test.js';
import { findWeakening } from '../../workspace/proof/weakening.js';
import { IgnoredFilesBackup } from '../../workspace/tree/ignored-backup.js';
import { diagnosisCommitMessage } from './commit-message.js';
import { debugTag, findTaggedFiles } from './debug-tag.js';
import { probeTask } from './hypotheses-prompt.js';
import { forkTool, probeTool } from './tools.js';

export const debugTagOf = ({ issueDigest, revision }: PlanRecord): string => debugTag(`${issueDigest} ${revision}`);

/**
 * Runs the implementer's part of an approved diagnosis. A probe is a trial change that tests one hypothesis, and its
 * verdict comes from running the loop. At the end, the test and the fix are squashed into one commit.
 */
export class ProbeSession {
  readonly #verdicts: ProbedHypothesis[];
  readonly #order: number[];
  readonly #leftovers: string[] = [];
  #backup: IgnoredFilesBackup | undefined;
  /** Whether the loop's files are in the checkout. */
  #applied = false;
  /** The loop as a snapshot on the current base, if its patch still applies. */
  #loop: LiveSnapshot | undefined;

  constructor(
    private readonly context: AnyContext,
    private readonly session: ImplementSession,
    private readonly plan: PlanRecord & { diagnosis: DiagnosedPlan },
  ) {
    const { hypotheses } = plan.diagnosis;
    const { order, struck } = rankingOf(hypotheses.length, session.order.amendments);
    const kept = context.route.keptChange?.probed?.hypotheses;
    this.#order = order;
    this.#verdicts = hypotheses.map(({ cause }, index) => {
      if (struck.includes(index + 1)) return { cause, verdict: 'struck', probe: '' };
      const earlier = kept?.[index];
      return earlier && earlier.verdict !== 'struck' ? earlier : { cause, verdict: 'not probed', probe: '' };
    });
  }

  get probed(): NonNullable<Change['probed']> {
    return { revision: this.plan.revision, hypotheses: this.#verdicts };
  }

  /**
   * Puts the loop's files in the checkout. Returns the loop as a snapshot on the current base, if its patch applies.
   */
  async begin(): Promise<LiveSnapshot | undefined> {
    const { runner, base } = this.session;
    const { loop } = this.plan.diagnosis.reproduction;
    this.#stopIfAllRefuted();
    await runner.runAll(loop.setup);
    this.#backup = await IgnoredFilesBackup.create(runner.tree, this.context.workspace.folder);
    const file = await writePatchFile(this.context, loop.patch);
    const applies = async (...flags: string[]): Promise<boolean> =>
      (await runner.tree.git.tryRun(['apply', '--whitespace=nowarn', ...flags, file])) !== undefined;
    this.#applied = !loop.patch || (await applies('--reverse', '--check')) || (await applies());
    const commit = await commitFromPatch(this.context, base, loop.patch).catch(() => undefined);
    const { run, symptom, repeats, setup, files } = loop;
    this.#loop = commit ? { run, symptom, repeats, setup, files, base, commit } : undefined;
    return this.#loop;
  }

  task(implementing: Task<Submission>): Task<Submission> {
    const { diagnosis } = this.plan;
    const brief = {
      diagnosis,
      order: this.#order,
      verdicts: this.#verdicts,
      tag: debugTagOf(this.plan),
      applied: this.#applied,
    };
    const tools = [
      probeTool((number, change) => this.#probe(number, change)),
      forkTool(async (fork) => this.#referToMaintainer(fork)),
    ];
    return probeTask(implementing, brief, tools);
  }

  async #probe(number: number, change: string): Promise<string> {
    const { runner, order } = this.session;
    const { loop } = this.plan.diagnosis.reproduction;
    const probed = this.#verdicts[number - 1];
    if (!probed || probed.verdict === 'struck')
      throw new ToolError(`The hypotheses to probe are ${this.#order.join(', ')}.`);
    const skipped = this.#order
      .slice(0, this.#order.indexOf(number))
      .find((earlier) => this.#verdicts[earlier - 1]?.verdict === 'not probed');
    if (skipped) throw new ToolError(`Number ${skipped} comes first.`);
    const altered = await this.#findLoopChange();
    if (altered) throw new ToolError(`A probe changes the code and never the loop, but ${altered}. Put that back.`);

    const { colour, what, testRun } = await runWhileGreen(runner, testToWatch(loop, order), loop.repeats);
    const output = await readLogDigest(testRun, 4096, loop.symptom);
    if (colour === 'neither') throw new ToolError(joinParagraphs(`That decides nothing: the loop ${what}.`, output));
    Object.assign(probed, { verdict: colour === 'green' ? 'confirmed' : 'refuted', probe: change });
    this.#stopIfAllRefuted();
    return joinParagraphs(
      colour === 'green' ? 'Confirmed: the loop is green.' : 'Refuted: the loop is still red. Undo the change.',
      output,
    );
  }

  async #findLoopChange(): Promise<string | undefined> {
    const red = this.#loop;
    if (!red) return undefined;
    const { tempCommits, repository } = this.context.workspace;
    const head = await tempCommits.createFromFiles(this.session.runner.tree, red.base, red.files);
    return findWeakening(repository, { red, head, debugTag: debugTagOf(this.plan) });
  }

  #stopIfAllRefuted(): void {
    if (!isRefutedInFull(this.#verdicts)) return;
    if (this.plan.diagnosis.refuted.length === 0) {
      throw new Stop(
        'overtaken',
        'Every hypothesis was refuted or struck.',
        'The next pass brings a new list to the gate.',
      );
    }
    const remedy = phrase`Take it from here with the red test, or ${giveCommand('plan')} with what you suspect.`;
    throw new Stop('blocked', 'A second list of hypotheses was refuted in full.', remedy);
  }

  /** Handles the `fork` tool: stops the work for a maintainer's decision, unless the approved plan already made it. */
  #referToMaintainer({ kind, evidence, recommendation, risk }: DesignChoice): string {
    if (this.plan.diagnosis.fork?.kind === kind) return 'The maintainer settled that by approving the plan. Carry on.';
    const message = `${DESIGN_CHOICE_LABELS[kind]}. ${evidence} Recommended: ${recommendation} If that is wrong: ${risk}`;
    throw new Stop(
      kind === 'dependency' ? 'blocked' : 'context',
      message,
      phrase`To go on, ${giveCommand('plan')} with your decision.`,
    );
  }

  /** Returns why the submission is refused, or undefined. */
  async precheck({ rootCause }: Submission): Promise<string | undefined> {
    if (!this.#verdicts.some(({ verdict }) => verdict === 'confirmed'))
      return 'No hypothesis is confirmed. Call `probe`.';
    if (!rootCause) return 'Give the `rootCause`.';
    const { tree } = this.session.runner;
    const tagged = await findTaggedFiles(tree, debugTagOf(this.plan), await tree.head());
    return tagged.length > 0
      ? `Debug lines are committed in ${tagged.join(', ')}. Take them out, and commit that.`
      : undefined;
  }

  /**
   * Called before the checks. Removes what the probes left behind, so that it cannot help the checks pass, and squashes
   * the commits. Returns the reason if they cannot be squashed.
   */
  async conclude({ rootCause }: Submission): Promise<string | undefined> {
    const { committer, start } = this.session;
    this.#leftovers.push(...((await this.#backup?.restore()) ?? []));
    const model = this.context.charges.findLast(({ model }) => model)?.model;
    const message = diagnosisCommitMessage(this.plan, { rootCause: rootCause ?? '', verdicts: this.#verdicts });
    return committer.squash(start, message, `Assisted-by: fix-issue${model ? ` (${model})` : ''}`);
  }

  /** Cleans up, however the attempt ended. Unfinished commits are dropped if they contain a debug line. */
  async end(lastCommit: string, finished: boolean): Promise<Pick<Change, 'head' | 'probed' | 'leftovers'>> {
    const { runner, start } = this.session;
    const undone = (await this.#backup?.restore()) ?? [];
    const tagged = (await findTaggedFiles(runner.tree, debugTagOf(this.plan), lastCommit)).length > 0;
    // After a finished submission only the checks have run, so what was just undone was not left by a probe.
    const leftovers = [
      ...this.#leftovers,
      ...(finished ? [] : undone),
      ...(tagged ? ['commits with debug lines were dropped'] : []),
    ];
    return { head: tagged ? start : lastCommit, probed: this.probed, leftovers: [...new Set(leftovers)] };
  }
}
