import type { RunVerdict } from '../../core/checks/proof-verdict.js';
import { isFixture, isTestFile } from '../../core/checks/test-files.js';
import type { TestCase, TestResults } from '../../core/checks/test-results.js';
import type { Config } from '../../core/config/config.js';
import { fileChunks } from '../../text/file-chunks.js';
import { readSymptom } from '../../text/log/symptom.js';
import {
  type CommandRun,
  type CommandRunner,
  describeExit,
  describeRestrictions,
  readLogDigest,
} from '../../workspace/commands/command-runner.js';
import { runTestOnce } from '../../workspace/proof/run-test.js';
import { findChangedDefinitions } from '../../workspace/proof/test-changes.js';
import type { Workspace } from '../../workspace/workspace.js';
import type { BacktestVerdict, Trial } from './record.js';

/** Each test run is repeated, since a flaky case would give random grades. */
const RUNS = 2;
const DETAIL_BYTES = 1500;
const MAX_FILES_NAMED = 5;

/** One test run and its verdict. It has no `results` if the setup failed. */
type TestRun = RunVerdict & { testRun: CommandRun & { results?: TestResults } };

export interface GraderOptions {
  config: Config;
  timeout: string | undefined;
  signal: AbortSignal;
}

const testsOf = ({ testRun }: TestRun): TestCase[] => testRun.results?.tests ?? [];

/** Whether every test that ran in the earlier run, failed or not, was seen to pass in the later one. */
function passesAllOf(later: TestRun, earlier: TestRun): boolean {
  const passed = new Set(testsOf(later).flatMap(({ name, outcome }) => (outcome === 'passed' ? name : [])));
  return testsOf(earlier).every(({ name, outcome }) => outcome === 'skipped' || passed.has(name));
}

/** Runs a real fix's tests: on the fix, on its parent, and on the pipeline's change. It needs a scratch clone. */
export class Grader {
  private constructor(
    private readonly workspace: Workspace,
    private readonly runner: CommandRunner,
    private readonly trial: Trial,
    private readonly timeout: string | undefined,
  ) {}

  static on<T>(
    workspace: Workspace,
    trial: Trial,
    options: GraderOptions,
    work: (grader: Grader) => Promise<T>,
  ): Promise<T> {
    const { config, signal, timeout } = options;
    return workspace.withSandbox({ head: trial.fix, base: trial.fix, config, signal }, (runner) =>
      work(new Grader(workspace, runner, trial, timeout)),
    );
  }

  /** Checks that the tests fail on the parent and pass on the fix, and extracts the failure's symptom. */
  async verify(): Promise<BacktestVerdict> {
    const { fix, base, tests } = this.trial;
    const red = await this.#runTests(
      'red',
      await this.workspace.tempCommits.createFromCommit(base, fix, await this.#gradingFiles()),
    );
    if (red.colour === 'green') return this.#skip(`Without the fix, ${red.what}.`, red, false);
    const green = await this.#runTests('green', fix);
    if (green.colour !== 'green') return this.#skip(`With the fix, ${green.what}.`, green, true);
    if (red.colour !== 'red') return this.#skip(`Without the fix, ${red.what}.`, red, false);

    const sources = await Promise.all(tests.map((path) => this.workspace.repository.readFile(fix, path)));
    const logs = { red: fileChunks(red.testRun.logFile), green: fileChunks(green.testRun.logFile) };
    const symptom = (await readSymptom(logs, sources.join('\n'))).replaceAll(`${this.runner.tree.root}/`, '');
    return { kept: true, trial: this.trial, symptom };
  }

  /**
   * Runs the real fix's tests on a patch. Undefined if the real fix now fails too, since the result then means nothing.
   */
  async grade(patch: string): Promise<{ passed: boolean; what: string } | undefined> {
    const { tempCommits } = this.workspace;
    const { fix, base } = this.trial;
    const head = await tempCommits.createFromPatch(base, patch);
    const [gradingFiles, changed] = [await this.#gradingFiles(), await this.#changedFiles(head)];
    const ownTestFiles = await this.#testRelatedFiles(changed, head);
    // Undo the change's own test edits, and add the real fix's test files. Any other file of the real fix might contain
    // the fix.
    const state = await tempCommits.createFromCommit(
      await tempCommits.createFromCommit(head, base, ownTestFiles),
      fix,
      gradingFiles,
    );
    const result = await this.#runTests('green', state, { runs: 1, trusted: base });
    if (result.colour === 'green') return { passed: true, what: result.what };
    if ((await this.#runTests('green', fix, { runs: 1 })).colour !== 'green') return undefined;

    const undone = changed.filter(
      (path) => !isTestFile(path) && (ownTestFiles.includes(path) || gradingFiles.includes(path)),
    );
    // The fix may be in a file that also defines how tests run, so try again with that file. Every test must then be
    // seen to pass, since the change could have turned one off.
    const definitions = undone.filter((path) => ownTestFiles.includes(path));
    if (definitions.length > 0 && testsOf(result).some(({ outcome }) => outcome === 'failed')) {
      const restored = await tempCommits.createFromCommit(state, head, definitions);
      const again = await this.#runTests('green', restored, { runs: 1, trusted: base });
      if (again.colour === 'green' && passesAllOf(again, result)) return { passed: true, what: again.what };
    }
    const note = undone.length > 0 ? `, with the change to ${undone.slice(0, MAX_FILES_NAMED).join(', ')} undone` : '';
    return { passed: false, what: `${result.what}${note}` };
  }

  async #changedFiles(head: string): Promise<string[]> {
    return (await this.workspace.repository.listChangedFiles(this.trial.base, head)).map(({ path }) => path);
  }

  /** Filters a change's files to the tests, and the files in which it alters how tests are run. */
  async #testRelatedFiles(files: string[], head: string): Promise<string[]> {
    const { base, run } = this.trial;
    const definitions = await findChangedDefinitions(this.workspace.repository, { base, head, files }, [{ run }]);
    return files.filter((path) => isTestFile(path) || definitions.includes(path));
  }

  /** The real fix's tests, test settings and fixtures. They are copied onto its parent and onto each graded change. */
  async #gradingFiles(): Promise<string[]> {
    const files = await this.#changedFiles(this.trial.fix);
    const testRelated = await this.#testRelatedFiles(files, this.trial.fix);
    return files.filter((path) => testRelated.includes(path) || isFixture(path));
  }

  /** Runs the tests at a commit several times. Returns the first unexpected result, or else the last one. */
  async #runTests(expected: 'red' | 'green', commit: string, { runs = RUNS, trusted = commit } = {}): Promise<TestRun> {
    const { setup, run } = this.trial;
    // The project's own commits may get the setup secrets. A model's change is compared with its base to decide that.
    this.runner.base = trusted;
    const { failure } = await this.runner.prepare(commit, setup);
    if (failure) return { colour: 'neither', what: `the setup failed (${describeExit(failure)})`, testRun: failure };
    for (let count = 1; ; count++) {
      const watched = await runTestOnce(this.runner, { run, symptom: null, report: '', timeout: this.timeout });
      // The project's history says that this was a bug, so a failure needs no symptom.
      const result: TestRun =
        watched.refusal === 'no-symptom'
          ? { ...watched, colour: 'red', what: `failed (${describeExit(watched.testRun)})` }
          : watched;
      const what = `the test run ${result.what}${count > 1 && result.colour !== expected ? ', but only the second time' : ''}`;
      if (result.colour !== expected || count === runs) return { ...result, what };
      await this.runner.restoreTracked();
    }
  }

  async #skip(why: string, { testRun }: TestRun, unrunnable: boolean): Promise<BacktestVerdict> {
    const detail = `$ ${testRun.command}\n${await readLogDigest(testRun, DETAIL_BYTES)}`;
    return { kept: false, why: `${why}${describeRestrictions(this.runner)}`, detail, unrunnable };
  }
}
