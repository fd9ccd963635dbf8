import type { TestCase } from '../../../core/checks/test-results.js';
import { FINISHED, type Run, runOf, stopped } from '../runner.js';
import { childOf, descendantsOf, type Element } from './xml.js';

const FAILED = /^(?:Failed|Error|Timeout|Aborted)$/;
/** The messages of NUnit, MSTest and xUnit for a failure in a fixture. */
const IN_SETUP =
  /^(?:OneTime)?SetUp ?:|^(?:Class |Assembly )?Initialization method |^(?:Class|Collection) fixture type /;

/** The run in a Visual Studio test report, or undefined for another kind of document. */
export function trxRun(root: Element | undefined): Run | undefined {
  if (root?.name !== 'TestRun') return undefined;
  const classes = new Map(
    descendantsOf(root, 'UnitTest').map((test) => [
      test.attributes.id,
      childOf(test, 'TestMethod')?.attributes.className,
    ]),
  );
  const tests = descendantsOf(root, 'UnitTestResult').map((result): TestCase => {
    const { testId, testName = '', outcome = '' } = result.attributes;
    const className = classes.get(testId);
    const name = className && !testName.startsWith(className) ? `${className}.${testName}` : testName;
    if (!FAILED.test(outcome)) return { name, outcome: outcome === 'Passed' ? 'passed' : 'skipped' };
    const message = descendantsOf(result, 'Message')[0]?.text ?? '';
    return { name, outcome: 'failed', message, inSetup: IN_SETUP.test(message) };
  });
  const isAborted = descendantsOf(root, 'RunInfo').some((info) =>
    /run was aborted/.test(childOf(info, 'Text')?.text ?? ''),
  );
  return runOf(tests, isAborted ? stopped('the .NET test run was aborted') : FINISHED);
}
