import { appendFile } from 'node:fs/promises';
import { join } from 'node:path';
import { type CheckRun, type CheckVerdict, checkVerdict, needsBase } from '../../core/checks/check-verdict.js';
import {
  appliesTo,
  type Check,
  type CheckResult,
  DEFAULT_CHECK_TIMEOUT,
  whyChecksBlock,
} from '../../core/checks/checks.js';
import { milliseconds } from '../../core/config/duration.js';
import { unmatchedGlobs } from '../../core/config/globs.js';
import type { Change } from '../../core/results/index.js';
import { cutEnd } from '../../text/cut.js';
import { redact } from '../../text/redact.js';
import {
  type CommandRun,
  type CommandRunner,
  describeExit,
  type PrepareOptions,
  readLogDigest,
} from '../commands/command-runner.js';
import { addToLog } from '../commands/full-log.js';
import { runTests } from '../test-results/index.js';
import { type CheckWithRun, DIGEST_BYTES, digestChecks } from './digest.js';
import { readCheckRun, readEdits } from './evidence.js';

export interface CheckReport {
  checks: CheckResult[];
  /** Why the checks reject the change. Undefined when it passes. */
  objection: string | undefined;
  /** A short summary for the implementer. */
  digest: string;
  /** The path of the file that holds every command's output. */
  fullLog: string;
}

interface CheckOptions extends Pick<PrepareOptions, 'wipe'> {
  /** Keeps a copy of the setup, for a proof or hunks that follow. */
  keepSetup?: PrepareOptions['keep'];
  /** Stops at the first check that takes longer than this. It and the later ones get no result, and block nothing. */
  slowAfterMs?: number | undefined;
}

type CheckedChange = Pick<Change, 'base' | 'head' | 'files' | 'exam' | 'extras'>;
type Run = CommandRun & CheckRun;

/** A check and its runs so far. */
interface CheckEntry {
  check: Check;
  /** Whether the implementer added it to the approved checks. */
  added: boolean;
  /** Absent when none of the check's paths changed. */
  run?: Run;
  onBase?: Run | undefined;
}

const MAX_MISSING_TESTS = 10;
const MAX_NAME = 150;

/**
 * The setup commands to run. The implementer may replace the planner's, but not those in the repository's
 * configuration.
 */
export function setupOf({ exam, extras }: Pick<Change, 'exam' | 'extras'>): string[] {
  return exam.setupIsConfigured ? exam.setup : (extras.setup ?? exam.setup);
}

/** Runs the setup and the checks on a clean tree. The implementer's `submit` and the `validate` stage both use it. */
export class CheckRunner {
  /** Caches runs on the base. The key is the base commit, the setup and the checks up to that one. */
  readonly #baseRuns = new Map<string, Run | undefined>();
  #logCount = 0;

  constructor(
    private readonly runner: CommandRunner,
    private readonly note: (line: string) => void,
  ) {}

  /** Runs the checks that apply to a change. The tree may be left at the base commit. */
  async runChecks(
    change: CheckedChange,
    { keepSetup, wipe, slowAfterMs = Infinity }: CheckOptions = {},
  ): Promise<CheckReport> {
    const { exam, extras, base, head } = change;
    const fullLog = join(this.runner.logs, `checks-${++this.#logCount}.log`);
    const setup = setupOf(change);
    const { runs, failure } = await this.runner.prepare(head, setup, { keep: keepSetup, wipe });
    await appendFile(fullLog, '');
    for (const run of runs) await logRun(fullLog, 'setup', run);
    if (failure) {
      const objection = `The setup command \`${failure.command}\` failed (${describeExit(failure)}).`;
      return { checks: [], objection, digest: await readLogDigest(failure, DIGEST_BYTES), fullLog };
    }

    const entries: CheckEntry[] = [
      ...exam.checks.map((check) => ({ check, added: false })),
      ...extras.checks.map((check) => ({ check, added: true })),
    ];
    const changed = change.files.map(({ path }) => path);
    const applicable = entries.filter(({ check }) => appliesTo(check, changed));
    const slow = await this.runner.withoutLeftovers(async () => {
      for (const entry of applicable) {
        const run = await this.#run(entry, slowAfterMs);
        if (run.timedOut && slowAfterMs < timeoutOf(entry.check)) {
          this.note(`check ${entry.check.name}: slow, so it and any later checks are left to validate`);
          return entry;
        }
        entry.run = run;
        const suspicion = entry.run.results.counts?.failed ? 'exit 0, with failed tests' : 'ran no test';
        const outcome = needsBase(entry.run) ? suspicion : 'passed';
        this.note(`check ${entry.check.name}: ${entry.run.exitCode === 0 ? outcome : describeExit(entry.run)}`);
        await logRun(fullLog, entry.check.name, entry.run);
      }
      return undefined;
    });
    await this.#runOnBase(applicable, { base, setup, fullLog });

    const outcomes = await this.#decideOutcomes(slow ? entries.slice(0, entries.indexOf(slow)) : entries, change);
    const checks = outcomes.map(({ result }) => result);
    const isUndecided = slow && !checks.some(({ status }) => status === 'failed');
    const objection = isUndecided ? undefined : whyChecksBlock(checks, exam.checks);
    return { checks, objection, digest: await digestChecks(outcomes), fullLog };
  }

  async #run({ check, added }: CheckEntry, maxMs = Infinity): Promise<Run> {
    const { run, cwd, report, name } = check;
    const testRun = await runTests(this.runner, run, {
      cwd,
      report,
      timeoutMs: Math.min(timeoutOf(check), maxMs),
      label: added ? 'an added check' : `check ${name}`,
    });
    const evidence = await readCheckRun(testRun, this.runner.tree.root);
    await this.runner.restoreTracked();
    return { ...testRun, ...evidence };
  }

  /**
   * Runs checks on the base for comparison. Earlier checks run there too, since one may build what a later one needs.
   */
  async #runOnBase(
    applicable: CheckEntry[],
    { base, setup, fullLog }: { base: string; setup: string[]; fullLog: string },
  ): Promise<void> {
    const needed = applicable.slice(0, applicable.findLastIndex(({ run }) => run && needsBase(run)) + 1);
    const keyOf = (index: number): string =>
      JSON.stringify([base, setup, needed.slice(0, index + 1).map(({ check }) => check)]);
    if (needed.length > 0 && !this.#baseRuns.has(keyOf(needed.length - 1))) {
      const { failure } = await this.runner.prepare(base, setup);
      await this.runner.withoutLeftovers(async () => {
        for (const [index, entry] of needed.entries()) {
          this.note(`check ${entry.check.name}: running it on the base as well`);
          this.#baseRuns.set(keyOf(index), failure ? undefined : await this.#run(entry));
        }
      });
    }
    for (const [index, entry] of needed.entries()) {
      entry.onBase = this.#baseRuns.get(keyOf(index));
      if (entry.onBase) await logRun(fullLog, `${entry.check.name}, on the base`, entry.onBase);
    }
  }

  async #decideOutcomes(entries: CheckEntry[], { base, head }: CheckedChange): Promise<CheckWithRun[]> {
    const { git } = this.runner.tree;
    const comparesDiagnostics = entries.some(({ onBase }) => onBase?.diagnostics.list.length);
    const edits = comparesDiagnostics ? await readEdits(git, base, head) : new Map();
    const files = entries.some(({ run }) => !run) ? await git.list(['ls-tree', '-r', '-z', '--name-only', head]) : [];
    const verdicts = entries.map(({ check, run, onBase }): CheckVerdict => {
      if (run) return checkVerdict(run, onBase, edits);
      const unmatched = unmatchedGlobs(check.paths ?? [], files).map((glob) => `\`${glob}\``);
      return {
        status: 'not-needed',
        why: unmatched.length > 0 ? `No file matches ${unmatched.join(' or ')}.` : undefined,
      };
    });
    // An added check may be inconclusive only if an approved one is too, since it was then added to get further.
    const anyInconclusive = entries.some(({ added }, index) => !added && verdicts[index]?.status === 'inconclusive');
    return entries.map((entry, index) => {
      const verdict = verdicts[index] as CheckVerdict;
      const fails = entry.added && verdict.status === 'inconclusive' && !anyInconclusive;
      const result = resultOf(entry, fails ? { status: 'failed' } : verdict);
      return { result, run: entry.run, newFailures: verdict.newFailures };
    });
  }
}

const timeoutOf = ({ timeout }: Check): number => milliseconds(timeout ?? DEFAULT_CHECK_TIMEOUT);

function resultOf(
  { check, added, run: finishedRun }: CheckEntry,
  { status, why, missingTests }: CheckVerdict,
): CheckResult {
  const { name, run, cwd } = check;
  const { exitCode = null, timedOut = false, seconds = 0 } = finishedRun ?? {};
  const shown = missingTests?.slice(0, MAX_MISSING_TESTS).map((test) => cutEnd(redact(test), MAX_NAME));
  const more = (missingTests?.length ?? 0) - MAX_MISSING_TESTS;
  return {
    name,
    run,
    cwd,
    added,
    status,
    why,
    tests: finishedRun?.results.counts ?? undefined,
    missingTests: shown && (more > 0 ? [...shown, `and ${more} more`] : shown),
    exitCode,
    timedOut,
    seconds: Math.round(seconds),
  };
}

function logRun(fullLog: string, title: string, run: CommandRun): Promise<void> {
  return addToLog(fullLog, `${title}: ${run.command} (${describeExit(run)})`, run.logFile);
}
