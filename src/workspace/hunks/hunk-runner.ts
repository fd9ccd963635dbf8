// Takes each hunk of a change out again, and sees whether the change's own tests notice.

import { DEFAULT_CHECK_TIMEOUT } from '../../core/checks/checks.js';
import type { ObservedRun } from '../../core/checks/proof-verdict.js';
import { milliseconds } from '../../core/config/duration.js';
import { isBundle } from '../../core/hunks/files.js';
import { type HunkTest, SLOW_TEST_MS } from '../../core/hunks/own-tests.js';
import { type HunkReport, placeText } from '../../core/hunks/schema.js';
import { type HunkVerdict, hunkVerdict, isBaseline } from '../../core/hunks/verdict.js';
import { Stop } from '../../core/stop.js';
import { fileChunks } from '../../text/file-chunks.js';
import { readRunSigns } from '../../text/log/run-signs.js';
import { type CommandRun, type CommandRunner, describeExit } from '../commands/command-runner.js';
import { addToLog } from '../commands/full-log.js';
import { runTests } from '../test-results/index.js';
import type { Workspace } from '../workspace.js';
import { type Hunk, type HunkSource, listHunks } from './list-hunks.js';
import { withoutOldBuilds } from './old-builds.js';

export interface HunkOrder extends Omit<HunkSource, 'run'> {
  /** Quickest first. A hunk that one of them notices is not tried with the others. */
  tests: HunkTest[];
  setup: string[];
  /** Whether the first test was seen to fail without the whole fix, and to pass with it. */
  failsWithoutFix: boolean;
  limitMs: number;
}

interface HunkServices {
  workspace: Workspace;
  runner: CommandRunner;
  note(line: string): void;
  fullLog: string;
}

type TimedRun = ObservedRun & { seconds: number };

/** A run without a hunk may take this much longer than the baseline before it counts as an endless loop. */
const TIME_LIMIT = { times: 4, extraMs: 10_000 };

const PROGRESS: Partial<Record<HunkVerdict, string>> = {
  noticed: 'the tests notice',
  untested: 'the tests still pass',
};

/** git may refuse a state, as when a deleted file's name is now a folder. That must not fail a change that has passed. */
function verdictIfGitFailed(error: unknown): HunkVerdict {
  if (error instanceof Stop && error.reason === 'fault') return 'setup-failed';
  throw error;
}

class HunkRunner {
  /** The tests that were not tried, because they are slow checks. */
  readonly skipped = new Set<HunkTest>();
  readonly #endsAt: number;

  constructor(
    private readonly services: HunkServices,
    private readonly order: HunkOrder,
    /** The head, as it is tested. */
    private readonly whole: string,
    private readonly removeOldBuilds: () => Promise<void>,
  ) {
    this.#endsAt = Date.now() + order.limitMs;
  }

  /** A hunk is untested only if every test that is quick enough passes without it. */
  async tryAll(hunks: Hunk[]): Promise<Map<Hunk, HunkVerdict>> {
    const verdicts = new Map<Hunk, HunkVerdict>(hunks.map((hunk) => [hunk, 'untested']));
    for (const test of this.order.tests) {
      const open = hunks.filter((hunk) => !['noticed', 'timed-out'].includes(verdicts.get(hunk) ?? ''));
      if (open.length === 0) break;
      const baseline = test.speed === 'slow' ? 'too-slow' : await this.#runBaseline(test);
      if (baseline === 'too-slow') {
        this.skipped.add(test);
        continue;
      }
      for (const hunk of open) {
        const verdict =
          typeof baseline === 'string' ? baseline : await this.#tryHunk(hunk, test, baseline).catch(verdictIfGitFailed);
        if (verdict !== 'untested') verdicts.set(hunk, verdict);
        if (PROGRESS[verdict]) this.services.note(`without ${placeText(hunk)}: ${PROGRESS[verdict]}`);
      }
    }
    return this.skipped.size < this.order.tests.length ? verdicts : new Map(hunks.map((hunk) => [hunk, 'too-slow']));
  }

  get #isOutOfTime(): boolean {
    return Date.now() >= this.#endsAt;
  }

  /** Runs the test on the whole change, built just as it will be without each hunk. */
  async #runBaseline(test: HunkTest): Promise<TimedRun | HunkVerdict> {
    const title = 'with every hunk';
    // A slower run would leave no time to repeat it for even one hunk.
    const halfOfRest = (): number => Math.max(1, (this.#endsAt - Date.now()) / 2);
    const maxMs = test.speed === 'not-known' ? SLOW_TEST_MS : undefined;
    const run = await this.#withBuilt(this.whole, { ...test, buildTimeoutMs: maxMs }, title, () =>
      this.#run(test, title, Math.min(halfOfRest(), maxMs ?? Infinity)),
    );
    if (typeof run !== 'string' && isBaseline(run)) return run;
    const wasCut = typeof run === 'string' ? run === 'timed-out' : run.timedOut && run.seconds * 1000 >= SLOW_TEST_MS;
    if (maxMs && wasCut && !this.#isOutOfTime) return 'too-slow';
    return this.#isOutOfTime || (typeof run !== 'string' && run.timedOut) ? 'out-of-time' : 'no-baseline';
  }

  async #tryHunk(hunk: Hunk, test: HunkTest, baseline: TimedRun): Promise<HunkVerdict> {
    if (Date.now() + baseline.seconds * 1000 >= this.#endsAt) return 'out-of-time';
    const title = `without ${placeText(hunk)}`;
    const timeLimitMs = baseline.seconds * 1000 * TIME_LIMIT.times + TIME_LIMIT.extraMs;
    const verdict = await this.#withBuilt(await hunk.takeOutOf(this.whole), test, title, async () => {
      let found: HunkVerdict = 'untested';
      for (let runs = test.repeats ?? 1; runs > 0 && found === 'untested'; runs--)
        found = hunkVerdict(await this.#run(test, title, timeLimitMs), baseline);
      return found;
    });
    return this.#isOutOfTime && !PROGRESS[verdict] ? 'out-of-time' : verdict;
  }

  /** Sets a commit up, builds it, and runs `work`. If it gets no further, says what that shows. */
  async #withBuilt<T>(
    commit: string,
    test: HunkTest & { buildTimeoutMs?: number | undefined },
    title: string,
    work: () => Promise<T>,
  ): Promise<T | HunkVerdict> {
    const { runner } = this.services;
    if (this.#isOutOfTime) return 'out-of-time';
    await this.removeOldBuilds();
    // A setup that does not read the source, as when it only installs dependencies, need not run for each hunk.
    const options = { keep: commit === this.whole && 'watched', allowUnread: 'any', wipe: true } as const;
    const failure = await runner.prepareWith(commit, this.order.setup, test.setup ?? [], options);
    if (failure) {
      await this.#log(`setup ${title}`, failure);
      // A setup that compiles the source fails for want of the hunk, but a download may fail for any reason.
      const { buildError, broken = '' } = await readRunSigns(fileChunks(failure.logFile), null);
      return buildError || /compil|error TS/i.test(broken) ? 'noticed' : 'setup-failed';
    }
    return runner.withoutLeftovers(async () => {
      for (const { run, cwd } of test.builds ?? []) {
        const build = await runner.run(run, { cwd, timeoutMs: test.buildTimeoutMs });
        await this.#log(title, build);
        if (build.exitCode !== 0) return build.timedOut ? 'timed-out' : 'noticed';
      }
      return work();
    });
  }

  async #run({ run, cwd, report, timeout }: HunkTest, title: string, limitMs: number): Promise<TimedRun> {
    const timeoutMs = Math.min(milliseconds(timeout ?? DEFAULT_CHECK_TIMEOUT), Math.ceil(limitMs));
    const testRun = await runTests(this.services.runner, run, { cwd, report, timeoutMs });
    await this.#log(title, testRun);
    return { ...testRun, signs: await readRunSigns(fileChunks(testRun.logFile), null, run) };
  }

  #log(title: string, run: CommandRun): Promise<void> {
    return addToLog(this.services.fullLog, `${title}: ${run.command} (${describeExit(run)})`, run.logFile);
  }
}

/** Finds the hunks that the tests do not notice. The tree is left at whichever commit was run last. */
export async function findUntestedHunks(services: HunkServices, order: HunkOrder): Promise<HunkReport> {
  const { workspace, runner } = services;
  const { base, head, tests } = order;
  let commands = tests.map(({ run }) => run);
  const { hunks, others } = await listHunks(workspace, { ...order, run: commands.join('\n') });

  async function tryAll(): Promise<Map<Hunk, HunkVerdict>> {
    // The run without the fix lacked just this hunk.
    if (hunks.length === 0 || (hunks.length === 1 && others.length === 0 && order.failsWithoutFix))
      return new Map(hunks.map((hunk) => [hunk, 'noticed']));
    if (tests.length === 0) return new Map(hunks.map((hunk) => [hunk, 'no-baseline']));
    // A committed bundle holds every hunk. With the base's, the tests must build it again or fail.
    const bundles = others.filter((path) => isBundle(path));
    const whole = bundles.length > 0 ? await workspace.tempCommits.createFromCommit(head, base, bundles) : head;
    await runner.discardCopies({ exceptWatched: [base, head] });
    const sources = hunks.map(({ file }) => file);
    return withoutOldBuilds(runner.tree, { sources, folder: workspace.folder }, async (remove) => {
      const hunkRunner = new HunkRunner(services, order, whole, remove);
      const verdicts = await runner.withTimeLimit(order.limitMs, () => hunkRunner.tryAll(hunks));
      commands = tests.filter((test) => !hunkRunner.skipped.has(test)).map(({ run }) => run);
      return verdicts;
    });
  }

  const verdicts = await tryAll();
  const report: HunkReport = { total: hunks.length, noticed: 0, untested: [], notKnown: [], commands };
  for (const [{ file, line }, verdict] of verdicts) {
    if (verdict === 'noticed') report.noticed++;
    else if (verdict === 'untested') report.untested.push({ file, line });
    else report.notKnown.push({ file, line, why: verdict });
  }
  return report;
}
