import { describeRate, listedTests, type Proof, type ProofRun } from '../core/checks/proof.js';
import { groupByKind, type TestChange } from '../core/checks/test-changes.js';
import { isFixture, isTestFile } from '../core/checks/test-files.js';
import { codeBlock, codeSpan, inline } from '../text/escape.js';
import { describeExit } from '../workspace/commands/command-runner.js';
import { blocks, bullets, folded, table } from './markdown.js';

const MAX_FILES = 10;
const MAX_TESTS_IN_BRIEF = 3;

export function summariseProof(proof: Proof): string {
  if (proof.verdict !== 'proven') return `not proven. ${inline(proof.why)}`;
  const { tests, moreTests } = listedTests(proof);
  const more = moreTests + tests.slice(MAX_TESTS_IN_BRIEF).length;
  const names = `${tests.slice(0, MAX_TESTS_IN_BRIEF).map(codeSpan).join(', ')}${more > 0 ? ` and ${more} more` : ''}`;
  return `the regression test fails without the fix and passes with it${names && ` (${names})`}`;
}

/** For the top of a pull request. */
export function proofHeadline({ verdict, why }: Proof): string {
  if (verdict === 'proven')
    return '✅ **Proven:** fix-issue saw the regression test fail without this fix and pass with it.';
  return `> [!WARNING]\n> **Not proven.** ${inline(why)}`;
}

function redTreeText({ files }: Proof): string {
  if (files.length === 0) return 'the base as it is';
  const named = files
    .slice(0, MAX_FILES)
    .map((file) => `${codeSpan(file)}${isTestFile(file) || isFixture(file) ? '' : ' (not a test file)'}`);
  return `the base, with the test's lines in ${named.join(', ')}${files.length > MAX_FILES ? ' and more' : ''}`;
}

function runResultText(run: ProofRun | null, hasOldFailures = false): string {
  if (!run) return 'not run';
  const failure = hasOldFailures ? 'passed, but for tests that fail on the base too' : `failed (${describeExit(run)})`;
  const result = run.exitCode === 0 ? 'passed' : failure;
  return run.runs > 1 ? `${result}; ${describeRate(run)}` : result;
}

function testsText(proof: Proof): string | false {
  const { tests, moreTests } = listedTests(proof);
  const items = [...tests.map(codeSpan), ...(moreTests > 0 ? [`and ${moreTests} more`] : [])];
  return tests.length > 0 && blocks('Seen to fail without the fix, and to pass with it:', bullets(items));
}

function readsSourceWarning({ readsSource = [] }: Proof): string | false {
  const files = readsSource.slice(0, MAX_FILES).map(codeSpan).join(', ');
  return (
    readsSource.length > 0 &&
    `⚠️ The test seems to read the source text of ${files}. Check that it tests what the code does.`
  );
}

/** The test's runs without and with the fix. Empty if there is no regression test. */
export function proofRuns(proof: Proof): string {
  const { run, symptom, red, green } = proof;
  if (run === null) return '';
  const output = (title: string, seen: ProofRun | null): string | undefined =>
    seen?.digest ? folded(title, codeBlock(seen.digest)) : undefined;
  return blocks(
    `**Regression test:** ${codeSpan(run)}${symptom ? `, which must print ${codeSpan(symptom)} when it fails` : ''}`,
    table(
      ['Run', 'Result'],
      [
        ['Without the fix', runResultText(red)],
        ['With the fix', runResultText(green, proof.verdict === 'proven')],
      ],
    ),
    testsText(proof),
    `Without the fix means ${redTreeText(proof)}.`,
    readsSourceWarning(proof),
    output('Output without the fix', red),
    output('Output with the fix', green),
  );
}

export function testChangesText(changes: TestChange[]): string {
  return groupedTestChangesText(groupByKind(changes));
}

export function groupedTestChangesText(groups: ReturnType<typeof groupByKind>): string {
  const lines = groups.map(
    ({ label, places, more }) =>
      `${label}: ${places.map(codeSpan).join(', ')}${more > 0 ? ` and ${more} more files` : ''}`,
  );
  return lines.length > 0 ? blocks('⚠️ **This change alters its own tests or checks:**', bullets(lines)) : '';
}
