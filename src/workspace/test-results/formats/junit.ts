import type { TestCase } from '../../../core/checks/test-results.js';
import { childOf, descendantsOf, type Element } from './xml.js';

export interface JunitCase extends TestCase {
  className: string;
  ownName: string;
  /** The `failure` or `error` element. */
  failureElement: Element | undefined;
}

/** The test cases of a JUnit XML report, or undefined for another kind of document. */
export function junitCases(root: Element | undefined): JunitCase[] | undefined {
  if (!root || !/^testsuites?$/.test(root.name)) return undefined;
  return descendantsOf(root, 'testcase').map((element) => {
    const { classname: className = '', name: ownName = '', status = '' } = element.attributes;
    const failureElement = childOf(element, 'failure', 'error');
    const failures = descendantsOf(element, 'failure').length;
    const isSkipped = childOf(element, 'skipped') || /^(?:notrun|disabled|skipped)$/.test(status);
    const summary = failureElement?.attributes.message ?? '';
    return {
      name: className && className !== ownName ? `${className}.${ownName}` : ownName,
      outcome: failureElement ? 'failed' : isSkipped ? 'skipped' : 'passed',
      ...(failureElement && {
        message: failureElement.text.includes(summary) ? failureElement.text : `${summary}\n${failureElement.text}`,
      }),
      ...(failures > 1 && { failedSubtests: failures }),
      className,
      ownName,
      failureElement,
    };
  });
}
