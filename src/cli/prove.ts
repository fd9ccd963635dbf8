import { tmpdir } from 'node:os';
import type { Refusal } from '../core/checks/proof.js';
import { CONFIG_PATHS, type Config } from '../core/config/config.js';
import { parseConfig } from '../core/config/config-file.js';
import type { ProofOrder } from '../core/results/index.js';
import { Stop } from '../core/stop.js';
import { blocks } from '../render/markdown.js';
import { proofRuns, testChangesText } from '../render/proof.js';
import { withLifetime } from '../stages/lifetime.js';
import { type BranchProof, proveBranch } from '../stages/validate/prove-branch.js';
import { inline } from '../text/escape.js';
import { redactDeep } from '../text/redact.js';
import { unlessCancelled } from '../workspace/cancellation.js';
import type { Git } from '../workspace/git.js';
import { Workspace } from '../workspace/workspace.js';
import { commitOf, spanFrom } from './branch.js';
import { cloneAround, requireClone } from './place.js';
import type { Terminal } from './terminal.js';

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

const HINTS: Partial<Record<Refusal, string>> = {
  'no-test': 'Name the test files with `--test-files`, or a commit that has the test but not the fix with `--red`.',
  'passes-without-fix':
    "If the tests run built files, put the build in `--test`. If a build file lists them, name it and them with `--test-files`. If they share a file with the fix, give `--red` a commit that has only the test. If a file of the fix was taken for the test's, say `--test-files '!PATH'`.",
  'not-runnable': "`--test` runs at the repository's root, with what is installed there.",
  'not-loaded': 'If that error is the bug, name it with `--symptom`.',
};

async function orderFor(git: Git, request: ProveRequest): Promise<ProofOrder> {
  const tip = await commitOf(git, '--base', request.base);
  const whenEmpty = 'Commit the fix and its test first.';
  const { base, head } = await spanFrom(git, { tip, ref: request.base, whenEmpty });
  const commit = request.red === undefined ? undefined : await commitOf(git, '--red', request.red);
  // The base may have been merged into the branch since that commit.
  const forkPoint = commit && (await git.attempt(['merge-base', base, commit]));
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

/** From the base, so that the branch cannot turn its own sandbox off. */
async function configAt(git: Git, ref: string): Promise<Config> {
  for (const path of CONFIG_PATHS) {
    const text = await git.readText(ref, path);
    if (text !== undefined) return parseConfig(text, path);
  }
  return parseConfig('', CONFIG_PATHS[0]);
}

function show(terminal: Terminal, { proof, testChanges }: BranchProof): void {
  const verdict =
    proof.verdict === 'proven'
      ? '**Proven:** the test fails without the fix and passes with it.'
      : `**Not proven.** ${inline(proof.why)} ${(proof.refusal && HINTS[proof.refusal]) ?? ''}`;
  terminal.show(blocks(proofRuns(proof), testChangesText(testChanges), verdict));
}

/** Do this branch's tests fail without its fix? All runs are in a scratch clone. Returns the exit code. */
export async function prove(terminal: Terminal, request: ProveRequest): Promise<number> {
  const { environment, product } = request;
  if (!request.test.trim()) throw new Stop('usage', '`--test` is empty.', 'Give the command that runs the test.');
  const git = requireClone(await cloneAround(request));
  const order = await orderFor(git, request);
  const settings = await configAt(git, await commitOf(git, '--base', request.base));
  const config = { ...settings, sandbox: request.sandbox ?? settings.sandbox };

  const { progress } = terminal;
  progress.stage('validate');
  if (config.sandbox === 'none') progress.warn("The sandbox is off: the branch's commands run as you.");
  if (await git.attempt(['--no-optional-locks', 'status', '--porcelain'])) {
    progress.warn('Your uncommitted changes are not part of this: it runs on the last commit.');
  }
  const found = await withLifetime({ temporary: tmpdir(), impatient: true }, async ({ folder, signal }) => {
    const identity = { name: 'fix-issue', email: 'fix-issue@localhost' };
    const place = { clone: git.folder, folder, product, remote: { url: '.' }, identity, environment };
    const user = new Workspace({ ...place, inPlace: false, hosted: false });
    // A partial clone fetches the base's files now, which the scratch clone could not.
    await user.repository.changedFiles(order.base, order.head);
    const work = user.withScratchClone(order.head, { installed: true }, (workspace) =>
      proveBranch({ workspace, progress, signal }, config, order),
    );
    return redactDeep(await unlessCancelled(signal, work));
  });
  show(terminal, found);
  if (request.json) terminal.print({ ...found.proof, testChanges: found.testChanges, error: null });
  return found.proof.verdict === 'proven' ? 0 : 1;
}
