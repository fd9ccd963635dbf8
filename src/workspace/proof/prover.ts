import { failedTests } from '../../core/checks/check-comparison.js';
import { checkVerdict } from '../../core/checks/check-verdict.js';
import type { Proof, ProofRefusal, RegressionTest } from '../../core/checks/proof.js';
import { fixedTests } from '../../core/checks/proof-verdict.js';
import { isTestFile } from '../../core/checks/test-files.js';
import { checkRunOf } from '../check-run.js';
import { type CommandRunner, ending } from '../command-runner.js';
import { addToLog } from '../full-log.js';
import type { Repository } from '../repository.js';
import { fixedSources, sourcesRead, statesWithoutRunnableFix } from './source-search.js';
import type { States } from './states.js';
import { changedDefinitions } from './test-changes.js';
import { type TestData, testDataAmong } from './test-data.js';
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
  /** Which files are tests, and which are surely part of the fix, where the conventions do not say. */
  isTest?: ((path: string) => boolean) | undefined;
  isFix?: ((path: string) => boolean) | undefined;
}

const DIGEST_BYTES = { red: 2000, green: 600 };
const MAX_NAMED_FILES = 5;

/** Ends a proof early. */
class Refused extends Error {
  constructor(
    why: string,
    readonly refusal?: ProofRefusal | undefined,
  ) {
    super(why);
  }
}

const named = (paths: string[]): string => paths.slice(0, MAX_NAMED_FILES).join(', ');

/** Whether a run is green, or at least those tests pass in it on which a proof rests. */
function passes({ colour, ran }: Series, tests: string[]): boolean {
  const passed = new Set(ran.results.tests.filter(({ outcome }) => outcome === 'passed').map(({ name }) => name));
  return colour === 'green' || (tests.length > 0 && tests.every((name) => passed.has(name)));
}

/** Whether a run with the fix is green, or is a whole suite whose failures may be old ones. */
function mayProve({ colour, ran }: Series, { symptom, repeats }: Case['test']): boolean {
  if (colour === 'green') return true;
  const { counts, finished } = ran.results;
  const showsBug = colour === 'red' && symptom !== null;
  return (
    repeats === 1 &&
    !showsBug &&
    ran.exitCode !== 0 &&
    finished.is === 'yes' &&
    Boolean(counts?.passed && counts.failed)
  );
}

function isAsGood(again: Series, first: Series): boolean {
  if (first.colour === 'green') return again.colour === 'green';
  return again.ran.results.counts?.failed === first.ran.results.counts?.failed;
}

/** Sees a test fail without a fix and pass with it. The implementer's submit, `validate` and `prove` use the very same. */
export class Prover {
  constructor(
    private readonly runner: CommandRunner,
    private readonly means: { repository: Repository; states: States; note(line: string): void; fullLog: string },
  ) {}

  /** This leaves the tree in whichever state was run last. */
  async prove(subject: Case): Promise<Proof> {
    const { run, symptom } = subject.test;
    const proof: Proof = { verdict: 'proven', why: '', run, symptom, files: [], tests: [], red: null, green: null };
    try {
      await this.#gatherEvidence(subject, proof);
      return proof;
    } catch (error) {
      if (!(error instanceof Refused)) throw error;
      return { ...proof, verdict: 'refused', why: error.message, refusal: error.refusal, tests: [] };
    }
  }

  /** Fills the proof in as the runs end. */
  async #gatherEvidence(given: Case, proof: Proof): Promise<void> {
    const { repository, states } = this.means;
    const { head, base, isTest = isTestFile, isFix } = given;
    const later = await this.#changedSince(given);
    const others = later.filter((path) => !isFix?.(path));
    const own = await testDataAmong(repository, others, { base, head, run: given.test.run, isTest });
    const commit = own.data.length > 0 ? await states.ofCommit(given.red.commit, head, own.data) : given.red.commit;
    proof.files = await this.#changed(given.red.base, commit);

    const weakened = await weakenedIn(repository, { red: given.red, head });
    if (weakened) throw new Refused(`The test was weakened after it was seen to fail: ${weakened}.`);
    const green = await this.#withFix(given, proof);

    // The implementer saw its symptom without that data, so it may have been no more than the missing file.
    const lacksSymptom = own.data.length > 0 && !given.test.isSymptomFromPerson && green.ran.results.counts !== null;
    const oldFailures = failedTests(green.ran.results).map(({ name }) => name);
    const test = { ...given.test, oldFailures, ...(lacksSymptom && { symptom: null }) };
    const subject = { ...given, test, red: { ...given.red, commit } };
    const red = await this.#withoutFix(subject, proof, own);
    const fixed = fixedTests(red.ran.results, green.ran.results);
    if ('why' in fixed)
      throw new Refused(green.colour === 'green' ? fixed.why : `With the fix, the test ${green.what}.`);
    Object.assign(proof, { tests: fixed.tests, symptom: test.symptom });

    if (green.colour !== 'green') await this.#requireOnlyOldFailures(subject, green);
    await this.#requireFinalTestsFail(subject, { later, inputs: red.isLoadFailure ? [] : own.code }, fixed.tests);
    if (!red.isLoadFailure) proof.readsSource = await this.#requireRunsCode(subject, fixed.tests);
  }

  /**
   * The run with the fix. It may hold failed tests, if they later prove to be old. It is run twice, since some state is
   * beyond our reach, such as a database or a cache: what would make the next run fail then shows with the fix too.
   */
  async #withFix(subject: Case, proof: Proof): Promise<Series> {
    const { head, test } = subject;
    const title = 'with the fix';
    await this.#prepare(head, title, subject);
    const [green, again] = await this.runner.withoutLeftovers(async () => {
      const first = await this.#run(title, test, test.repeats);
      return [first, test.repeats === 1 && mayProve(first, test) ? await this.#run(`${title}, again`, test, 1) : first];
    });
    proof.green = await recordOf(green, DIGEST_BYTES[green.colour === 'green' ? 'green' : 'red']);
    if (!mayProve(green, test))
      throw new Refused(`With the fix, the test ${green.what}.`, green.refusal && 'not-runnable');
    if (isAsGood(again, green)) return green;
    const afresh = await this.#runAt(head, `${title}, set up afresh`, subject, 1);
    if (isAsGood(afresh, green)) return green;
    throw new Refused(
      `With the fix, the test passed only the first time, and then ${afresh.what}. It is flaky, or depends on what an earlier run left behind.`,
    );
  }

  async #withoutFix(subject: Case, proof: Proof, { data }: TestData): Promise<Series> {
    const { test } = subject;
    // Twice the runs, so that a rare bug is not missed by bad luck.
    const red = await this.#runAt(
      subject.red.commit,
      'without the fix',
      subject,
      test.repeats > 1 ? 2 * test.repeats : 1,
    );
    proof.red = await recordOf(red, DIGEST_BYTES.red);
    if (red.colour === 'red') return red;
    const conclusion = red.refusal === 'no-symptom' ? '' : ' That is not the bug.';
    if (red.colour === 'neither') throw new Refused(`Without the fix, the test ${red.what}.${conclusion}`, red.refusal);
    const withData = data.length > 0 ? `, once it has its data (${named(data)})` : '';
    throw new Refused(`The test passes without the fix${withData}.`, 'passes-without-fix');
  }

  /** A suite's old failures do not stand in the way, by the rule that excuses them in a check. */
  async #requireOnlyOldFailures(subject: Case, green: Series): Promise<void> {
    const { root } = this.runner.tree;
    const onBase = await this.#runAt(subject.base, 'on the base', subject, 1);
    const { status } = checkVerdict(await checkRunOf(green.ran, root), await checkRunOf(onBase.ran, root), new Map());
    if (status !== 'failing-before') throw new Refused(`With the fix, the test ${green.what}.`);
  }

  /** The change's tests and check definitions that the red state lacks. Any of them might be what turned the test green. */
  async #requireFinalTestsFail(
    subject: Case,
    { later, inputs }: { later: string[]; inputs: string[] },
    tests: string[],
  ): Promise<void> {
    const { repository, states } = this.means;
    const { test, red, head, isTest = isTestFile } = subject;
    const definitions = await changedDefinitions(repository, { base: red.commit, head, files: later }, [test]);
    const edits = later.filter((path) => isTest(path) || definitions.includes(path) || inputs.includes(path));
    if (edits.length === 0) return;
    const state = await states.ofCommit(red.commit, head, edits);
    const runs = test.repeats > 1 ? 2 * test.repeats : 1;
    if (await this.#passesAt(state, 'without the fix, but with the final tests', subject, { tests, runs })) {
      throw new Refused(`With the final ${named(edits)}, the test passes without the fix.`);
    }
  }

  /** Returns the source files about which the doubt remains. */
  async #requireRunsCode(subject: Case, tests: string[]): Promise<string[] | undefined> {
    const { repository } = this.means;
    const { test, red, head, isTest = isTestFile } = subject;
    const versions = { base: red.base, red: red.commit, head };
    const sources = await fixedSources(repository, versions, isTest);
    const read = await sourcesRead(repository, versions, { run: test.run, sources });
    if (read.length === 0) return undefined;
    // A flaky test may pass by luck, which would tell nothing.
    const probes = test.repeats > 1 ? [] : await statesWithoutRunnableFix(this.means, versions, sources);
    for (const { commit, title } of probes) {
      if (!(await this.#passesAt(commit, title, subject, { tests, runs: 1 }))) continue;
      throw new Refused(`The test only searches the source text of ${named(read)}: it passes even ${title}.`);
    }
    return read;
  }

  /** A state that cannot even be set up does not pass. */
  async #passesAt(
    commit: string,
    title: string,
    subject: Case,
    { tests, runs }: { tests: string[]; runs: number },
  ): Promise<boolean> {
    try {
      return passes(await this.#runAt(commit, title, subject, runs), tests);
    } catch (error) {
      if (error instanceof Refused) return false;
      throw error;
    }
  }

  async #changed(from: string, to: string): Promise<string[]> {
    return (await this.means.repository.changedFiles(from, to)).map(({ path }) => path);
  }

  /** The change's files that the red state has in another form, or not at all. */
  async #changedSince({ red, base, head }: Case): Promise<string[]> {
    const since = new Set(await this.#changed(red.commit, head));
    return (await this.#changed(base, head)).filter((path) => since.has(path));
  }

  async #runAt(commit: string, title: string, subject: Case, runs: number): Promise<Series> {
    await this.#prepare(commit, title, subject);
    return this.runner.withoutLeftovers(() => this.#run(title, subject.test, runs));
  }

  /** Each state is set up afresh, so that no run finds what another one left. */
  async #prepare(commit: string, title: string, { test, setup }: Case): Promise<void> {
    const failure = await this.runner.prepareWith(commit, setup, test.setup);
    if (!failure) return;
    await this.#record(`set-up ${title}: ${failure.command} (${ending(failure)})`, failure.logFile);
    throw new Refused(`The set-up command \`${failure.command}\` failed ${title} (${ending(failure)}).`);
  }

  async #run(title: string, test: Watched, runs: number): Promise<Series> {
    const series = await whileGreen(this.runner, test, runs);
    this.means.note(`the test ${title}: ${series.what}`);
    await this.#record(`${title}: ${test.run} (${ending(series.ran)})`, series.ran.logFile);
    return series;
  }

  #record(title: string, logFile: string): Promise<void> {
    return addToLog(this.means.fullLog, title, logFile);
  }
}
