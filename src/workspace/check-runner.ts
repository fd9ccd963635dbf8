import { appendFile } from 'node:fs/promises';
import { join } from 'node:path';
import { type CheckRun, type CheckVerdict, checkVerdict, needsBase } from '../core/checks/check-verdict.js';
import {
  appliesTo,
  type Check,
  type CheckResult,
  DEFAULT_CHECK_TIMEOUT,
  whyChecksBlock,
} from '../core/checks/checks.js';
import { milliseconds } from '../core/config/duration.js';
import { unmatchedGlobs } from '../core/config/globs.js';
import type { Change } from '../core/results/index.js';
import { cutEnd } from '../text/cut.js';
import { redact } from '../text/redact.js';
import { checksDigest, DIGEST_BYTES, type JudgedCheck } from './check-digest.js';
import { checkRunOf, editsBetween } from './check-run.js';
import { type CommandRunner, ending, logDigestOf, type Ran } from './command-runner.js';
import { addToLog } from './full-log.js';
import { runTests } from './test-results/index.js';

export interface CheckReport {
  checks: CheckResult[];
  /** Why the change may not pass. Undefined when it may. */
  objection: string | undefined;
  digest: string;
  fullLog: string;
}

type Subject = Pick<Change, 'base' | 'head' | 'files' | 'exam' | 'extras'>;
type Run = Ran & CheckRun;

interface Trial {
  check: Check;
  added: boolean;
  /** Absent when none of its paths changed. */
  run?: Run;
  onBase?: Run | undefined;
}

const MAX_MISSING_TESTS = 10;
const MAX_NAME = 150;

/** The implementer may mend a set-up that the planner chose, but not one that the repository configured. */
export function setupOf({ exam, extras }: Pick<Change, 'exam' | 'extras'>): string[] {
  return exam.setupIsConfigured ? exam.setup : (extras.setup ?? exam.setup);
}

/** Runs the set-up and the checks on a clean tree. The implementer's submit and `validate` use the very same. */
export class CheckRunner {
  /** The runs on the base, by the base, the set-up and the checks up to that one. */
  readonly #onBase = new Map<string, Run | undefined>();
  #count = 0;

  constructor(
    private readonly runner: CommandRunner,
    private readonly note: (line: string) => void,
  ) {}

  /** This may leave the tree at the base. */
  async examine(subject: Subject): Promise<CheckReport> {
    const { exam, extras, base, head } = subject;
    const fullLog = join(this.runner.logs, `checks-${++this.#count}.log`);
    const setup = setupOf(subject);
    const { runs, failure } = await this.runner.prepare(head, setup);
    await appendFile(fullLog, '');
    for (const ran of runs) await record(fullLog, 'set-up', ran);
    if (failure) {
      const objection = `The set-up command \`${failure.command}\` failed (${ending(failure)}).`;
      return { checks: [], objection, digest: await logDigestOf(failure, DIGEST_BYTES), fullLog };
    }

    const trials: Trial[] = [
      ...exam.checks.map((check) => ({ check, added: false })),
      ...extras.checks.map((check) => ({ check, added: true })),
    ];
    const changed = subject.files.map(({ path }) => path);
    const due = trials.filter(({ check }) => appliesTo(check, changed));
    await this.runner.withoutLeftovers(async () => {
      for (const trial of due) {
        trial.run = await this.#run(trial.check);
        const doubt = trial.run.results.counts?.failed ? 'exit 0, with failed tests' : 'ran no test';
        const outcome = needsBase(trial.run) ? doubt : 'passed';
        this.note(`check ${trial.check.name}: ${trial.run.exitCode === 0 ? outcome : ending(trial.run)}`);
        await record(fullLog, trial.check.name, trial.run);
      }
    });
    await this.#runOnBase(due, { base, setup, fullLog });

    const judged = await this.#judge(trials, subject);
    const checks = judged.map(({ result }) => result);
    return { checks, objection: whyChecksBlock(checks, exam.checks), digest: await checksDigest(judged), fullLog };
  }

  async #run({ run, cwd, timeout, report }: Check): Promise<Run> {
    const ran = await runTests(this.runner, run, {
      cwd,
      report,
      timeoutMs: milliseconds(timeout ?? DEFAULT_CHECK_TIMEOUT),
    });
    const seen = await checkRunOf(ran, this.runner.tree.root);
    await this.runner.restoreTracked();
    return { ...ran, ...seen };
  }

  /** The earlier checks run there too, since one of them may build what a later one needs. */
  async #runOnBase(
    due: Trial[],
    { base, setup, fullLog }: { base: string; setup: string[]; fullLog: string },
  ): Promise<void> {
    const wanted = due.slice(0, due.findLastIndex(({ run }) => run && needsBase(run)) + 1);
    const keyOf = (index: number): string =>
      JSON.stringify([base, setup, wanted.slice(0, index + 1).map(({ check }) => check)]);
    if (wanted.length > 0 && !this.#onBase.has(keyOf(wanted.length - 1))) {
      const { failure } = await this.runner.prepare(base, setup);
      await this.runner.withoutLeftovers(async () => {
        for (const [index, { check }] of wanted.entries()) {
          this.note(`check ${check.name}: running it on the base as well`);
          this.#onBase.set(keyOf(index), failure ? undefined : await this.#run(check));
        }
      });
    }
    for (const [index, trial] of wanted.entries()) {
      trial.onBase = this.#onBase.get(keyOf(index));
      if (trial.onBase) await record(fullLog, `${trial.check.name}, on the base`, trial.onBase);
    }
  }

  async #judge(trials: Trial[], { base, head }: Subject): Promise<JudgedCheck[]> {
    const { git } = this.runner.tree;
    const comparesDiagnostics = trials.some(({ onBase }) => onBase?.diagnostics.list.length);
    const edits = comparesDiagnostics ? await editsBetween(git, base, head) : new Map();
    const files = trials.some(({ run }) => !run) ? await git.list(['ls-tree', '-r', '-z', '--name-only', head]) : [];
    const verdicts = trials.map(({ check, run, onBase }): CheckVerdict => {
      if (run) return checkVerdict(run, onBase, edits);
      const unmatched = unmatchedGlobs(check.paths ?? [], files).map((glob) => `\`${glob}\``);
      return {
        status: 'not-needed',
        why: unmatched.length > 0 ? `No file matches ${unmatched.join(' or ')}.` : undefined,
      };
    });
    // An added check may be inconclusive only where it was added to get further than an approved one.
    const anyInconclusive = trials.some(({ added }, index) => !added && verdicts[index]?.status === 'inconclusive');
    return trials.map((trial, index) => {
      const verdict = verdicts[index] as CheckVerdict;
      const fails = trial.added && verdict.status === 'inconclusive' && !anyInconclusive;
      const result = resultOf(trial, fails ? { status: 'failed' } : verdict);
      return { result, ran: trial.run, newFailures: verdict.newFailures };
    });
  }
}

function resultOf({ check, added, run: ran }: Trial, { status, why, missingTests }: CheckVerdict): CheckResult {
  const { name, run, cwd } = check;
  const { exitCode = null, timedOut = false, seconds = 0 } = ran ?? {};
  const shown = missingTests?.slice(0, MAX_MISSING_TESTS).map((test) => cutEnd(redact(test), MAX_NAME));
  const more = (missingTests?.length ?? 0) - MAX_MISSING_TESTS;
  return {
    name,
    run,
    cwd,
    added,
    status,
    why,
    tests: ran?.results.counts ?? undefined,
    missingTests: shown && (more > 0 ? [...shown, `and ${more} more`] : shown),
    exitCode,
    timedOut,
    seconds: Math.round(seconds),
  };
}

function record(fullLog: string, title: string, ran: Ran): Promise<void> {
  return addToLog(fullLog, `${title}: ${ran.command} (${ending(ran)})`, ran.logFile);
}
