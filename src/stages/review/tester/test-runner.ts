import { mkdir, rm, writeFile } from 'node:fs/promises';
import { dirname, join, relative } from 'node:path';
import { confinePath } from '../../../agent/tools/confine.js';
import { ToolError } from '../../../agent/tools/tool.js';
import type { BlindRun, BlindTest, RunOutcome } from '../../../core/review/blind-tests.js';
import { Stop } from '../../../core/stop.js';
import { type CommandRunner, describeExit, readLogDigest } from '../../../workspace/commands/command-runner.js';
import { runTestOnce, type TestObservation } from '../../../workspace/proof/run-test.js';
import { listUntracked } from '../../../workspace/proof/stray-files.js';
import { removeFolder } from '../../../workspace/sandbox/folders.js';
import { contains } from '../../../workspace/sandbox/paths.js';

const TIMEOUT = '5m';
const OUTPUT_BYTES = 2000;

type TestFile = Pick<BlindTest, 'path' | 'content'>;

function outcomeOf({ colour, refusal, testRun }: TestObservation): RunOutcome {
  const { exitCode, timedOut, results } = testRun;
  if (refusal === 'not-loaded' || refusal === 'not-runnable') return 'cannot-load';
  if (timedOut || results.counts?.failed) return 'fails';
  if (colour === 'green') return results.counts ? 'passes' : 'exits-zero';
  // Some runners fail when they find no test.
  return exitCode === 0 || (colour === 'neither' && results.counts?.passed === 0) ? 'ran-no-test' : 'fails';
}

/** Runs the tester's tests on one commit, each with only its own file added. No test stays in the tree. */
export class BlindTestRunner {
  private constructor(
    private readonly runner: CommandRunner,
    /** The untracked files that the setup made. */
    private readonly installed: string[],
  ) {}

  /** Runs the setup and then `afterSetup`. `name` is what to call the commit if the setup fails. */
  static async prepare(
    runner: CommandRunner,
    { commit, name, setup }: { commit: string; name: string; setup: string[] },
    afterSetup?: () => Promise<void>,
  ): Promise<BlindTestRunner> {
    const { failure } = await runner.prepare(commit, setup);
    if (failure) {
      const cause = `The setup command \`${failure.command}\` failed on the ${name} (${describeExit(failure)}).`;
      throw new Stop('setup-failed', cause, '');
    }
    const prepared = new BlindTestRunner(runner, await listUntracked(runner.tree));
    if (afterSetup) await afterSetup().then(() => prepared.clean());
    return prepared;
  }

  async run(test: TestFile & Pick<BlindTest, 'run'>): Promise<BlindRun> {
    try {
      await this.write(test);
    } catch (error) {
      if (!(error instanceof ToolError || (error instanceof Error && 'syscall' in error))) throw error;
      return { outcome: 'ran-no-test', counts: null, output: `The test could not be written. ${error.message}` };
    }
    return this.runCommand(test.run, [test]);
  }

  /** Runs a command on the tree as it is, and then removes these files and whatever the command left. */
  async runCommand(run: string, files: TestFile[] = []): Promise<BlindRun> {
    const observed = await runTestOnce(this.runner, { run, symptom: null, report: '', timeout: TIMEOUT });
    await this.clean(files);
    const { testRun } = observed;
    const { counts } = testRun.results;
    const log = (await readLogDigest(testRun, OUTPUT_BYTES)).replaceAll(`${this.runner.tree.root}/`, '');
    return {
      outcome: outcomeOf(observed),
      counts: counts && { passed: counts.passed, skipped: counts.skipped },
      output: `${log}\n[${describeExit(testRun)}]`.trimStart(),
    };
  }

  async write({ path, content }: TestFile): Promise<void> {
    const file = await this.resolve(path);
    await mkdir(dirname(file), { recursive: true });
    await rm(file, { force: true });
    await writeFile(file, content, { flag: 'wx' });
  }

  /** Undoes all edits since the setup. `files` are named because git may ignore them. */
  async clean(files: Pick<TestFile, 'path'>[] = []): Promise<void> {
    const { tree } = this.runner;
    for (const { path } of files) {
      const file = await this.resolve(path).catch(() => undefined);
      if (file) await removeFolder(file);
    }
    await this.runner.restoreTracked();
    for (const path of await listUntracked(tree)) {
      if (!this.installed.includes(path)) await removeFolder(join(tree.root, path));
    }
  }

  /** A test's real location. We write it from outside the sandbox, and the change may have put a symlink in its path. */
  async resolve(path: string): Promise<string> {
    const { tree, shell } = this.runner;
    const file = await confinePath(path, [tree.root]);
    const isReadOnly = shell.readOnly.some((place) => contains(tree.root, place) && contains(place, file));
    if (isReadOnly || relative(tree.root, file) === '') throw new ToolError(`${path} cannot be written.`);
    return file;
  }
}
