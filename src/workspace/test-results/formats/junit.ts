import type { TestCase } from '../../../core/checks/test-results.js';
import { childOf, descendantsOf, type Element } from './xml.js';

export interface JunitCase extends TestCase {
  className: string;
  ownName: string;
  /** The `failure` or `error` element. */
  fault: Element | undefined;
}

/** The test cases of a JUnit XML report, or undefined for another kind of document. */
export function junitCases(root: Element | undefined): JunitCase[] | undefined {
  if (!root || !/^testsuites?$/.test(root.name)) return undefined;
  return descendantsOf(root, 'testcase').map((element) => {
    const { classname: className = '', name: ownName = '', status = '' } = element.attributes;
    const fault = childOf(element, 'failure', 'error');
    const failures = descendantsOf(element, 'failure').length;
    const isSkipped = childOf(element, 'skipped') || /^(?:notrun|disabled|skipped)$/.test(status);
    const summary = fault?.attributes.message ?? '';
    return {
      name: className && className !== ownName ? `${className}.${ownName}` : ownName,
      outcome: fault ? 'failed' : isSkipped ? 'skipped' : 'passed',
      ...(fault && { message: fault.text.includes(summary) ? fault.text : `${summary}\n${fault.text}` }),
      ...(failures > 1 && { failedSubtests: failures }),
      className,
      ownName,
      fault,
    };
  });
}
