import { createReadStream } from 'node:fs';
import type { Trial, Verdict } from '../../core/backtest/record.js';
import type { Config } from '../../core/config.js';
import { isTestFile } from '../../core/test-files.js';
import { symptomIn } from '../../text/log/symptom.js';
import { Bench, blockedNote, ending, logDigestOf } from '../bench.js';
import { changedDefinitions } from '../proof/test-changes.js';
import { type Sighting, watch } from '../proof/watch.js';
import type { Workspace } from '../workspace.js';

/** A case that fails or passes by chance would grade by chance. */
const RUNS = 2;
const DETAIL_BYTES = 1500;

export interface Terms {
  config: Config;
  timeout: string | undefined;
  signal: AbortSignal;
}

/** Runs a real fix's tests: on the fix, on its parent, and on the pipeline's change. It needs a scratch clone. */
export class Grader {
  private constructor(
    private readonly workspace: Workspace,
    private readonly bench: Bench,
    private readonly trial: Trial,
    private readonly timeout: string | undefined,
  ) {}

  static on<T>(workspace: Workspace, trial: Trial, terms: Terms, work: (grader: Grader) => Promise<T>): Promise<T> {
    return workspace.withTree(trial.fix, (tree) =>
      workspace.withShell(tree, terms.config, (shell) => {
        const bench = new Bench(tree, shell, { base: trial.fix, logs: workspace.logs, signal: terms.signal });
        return work(new Grader(workspace, bench, trial, terms.timeout));
      }),
    );
  }

  async verify(): Promise<Verdict> {
    const { fix, base, tests } = this.trial;
    const red = await this.#steadily('red', await this.workspace.states.ofCommit(base, fix, tests));
    if (red.colour === 'green') return this.#passOver(`Without the fix, ${red.what}.`, red, false);
    const green = await this.#steadily('green', fix);
    if (green.colour !== 'green') return this.#passOver(`With the fix, ${green.what}.`, green, true);
    if (red.colour !== 'red') return this.#passOver(`Without the fix, ${red.what}.`, red, false);

    const sources = await Promise.all(tests.map((path) => this.workspace.repository.readFile(fix, path)));
    const logs = { red: createReadStream(red.ran.logFile), green: createReadStream(green.ran.logFile) };
    const symptom = (await symptomIn(logs, sources.join('\n'))).replaceAll(`${this.bench.tree.root}/`, '');
    return { kept: true, trial: this.trial, symptom };
  }

  /** Undefined when the real fix fails here now as well, so that the tests can say nothing of the change. */
  async grade(patch: string): Promise<{ passed: boolean; what: string } | undefined> {
    const { repository, states } = this.workspace;
    const { fix, base, tests, run } = this.trial;
    const head = await states.ofPatch(base, patch);
    const files = (await repository.changedFiles(base, head)).map(({ path }) => path);
    // Whatever the change did to tests, or to how they are run, gives way to what the real fix had.
    const definitions = await changedDefinitions(repository, { base, head, files }, [{ run }]);
    const exam = new Set([...tests, ...files.filter((path) => isTestFile(path)), ...definitions]);
    const seen = await this.#steadily('green', await states.ofCommit(head, fix, [...exam]), { runs: 1, trusted: base });
    if (seen.colour === 'green') return { passed: true, what: seen.what };
    const control = await this.#steadily('green', fix, { runs: 1 });
    return control.colour === 'green' ? { passed: false, what: seen.what } : undefined;
  }

  /** The last of several runs at a commit, or the first that has another colour than the expected one. */
  async #steadily(
    expected: 'red' | 'green',
    commit: string,
    { runs = RUNS, trusted = commit } = {},
  ): Promise<Sighting> {
    const { setup, run } = this.trial;
    // The project's own history may have the set-up's secrets. A model's change is held against its base.
    this.bench.base = trusted;
    const { failure } = await this.bench.prepare(commit, setup);
    if (failure) return { colour: 'neither', what: `the set-up failed (${ending(failure)})`, ran: failure };
    for (let count = 1; ; count++) {
      const seen = await watch(this.bench, { run, symptom: null, report: '', timeout: this.timeout });
      const what = `the test run ${seen.what}${count > 1 && seen.colour !== expected ? ', but only the second time' : ''}`;
      if (seen.colour !== expected || count === runs) return { ...seen, what };
      await this.bench.restoreTracked();
    }
  }

  async #passOver(why: string, { ran }: Sighting, unrunnable: boolean): Promise<Verdict> {
    const detail = `$ ${ran.command}\n${await logDigestOf(ran, DETAIL_BYTES)}`;
    return { kept: false, why: `${why}${blockedNote(this.bench)}`, detail, unrunnable };
  }
}
