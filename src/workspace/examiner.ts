import { createReadStream } from 'node:fs';
import { appendFile } from 'node:fs/promises';
import { join } from 'node:path';
import { appliesTo, type Check, type CheckResult, DEFAULT_CHECK_TIMEOUT, objectionTo } from '../core/checks.js';
import { milliseconds } from '../core/duration.js';
import type { Change } from '../core/results.js';
import { cutBytes } from '../text/cut.js';
import { digestLog, newFailures } from '../text/log-digest.js';
import { type Bench, ending, logDigestOf, type Ran } from './bench.js';
import { addToLog } from './full-log.js';

export interface CheckReport {
  checks: CheckResult[];
  /** Why the change may not pass. Undefined when it may. */
  objection: string | undefined;
  digest: string;
  fullLog: string;
}

type Subject = Pick<Change, 'base' | 'head' | 'files' | 'exam' | 'extras'>;
type Trial = { check: Check; added: boolean; ran?: Ran; failingBefore?: boolean };

const DIGEST_BYTES = 4096;
const LEAST_EXCERPT_BYTES = 600;

/** The implementer may mend a set-up that the planner chose, but not one that the repository configured. */
export function setupOf({ exam, extras }: Pick<Change, 'exam' | 'extras'>): string[] {
  return exam.setupIsConfigured ? exam.setup : (extras.setup ?? exam.setup);
}

/** A command that never really ran proves nothing about what was failing before. */
const reallyRan = (ran: Ran): boolean => !ran.timedOut && ran.exitCode !== 126 && ran.exitCode !== 127;

async function failuresIn(ran: Ran): Promise<string[]> {
  return (await digestLog(createReadStream(ran.logFile))).failures;
}

/** Runs the set-up and the checks on a clean tree. The implementer's submit and `validate` use the very same. */
export class Examiner {
  readonly #onBase = new Map<string, Ran | undefined>();
  #count = 0;

  constructor(
    private readonly bench: Bench,
    private readonly note: (line: string) => void,
  ) {}

  async examine(subject: Subject): Promise<CheckReport> {
    const { exam, extras, head } = subject;
    const fullLog = join(this.bench.logs, `checks-${++this.#count}.log`);
    const setup = setupOf(subject);
    const { runs, failure } = await this.bench.prepare(head, setup);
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
    for (const trial of trials.filter(({ check }) => appliesTo(check, changed))) {
      trial.ran = await this.#run(trial.check);
      this.note(`check ${trial.check.name}: ${trial.ran.exitCode === 0 ? 'passed' : ending(trial.ran)}`);
      await record(fullLog, trial.check.name, trial.ran);
    }
    await this.#compareWithBase(trials, { base: subject.base, setup, fullLog });
    const checks = trials.map(resultOf);
    return { checks, objection: objectionTo(checks, exam.checks), digest: await digest(trials), fullLog };
  }

  async #run(check: Check): Promise<Ran> {
    const timeoutMs = milliseconds(check.timeout ?? DEFAULT_CHECK_TIMEOUT);
    const ran = await this.bench.run(check.run, { cwd: check.cwd, timeoutMs });
    await this.bench.restoreTracked();
    return ran;
  }

  /** A check that fails on the base as well blocks only if the change adds a failure. This may leave the tree there. */
  async #compareWithBase(trials: Trial[], on: { base: string; setup: string[]; fullLog: string }): Promise<void> {
    let prepared: boolean | undefined;
    for (const trial of trials) {
      if (trial.added || !trial.ran || trial.ran.exitCode === 0 || !reallyRan(trial.ran)) continue;
      const key = JSON.stringify([on.base, on.setup, trial.check]);
      if (!this.#onBase.has(key)) {
        this.note(`check ${trial.check.name}: running it on the base as well`);
        prepared ??= (await this.bench.prepare(on.base, on.setup)).failure === undefined;
        this.#onBase.set(key, prepared ? await this.#run(trial.check) : undefined);
      }
      const before = this.#onBase.get(key);
      if (!before) continue;
      await record(on.fullLog, `${trial.check.name}, on the base`, before);
      if (before.exitCode !== trial.ran.exitCode || !reallyRan(before)) continue;
      const [was, is] = [await failuresIn(before), await failuresIn(trial.ran)];
      trial.failingBefore = was.length > 0 && is.length > 0 && newFailures(is, was).length === 0;
    }
  }
}

function resultOf({ check, added, ran, failingBefore }: Trial): CheckResult {
  const { name, run, cwd } = check;
  if (!ran) return { name, run, cwd, added, status: 'not-needed', exitCode: null, timedOut: false, seconds: 0 };
  const failed = failingBefore ? 'failing-before' : 'failed';
  const { exitCode, timedOut } = ran;
  return {
    name,
    run,
    cwd,
    added,
    status: exitCode === 0 ? 'passed' : failed,
    exitCode,
    timedOut,
    seconds: Math.round(ran.seconds),
  };
}

function record(fullLog: string, title: string, ran: Ran): Promise<void> {
  return addToLog(fullLog, `${title}: ${ran.command} (${ending(ran)})`, ran.logFile);
}

const STATUS_WORDS = {
  passed: 'passed',
  failed: 'FAILED',
  'failing-before': 'failing before this change',
  inconclusive: 'inconclusive',
  'no-tests': 'ran no test',
  'not-needed': 'not needed',
};

/** One line per check, then what is left of the space shared among those that block. */
async function digest(trials: Trial[]): Promise<string> {
  const lines = trials.map(resultOf).map((result) => {
    return `${result.name}: ${STATUS_WORDS[result.status]}${result.status === 'failed' ? ` (${ending(result)})` : ''}`;
  });
  let text = lines.join('\n');
  const failed = trials.filter(({ ran }) => ran && ran.exitCode !== 0);
  const blocking = failed.filter(({ failingBefore }) => !failingBefore);
  const shown = blocking.length > 0 ? blocking : failed;
  for (const [index, { check, ran }] of shown.entries()) {
    const heading = `\n\n--- ${check.name}\n`;
    const room = DIGEST_BYTES - Buffer.byteLength(text + heading);
    if (!ran || room < LEAST_EXCERPT_BYTES) break;
    text +=
      heading + (await logDigestOf(ran, Math.max(LEAST_EXCERPT_BYTES, Math.floor(room / (shown.length - index)))));
  }
  return cutBytes(text, DIGEST_BYTES);
}
