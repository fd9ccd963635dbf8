import type { Proof, RegressionTest } from '../../core/proof.js';
import { isTestFile } from '../../core/test-files.js';
import { type Bench, ending } from '../bench.js';
import { addToLog } from '../full-log.js';
import type { Repository } from '../repository.js';
import type { States } from './states.js';
import { changedDefinitions } from './test-changes.js';
import { recordOf, type Series, type Watched, whileGreen } from './watch.js';
import { weakenedIn } from './weakened.js';

export interface Case {
  test: RegressionTest & Watched;
  /** The state in which the test should fail, and the commit that this state was made from. */
  red: { commit: string; base: string };
  /** The change. */
  base: string;
  head: string;
  setup: string[];
  /** Which files are tests, where the conventions do not say. */
  isTest?: ((path: string) => boolean) | undefined;
}

const DIGEST_BYTES = { red: 2000, green: 600 };

/** Sees a test fail without a fix and pass with it. The implementer's submit, `validate` and `prove` use the very same. */
export class Prover {
  constructor(
    private readonly bench: Bench,
    private readonly means: { repository: Repository; states: States; note(line: string): void; fullLog: string },
  ) {}

  /** This leaves the tree in whichever state was run last. */
  async prove(subject: Case): Promise<Proof> {
    const { test, red, head } = subject;
    const files = await this.#changed(red.base, red.commit);
    const proof: Proof = {
      verdict: 'proven',
      why: '',
      run: test.run,
      symptom: test.symptom,
      files,
      red: null,
      green: null,
    };
    const refused = (why: string): Proof => ({ ...proof, verdict: 'refused', why });

    const weakened = await weakenedIn(this.means.repository, { red, head });
    if (weakened) return refused(`The test was weakened after it was seen to fail: ${weakened}.`);

    const green = await this.#at(head, 'with the fix', subject, test.repeats);
    if (typeof green === 'string') return refused(green);
    proof.green = await recordOf(green, DIGEST_BYTES[green.colour === 'green' ? 'green' : 'red']);
    if (green.colour !== 'green') return refused(`With the fix, the test ${green.what}.`);

    // Twice the runs, so that a rare bug is not missed by bad luck.
    const patience = test.repeats > 1 ? 2 * test.repeats : 1;
    const before = await this.#at(red.commit, 'without the fix', subject, patience);
    if (typeof before === 'string') return refused(before);
    proof.red = await recordOf(before, DIGEST_BYTES.red);
    if (before.colour === 'green') return refused('The test passes without the fix.');
    if (before.colour === 'neither') return refused(`Without the fix, the test ${before.what}. That is not the bug.`);

    const later = await this.#laterEdits(subject);
    if (later.length === 0) return proof;
    await this.bench.checkOut(await this.means.states.ofCommit(red.commit, head, later));
    const final = await this.#run('without the fix, but with the final tests', test, patience);
    if (final.colour !== 'green') return proof;
    return refused(`With the final ${later.slice(0, 5).join(', ')}, the test passes without the fix.`);
  }

  async #changed(from: string, to: string): Promise<string[]> {
    return (await this.means.repository.changedFiles(from, to)).map(({ path }) => path);
  }

  /** The change's tests and check definitions that the red state lacks. Any of them might be what turned the test green. */
  async #laterEdits({ test, red, base, head, isTest = isTestFile }: Case): Promise<string[]> {
    const since = new Set(await this.#changed(red.commit, head));
    const files = (await this.#changed(base, head)).filter((path) => since.has(path));
    const definitions = await changedDefinitions(this.means.repository, { base: red.commit, head, files }, [test]);
    return files.filter((path) => isTest(path) || definitions.includes(path));
  }

  /** A sentence in place of a series, if the state could not be set up. */
  async #at(commit: string, title: string, { test, setup }: Case, runs: number): Promise<Series | string> {
    const failure = await this.bench.ensure(commit, setup, test.setup);
    if (!failure) return this.#run(title, test, runs);
    await this.#record(`set-up ${title}: ${failure.command} (${ending(failure)})`, failure.logFile);
    return `The set-up command \`${failure.command}\` failed ${title} (${ending(failure)}).`;
  }

  async #run(title: string, test: Watched, runs: number): Promise<Series> {
    const series = await whileGreen(this.bench, test, runs);
    this.means.note(`the test ${title}: ${series.what}`);
    await this.#record(`${title}: ${test.run} (${ending(series.ran)})`, series.ran.logFile);
    return series;
  }

  #record(title: string, logFile: string): Promise<void> {
    return addToLog(this.means.fullLog, title, logFile);
  }
}
