import { tmpdir } from 'node:os';
import type { ProofRefusal } from '../core/checks/proof.js';
import type { Config } from '../core/config/config.js';
import { parseConfig } from '../core/config/config-file.js';
import type { ConfigPaths } from '../core/config/locations.js';
import type { ProofOrder } from '../core/results/index.js';
import { Stop } from '../core/stop.js';
import { hunksText } from '../render/hunks.js';
import { blocks } from '../render/markdown.js';
import { proofRuns, testChangesText } from '../render/proof.js';
import { withLifetime } from '../stages/lifetime.js';
import { type BranchProof, proveBranch } from '../stages/validate/prove-branch.js';
import { inline } from '../text/escape.js';
import { redactDeep } from '../text/redact.js';
import { unlessCancelled } from '../workspace/commands/cancellation.js';
import type { Git } from '../workspace/git/git.js';
import { Workspace } from '../workspace/workspace.js';
import { readContext, requireClone } from './project/context.js';
import { findBranchRange, resolveCommit } from './project/refs.js';
import type { Terminal } from './terminal/index.js';
import { terminalWording } from './terminal/wording.js';

export interface ProveRequest {
  cwd: string;
  product: string;
  environment: NodeJS.ProcessEnv;
  base: string;
  test: string;
  red?: string;
  testFiles?: string[];
  symptom?: string;
  timeout?: string;
  sandbox?: Config['sandbox'];
  json?: boolean;
}

const HINTS: Partial<Record<ProofRefusal, string>> = {
  'no-test': 'Name the test files with `--test-files`, or a commit that has the test but not the fix with `--red`.',
  'passes-without-fix':
    "If the tests run built files, put the build in `--test`. If a build file lists them, name it and them with `--test-files`. If they share a file with the fix, give `--red` a commit that has only the test. If a file of the fix was mistaken for a test, add `--test-files '!PATH'`.",
  'not-runnable': "`--test` runs at the repository's root, with what is installed there.",
  'not-loaded': 'If that error is the bug, name it with `--symptom`.',
};

async function readProofOrder(git: Git, request: ProveRequest): Promise<ProofOrder> {
  const tip = await resolveCommit(git, '--base', request.base);
  const remedyIfEmpty = 'Commit the fix and its test first.';
  const { base, head } = await findBranchRange(git, { tip, ref: request.base, remedyIfEmpty });
  const commit = request.red === undefined ? undefined : await resolveCommit(git, '--red', request.red);
  // The base may have been merged into the branch since that commit.
  const forkPoint = commit && (await git.tryRun(['merge-base', base, commit]));
  const { test: run, testFiles = [], symptom = null, timeout } = request;
  return {
    base,
    head,
    run,
    testFiles,
    symptom,
    timeout,
    red: commit ? { commit, base: forkPoint || commit } : null,
  };
}

/** Reads the configuration at a commit. Callers pass the base, so that a branch cannot turn off its own sandbox. */
async function readConfigAt(git: Git, ref: string, paths: ConfigPaths): Promise<Config> {
  for (const path of paths) {
    const text = await git.readText(ref, path);
    if (text !== undefined) return parseConfig(text, path);
  }
  return parseConfig('', paths[0]);
}

function showProof(terminal: Terminal, { proof, hunks, testChanges }: BranchProof): void {
  const verdict =
    proof.verdict === 'proven'
      ? '**Proven:** the test fails without the fix and passes with it.'
      : `**Not proven.** ${inline(proof.why)} ${(proof.refusal && HINTS[proof.refusal]) ?? ''}`;
  terminal.show(blocks(proofRuns(proof), hunksText(hunks, Infinity), testChangesText(testChanges), verdict));
}

/**
 * `fix-issue prove`: checks in a scratch clone that this branch's tests fail without its fix and pass with it. Returns
 * the exit code.
 */
export async function prove(terminal: Terminal, request: ProveRequest): Promise<number> {
  const { environment, product } = request;
  if (!request.test.trim()) throw new Stop('usage', '`--test` is empty.', 'Give the command that runs the test.');
  const context = await readContext(request);
  const git = requireClone(context);
  terminal.wording = terminalWording(context.home.wording);
  const order = await readProofOrder(git, request);
  const base = await resolveCommit(git, '--base', request.base);
  const settings = await readConfigAt(git, base, context.home.configPaths);
  const config = { ...settings, sandbox: request.sandbox ?? settings.sandbox };

  const { progress } = terminal;
  progress.stage('validate');
  if (config.sandbox === 'none') progress.warn("The sandbox is off: the branch's commands run as you.");
  if (await git.tryRun(['--no-optional-locks', 'status', '--porcelain'])) {
    progress.warn('Your uncommitted changes are not part of this: it runs on the last commit.');
  }
  const result = await withLifetime({ temporary: tmpdir(), atTerminal: true }, async ({ folder, signal }) => {
    const identity = { name: 'fix-issue', email: 'fix-issue@localhost' };
    const options = { clone: git.folder, folder, product, remote: { url: '.' }, identity, environment };
    const userWorkspace = new Workspace({
      ...options,
      inPlace: false,
      hosted: false,
      warn: (line) => progress.warn(line),
      note: (line) => progress.note(line),
    });
    // This makes a partial clone fetch the base's files now, since the scratch clone cannot.
    await userWorkspace.repository.listChangedFiles(order.base, order.head);
    const proving = userWorkspace.withScratchClone(order.head, { installed: true }, (workspace) =>
      proveBranch({ workspace, progress, signal }, config, order),
    );
    return redactDeep(await unlessCancelled(signal, proving));
  });
  showProof(terminal, result);
  const { untested = [], notKnown = [], total: hunks = null } = result.hunks ?? {};
  if (request.json)
    terminal.print({ ...result.proof, hunks, untested, notKnown, testChanges: result.testChanges, error: null });
  return result.proof.verdict === 'proven' ? 0 : 1;
}
