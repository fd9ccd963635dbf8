import { appendFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { Services } from '../../context/context.js';
import { notProven, type Proof } from '../../core/checks/proof.js';
import type { TestChange } from '../../core/checks/test-changes.js';
import { isTestFile } from '../../core/checks/test-files.js';
import type { Config } from '../../core/config/config.js';
import { milliseconds } from '../../core/config/duration.js';
import { globMatcher } from '../../core/config/globs.js';
import type { HunkReport } from '../../core/hunks/schema.js';
import type { ProofOrder } from '../../core/results/index.js';
import { describeRestrictions } from '../../workspace/commands/command-runner.js';
import { findUntestedHunks } from '../../workspace/hunks/hunk-runner.js';
import { Prover } from '../../workspace/proof/prover.js';
import { findTestChanges } from '../../workspace/proof/test-changes.js';

export interface BranchProof {
  proof: Proof;
  /** Absent if the tests do not pass with the change. */
  hunks: HunkReport | undefined;
  testChanges: TestChange[];
  fullLog: string;
  blockedHosts: string[];
}

const NEEDS_SYMPTOM = ' Give `--symptom` with a text that only the failing run prints.';

/**
 * Sorts paths into tests and fix. A `!` glob names files of the fix that would otherwise be taken for tests or data.
 */
function fileFilters(globs: string[]): Record<'isTest' | 'isFix', (path: string) => boolean> {
  const tests = globs.filter((glob) => !glob.startsWith('!'));
  const fixes = globs.flatMap((glob) => (glob.startsWith('!') ? glob.slice(1) : []));
  const isFix = globMatcher(fixes, { ignoreCase: false });
  const isNamed = tests.length > 0 ? globMatcher(tests, { ignoreCase: false }) : isTestFile;
  return { isTest: (path) => isNamed(path) && !isFix(path), isFix };
}

/** Proves the fix on any branch, with no model. It uses the dependencies that are already installed. */
export async function proveBranch(
  { workspace, progress, signal }: Pick<Services, 'workspace' | 'progress' | 'signal'>,
  config: Config,
  order: ProofOrder,
): Promise<BranchProof> {
  const { base, head, run, symptom, timeout } = order;
  const repository = await workspace.requireClone();
  for (const commit of [base, head, ...Object.values(order.red ?? {})]) await repository.fetchCommit(commit);
  const { isTest, isFix } = fileFilters(order.testFiles);
  const tests = (await repository.listChangedFiles(base, head)).map(({ path }) => path).filter((path) => isTest(path));
  const testChanges = await findTestChanges(repository, order, [{ run }]);
  const fullLog = join(workspace.logs, 'proof.log');
  await appendFile(fullLog, '');

  const red = order.red ?? { base, commit: await workspace.tempCommits.createFromCommit(base, head, tests) };
  const test = { run, symptom, timeout, report: '', isSymptomFromPerson: Boolean(symptom), repeats: 1, setup: [] };
  return workspace.withSandbox({ head, base, config, signal }, async (runner) => {
    const options = {
      repository,
      tempCommits: workspace.tempCommits,
      note: (line: string) => progress.note(line),
      fullLog,
    };
    const found = await new Prover(runner, options).prove({ test, red, base, head, setup: [], isTest, isFix });
    // An existing test that fails on the base is proof enough. If it passes there, the branch simply has no test.
    const hasNoTest = found.files.length === 0 && !order.red && found.refusal === 'passes-without-fix';
    const advice = found.refusal === 'no-symptom' ? NEEDS_SYMPTOM : '';
    const proof: Proof = hasNoTest
      ? { ...notProven('The branch changes no test file, and the tests pass without it.'), refusal: 'no-test' }
      : { ...found, why: found.why && `${found.why}${advice}${describeRestrictions(runner)}` };
    // A feature's tests often cannot load without it. That proves no fix, but they do notice it.
    const failsWithoutFix = found.verdict === 'proven' || found.refusal === 'not-loaded';
    const hunks =
      failsWithoutFix || found.green?.exitCode === 0
        ? await findUntestedHunks(
            { ...options, workspace, runner },
            {
              ...{ base, head, isTest, isFix, failsWithoutFix, setup: [], tests: [{ run, timeout }] },
              red: order.red?.base === base ? order.red.commit : undefined,
              limitMs: milliseconds(config.deadlines.hunks),
            },
          )
        : undefined;
    return { proof, hunks, testChanges, fullLog, blockedHosts: [...runner.blockedHosts] };
  });
}
