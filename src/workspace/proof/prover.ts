import { failedTests } from '../../core/checks/check-comparison.js';
import { checkVerdict } from '../../core/checks/check-verdict.js';
import type { Proof, ProofRefusal, RegressionTest } from '../../core/checks/proof.js';
import { fixedTests } from '../../core/checks/proof-verdict.js';
import { isTestFile } from '../../core/checks/test-files.js';
import { readCheckRun } from '../checks/evidence.js';
import { type CommandRunner, describeExit, type PrepareOptions } from '../commands/command-runner.js';
import { addToLog } from '../commands/full-log.js';
import type { Repository } from '../git/repository.js';
import { runWhileGreen, type TestSeries, type TestSpec, toProofRun } from './run-test.js';
import { createProbeCommits, findSourcesReadAsText, listFixedSources } from './source-search.js';
import type { TempCommits } from './temp-commits.js';
import { findChangedDefinitions } from './test-changes.js';
import { findTestData, type TestData } from './test-data.js';
import { findWeakening } from './weakening.js';

export interface ProofInput {
  test: RegressionTest & TestSpec;
  /** The commit on which the test should fail, and the commit that it was made from. */
  red: { commit: string; base: string };
  /** The change runs from `base` to `head`. */
  base: string;
  head: string;
  setup: string[];
  /**
   * Override which files count as tests, and which are certainly part of the fix, where naming conventions do not tell.
   */
  isTest?: ((path: string) => boolean) | undefined;
  isFix?: ((path: string) => boolean) | undefined;
}

const DIGEST_BYTES = { red: 2000, green: 600 };
const MAX_NAMED_FILES = 5;

/** Ends a proof early. */
class ProofRefused extends Error {
  constructor(
    why: string,
    readonly refusal?: ProofRefusal | undefined,
  ) {
    super(why);
  }
}

const formatPaths = (paths: string[]): string => paths.slice(0, MAX_NAMED_FILES).join(', ');

/** Whether the run is green, or at least the tests that the proof relies on pass in it. */
function passes({ colour, testRun }: TestSeries, tests: string[]): boolean {
  const passed = new Set(testRun.results.tests.filter(({ outcome }) => outcome === 'passed').map(({ name }) => name));
  return colour === 'green' || (tests.length > 0 && tests.every((name) => passed.has(name)));
}

/**
 * Whether a run with the fix can support a proof: it is green, or is a complete suite whose failures may be old ones.
 */
function mayProve({ colour, testRun }: TestSeries, { symptom, repeats }: ProofInput['test']): boolean {
  if (colour === 'green') return true;
  const { counts, finished } = testRun.results;
  const showsBug = colour === 'red' && symptom !== null;
  return (
    repeats === 1 &&
    !showsBug &&
    testRun.exitCode !== 0 &&
    finished.is === 'yes' &&
    Boolean(counts?.passed && counts.failed)
  );
}

function isAsGood(again: TestSeries, first: TestSeries): boolean {
  if (first.colour === 'green') return again.colour === 'green';
  return again.testRun.results.counts?.failed === first.testRun.results.counts?.failed;
}

/**
 * Checks that a test fails without a fix and passes with it. The implementer's `submit`, `validate` and `prove` all use
 * it.
 */
export class Prover {
  constructor(
    private readonly runner: CommandRunner,
    private readonly services: {
      repository: Repository;
      tempCommits: TempCommits;
      note(line: string): void;
      fullLog: string;
    },
  ) {}

  /** Runs the proof. The tree is left at whichever commit was run last. */
  async prove(input: ProofInput): Promise<Proof> {
    const { run, symptom } = input.test;
    const proof: Proof = { verdict: 'proven', why: '', run, symptom, files: [], tests: [], red: null, green: null };
    try {
      await this.#gatherEvidence(input, proof);
      return proof;
    } catch (error) {
      if (!(error instanceof ProofRefused)) throw error;
      return { ...proof, verdict: 'refused', why: error.message, refusal: error.refusal, tests: [] };
    }
  }

  /** Fills in `proof` as the runs finish, and throws `ProofRefused` when one disproves it. */
  async #gatherEvidence(original: ProofInput, proof: Proof): Promise<void> {
    const { repository, tempCommits } = this.services;
    const { head, base, isTest = isTestFile, isFix } = original;
    const changedLater = await this.#listChangedSinceRed(original);
    const others = changedLater.filter((path) => !isFix?.(path));
    const testFiles = await findTestData(repository, others, { base, head, run: original.test.run, isTest });
    const commit =
      testFiles.data.length > 0
        ? await tempCommits.createFromCommit(original.red.commit, head, testFiles.data)
        : original.red.commit;
    proof.files = await this.#listChanged(original.red.base, commit);

    const weakened = await findWeakening(repository, { red: original.red, head });
    if (weakened) throw new ProofRefused(`The test was weakened after it was seen to fail: ${weakened}.`);
    const green = await this.#runWithFix(original, proof);

    // The implementer saw its symptom without that data, so the symptom may have been only the missing file.
    const lacksSymptom =
      testFiles.data.length > 0 && !original.test.isSymptomFromPerson && green.testRun.results.counts !== null;
    const oldFailures = failedTests(green.testRun.results).map(({ name }) => name);
    const test = { ...original.test, oldFailures, ...(lacksSymptom && { symptom: null }) };
    const input = { ...original, test, red: { ...original.red, commit } };
    const red = await this.#runWithoutFix(input, proof, testFiles);
    const fixed = fixedTests(red.testRun.results, green.testRun.results);
    if ('why' in fixed)
      throw new ProofRefused(green.colour === 'green' ? fixed.why : `With the fix, the test ${green.what}.`);
    Object.assign(proof, { tests: fixed.tests, symptom: test.symptom });

    if (green.colour !== 'green') await this.#requireOnlyOldFailures(input, green);
    await this.#requireFinalTestsFail(
      input,
      { changedLater, inputs: red.isLoadFailure ? [] : testFiles.code },
      fixed.tests,
    );
    if (!red.isLoadFailure) proof.readsSource = await this.#requireRunsCode(input, fixed.tests);
  }

  /**
   * Runs the test with the fix. Failed tests are allowed if they later turn out to be old. It runs twice, because we
   * cannot reset state such as a database or a cache: whatever would make the next run fail then also shows with the
   * fix.
   */
  async #runWithFix(input: ProofInput, proof: Proof): Promise<TestSeries> {
    const { head, test } = input;
    const title = 'with the fix';
    const runTwice = async (): Promise<[TestSeries, TestSeries]> => {
      await this.#prepare(head, title, input);
      return this.runner.withoutLeftovers(async () => {
        const first = await this.#run(title, test, test.repeats);
        return [
          first,
          test.repeats === 1 && mayProve(first, test) ? await this.#run(`${title}, again`, test, 1) : first,
        ];
      });
    };
    let [green, again] = await runTwice();
    // Without the sandbox, the checks may have left something that the setup would reset and a copy does not.
    if (!mayProve(green, test) && this.runner.startedFromCopy && !this.runner.shell.sandboxed) {
      await this.runner.discardCopies();
      [green, again] = await runTwice();
    }
    proof.green = await toProofRun(green, DIGEST_BYTES[green.colour === 'green' ? 'green' : 'red'], test.symptom);
    if (!mayProve(green, test))
      throw new ProofRefused(`With the fix, the test ${green.what}.`, green.refusal && 'not-runnable');
    if (isAsGood(again, green)) return green;
    await this.runner.discardCopies();
    const afterNewSetup = await this.#runAt(head, `${title}, after a new setup`, input, 1);
    if (isAsGood(afterNewSetup, green)) return green;
    throw new ProofRefused(
      `With the fix, the test passed only the first time, and then ${afterNewSetup.what}. It is flaky, or depends on what an earlier run left behind.`,
    );
  }

  async #runWithoutFix(input: ProofInput, proof: Proof, { data }: TestData): Promise<TestSeries> {
    const { test } = input;
    // Run a flaky test twice as often, so that a rare bug is not missed by chance.
    const runs = test.repeats > 1 ? 2 * test.repeats : 1;
    const runRed = (): Promise<TestSeries> =>
      this.#runAt(input.red.commit, 'without the fix', input, runs, { allowUnread: 'tests' });
    let red = await runRed();
    // A proof is never refused over a run that had no setup of its own.
    if (red.colour !== 'red' && this.runner.startedFromCopy) {
      await this.runner.discardCopies();
      red = await runRed();
    }
    proof.red = await toProofRun(red, DIGEST_BYTES.red, test.symptom);
    if (red.colour === 'red') return red;
    const conclusion = red.refusal === 'no-symptom' ? '' : ' That is not the bug.';
    if (red.colour === 'neither')
      throw new ProofRefused(`Without the fix, the test ${red.what}.${conclusion}`, red.refusal);
    const withData = data.length > 0 ? `, once it has its data (${formatPaths(data)})` : '';
    throw new ProofRefused(`The test passes without the fix${withData}.`, 'passes-without-fix');
  }

  /** Refuses the proof unless the suite's remaining failures are old ones, by the same rule as for a check. */
  async #requireOnlyOldFailures(input: ProofInput, green: TestSeries): Promise<void> {
    const { root } = this.runner.tree;
    const onBase = await this.#runAt(input.base, 'on the base', input, 1);
    const { status } = checkVerdict(
      await readCheckRun(green.testRun, root),
      await readCheckRun(onBase.testRun, root),
      new Map(),
    );
    if (status !== 'failing-before') throw new ProofRefused(`With the fix, the test ${green.what}.`);
  }

  /**
   * Refuses the proof if the test passes without the fix once it has the final tests and check definitions. Any later
   * edit to those could be what made it pass.
   */
  async #requireFinalTestsFail(
    input: ProofInput,
    { changedLater, inputs }: { changedLater: string[]; inputs: string[] },
    tests: string[],
  ): Promise<void> {
    const { repository, tempCommits } = this.services;
    const { test, red, head, isTest = isTestFile } = input;
    const definitions = await findChangedDefinitions(repository, { base: red.commit, head, files: changedLater }, [
      test,
    ]);
    const edits = changedLater.filter((path) => isTest(path) || definitions.includes(path) || inputs.includes(path));
    if (edits.length === 0) return;
    const state = await tempCommits.createFromCommit(red.commit, head, edits);
    const runs = test.repeats > 1 ? 2 * test.repeats : 1;
    if (await this.#passesAt(state, 'without the fix, but with the final tests', input, { tests, runs })) {
      throw new ProofRefused(`With the final ${formatPaths(edits)}, the test passes without the fix.`);
    }
  }

  /**
   * Refuses a test that only searches the fix's source text. Returns the files that it may read as text, if that stays
   * unclear.
   */
  async #requireRunsCode(input: ProofInput, tests: string[]): Promise<string[] | undefined> {
    const { repository } = this.services;
    const { test, red, head, isTest = isTestFile } = input;
    const versions = { base: red.base, red: red.commit, head };
    const sources = await listFixedSources(repository, versions, isTest);
    const read = await findSourcesReadAsText(repository, versions, { run: test.run, sources });
    if (read.length === 0) return undefined;
    // A flaky test could pass by chance, so probing it would show nothing.
    const probes = test.repeats > 1 ? [] : await createProbeCommits(this.services, versions, sources);
    for (const { commit, title } of probes) {
      if (!(await this.#passesAt(commit, title, input, { tests, runs: 1 }))) continue;
      throw new ProofRefused(
        `The test only searches the source text of ${formatPaths(read)}: it passes even ${title}.`,
      );
    }
    return read;
  }

  /** Whether the tests pass on a commit. A failed setup counts as not passing. */
  async #passesAt(
    commit: string,
    title: string,
    input: ProofInput,
    { tests, runs }: { tests: string[]; runs: number },
  ): Promise<boolean> {
    try {
      return passes(await this.#runAt(commit, title, input, runs), tests);
    } catch (error) {
      if (error instanceof ProofRefused) return false;
      throw error;
    }
  }

  async #listChanged(from: string, to: string): Promise<string[]> {
    return (await this.services.repository.listChangedFiles(from, to)).map(({ path }) => path);
  }

  /** The change's files that are different or missing in the red commit. */
  async #listChangedSinceRed({ red, base, head }: ProofInput): Promise<string[]> {
    const since = new Set(await this.#listChanged(red.commit, head));
    return (await this.#listChanged(base, head)).filter((path) => since.has(path));
  }

  async #runAt(
    commit: string,
    title: string,
    input: ProofInput,
    runs: number,
    options?: PrepareOptions,
  ): Promise<TestSeries> {
    await this.#prepare(commit, title, input, options);
    return this.runner.withoutLeftovers(() => this.#run(title, input.test, runs));
  }

  /** Gives each run an untouched setup, so that none finds what another left behind. */
  async #prepare(commit: string, title: string, { test, setup }: ProofInput, options?: PrepareOptions): Promise<void> {
    const failure = await this.runner.prepareWith(commit, setup, test.setup, options);
    if (!failure) return;
    await this.#log(`setup ${title}: ${failure.command} (${describeExit(failure)})`, failure.logFile);
    throw new ProofRefused(`The setup command \`${failure.command}\` failed ${title} (${describeExit(failure)}).`);
  }

  async #run(title: string, test: TestSpec, runs: number): Promise<TestSeries> {
    const series = await runWhileGreen(this.runner, test, runs);
    this.services.note(`the test ${title}: ${series.what}`);
    await this.#log(`${title}: ${test.run} (${describeExit(series.testRun)})`, series.testRun.logFile);
    return series;
  }

  #log(title: string, logFile: string): Promise<void> {
    return addToLog(this.services.fullLog, title, logFile);
  }
}
