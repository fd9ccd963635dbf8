import { createReadStream } from 'node:fs';
import type { Reading } from '../../core/checks/proof-verdict.js';
import { isFixture, isTestFile } from '../../core/checks/test-files.js';
import type { TestCase, TestResults } from '../../core/checks/test-results.js';
import type { Config } from '../../core/config/config.js';
import { symptomIn } from '../../text/log/symptom.js';
import { blockedNote, type CommandRunner, ending, logDigestOf, type Ran } from '../../workspace/command-runner.js';
import { changedDefinitions } from '../../workspace/proof/test-changes.js';
import { watch } from '../../workspace/proof/watch.js';
import type { Workspace } from '../../workspace/workspace.js';
import type { BacktestVerdict, Trial } from './record.js';

/** A case that fails or passes by chance would grade by chance. */
const RUNS = 2;
const DETAIL_BYTES = 1500;
const MOST_FILES_NAMED = 5;

/** A set-up that failed has no results. */
type Sighting = Reading & { ran: Ran & { results?: TestResults } };

export interface Terms {
  config: Config;
  timeout: string | undefined;
  signal: AbortSignal;
}

const testsOf = ({ ran }: Sighting): TestCase[] => ran.results?.tests ?? [];

/** Whether every test that ran in the earlier run, failed or not, was seen to pass in the later one. */
function passesAllOf(later: Sighting, earlier: Sighting): boolean {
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

  static on<T>(workspace: Workspace, trial: Trial, terms: Terms, work: (grader: Grader) => Promise<T>): Promise<T> {
    const { config, signal, timeout } = terms;
    return workspace.withSandbox({ head: trial.fix, base: trial.fix, config, signal }, (runner) =>
      work(new Grader(workspace, runner, trial, timeout)),
    );
  }

  async verify(): Promise<BacktestVerdict> {
    const { fix, base, tests } = this.trial;
    const red = await this.#steadily('red', await this.workspace.states.ofCommit(base, fix, await this.#exam()));
    if (red.colour === 'green') return this.#passOver(`Without the fix, ${red.what}.`, red, false);
    const green = await this.#steadily('green', fix);
    if (green.colour !== 'green') return this.#passOver(`With the fix, ${green.what}.`, green, true);
    if (red.colour !== 'red') return this.#passOver(`Without the fix, ${red.what}.`, red, false);

    const sources = await Promise.all(tests.map((path) => this.workspace.repository.readFile(fix, path)));
    const logs = { red: createReadStream(red.ran.logFile), green: createReadStream(green.ran.logFile) };
    const symptom = (await symptomIn(logs, sources.join('\n'))).replaceAll(`${this.runner.tree.root}/`, '');
    return { kept: true, trial: this.trial, symptom };
  }

  /** Undefined when the real fix fails here now as well, so that the tests can say nothing of the change. */
  async grade(patch: string): Promise<{ passed: boolean; what: string } | undefined> {
    const { states } = this.workspace;
    const { fix, base } = this.trial;
    const head = await states.ofPatch(base, patch);
    const [exam, changed] = [await this.#exam(), await this.#filesOf(head)];
    const own = await this.#testingAmong(changed, head);
    // The real fix lends only what was seen to fail without it. Any other file of it might hold the very fix.
    const state = await states.ofCommit(await states.ofCommit(head, base, own), fix, exam);
    const seen = await this.#steadily('green', state, { runs: 1, trusted: base });
    if (seen.colour === 'green') return { passed: true, what: seen.what };
    if ((await this.#steadily('green', fix, { runs: 1 })).colour !== 'green') return undefined;

    const undone = changed.filter((path) => !isTestFile(path) && (own.includes(path) || exam.includes(path)));
    // The fix may lie in a file that also says how tests are run. It may as well have turned a test off there.
    const definitions = undone.filter((path) => own.includes(path));
    if (definitions.length > 0 && testsOf(seen).some(({ outcome }) => outcome === 'failed')) {
      const restored = await states.ofCommit(state, head, definitions);
      const again = await this.#steadily('green', restored, { runs: 1, trusted: base });
      if (again.colour === 'green' && passesAllOf(again, seen)) return { passed: true, what: again.what };
    }
    const note = undone.length > 0 ? `, with the change to ${undone.slice(0, MOST_FILES_NAMED).join(', ')} undone` : '';
    return { passed: false, what: `${seen.what}${note}` };
  }

  async #filesOf(head: string): Promise<string[]> {
    return (await this.workspace.repository.changedFiles(this.trial.base, head)).map(({ path }) => path);
  }

  /** Of a change's files, the tests and those in which it alters how tests are run. */
  async #testingAmong(files: string[], head: string): Promise<string[]> {
    const { base, run } = this.trial;
    const definitions = await changedDefinitions(this.workspace.repository, { base, head, files }, [{ run }]);
    return files.filter((path) => isTestFile(path) || definitions.includes(path));
  }

  /** The real fix's files that examine a change, and that its parent is given as well. */
  async #exam(): Promise<string[]> {
    const files = await this.#filesOf(this.trial.fix);
    const testing = await this.#testingAmong(files, this.trial.fix);
    return files.filter((path) => testing.includes(path) || isFixture(path));
  }

  /** The last of several runs at a commit, or the first that has another colour than the expected one. */
  async #steadily(
    expected: 'red' | 'green',
    commit: string,
    { runs = RUNS, trusted = commit } = {},
  ): Promise<Sighting> {
    const { setup, run } = this.trial;
    // The project's own history may have the set-up's secrets. A model's change is held against its base.
    this.runner.base = trusted;
    const { failure } = await this.runner.prepare(commit, setup);
    if (failure) return { colour: 'neither', what: `the set-up failed (${ending(failure)})`, ran: failure };
    for (let count = 1; ; count++) {
      const watched = await watch(this.runner, { run, symptom: null, report: '', timeout: this.timeout });
      // The project's history says that this was a bug, so a failure needs no symptom.
      const seen: Sighting =
        watched.refusal === 'no-symptom'
          ? { ...watched, colour: 'red', what: `failed (${ending(watched.ran)})` }
          : watched;
      const what = `the test run ${seen.what}${count > 1 && seen.colour !== expected ? ', but only the second time' : ''}`;
      if (seen.colour !== expected || count === runs) return { ...seen, what };
      await this.runner.restoreTracked();
    }
  }

  async #passOver(why: string, { ran }: Sighting, unrunnable: boolean): Promise<BacktestVerdict> {
    const detail = `$ ${ran.command}\n${await logDigestOf(ran, DETAIL_BYTES)}`;
    return { kept: false, why: `${why}${blockedNote(this.runner)}`, detail, unrunnable };
  }
}
