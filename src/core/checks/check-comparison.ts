// Compares a check's run on the change with its run on the base, to find the failures that are new.

import type { Diagnostic } from '../../text/log/diagnostics.js';
import { messageSignature } from '../../text/log/normalise.js';
import type { TestCase, TestResults } from './test-results.js';

/** What a change does to its files, by their new paths. */
export type Edits = Map<string, { oldPath: string; addedLines: Set<number> }>;

/**
 * The items of `after` that have no match in `before`, matching one for one. Among equal items, the last are returned.
 */
export function unmatchedItems<T>(after: T[], before: string[], keyOf: (item: T) => string): T[] {
  const known = new Map<string, number>();
  for (const key of before) known.set(key, (known.get(key) ?? 0) + 1);
  return after.filter((item) => {
    const left = known.get(keyOf(item)) ?? 0;
    known.set(keyOf(item), left - 1);
    return left <= 0;
  });
}

export const failedTests = ({ tests }: TestResults): TestCase[] => tests.filter(({ outcome }) => outcome === 'failed');

/** The tests of `base` that `head` does not have. */
export function missingTests(head: TestResults, base: TestResults): TestCase[] {
  const names = new Set(head.tests.map(({ name }) => name));
  return base.tests.filter(({ name }) => !names.has(name));
}

/**
 * The tests that fail more than on the base. A failing test with a new name counts as renamed if a removed test failed
 * with the same message.
 */
export function newFailedTests(head: TestResults, base: TestResults): TestCase[] {
  const failuresIn = (test?: TestCase): number => (test?.outcome === 'failed' ? (test.failedSubtests ?? 1) : 0);
  const before = new Map(base.tests.map((test) => [test.name, test]));
  const failing = head.tests.filter((test) => failuresIn(test) > failuresIn(before.get(test.name)));
  const gone = missingTests(head, base).filter(({ outcome, message }) => outcome === 'failed' && message);
  const unknown = failing.filter(({ name }) => !before.has(name));
  const notRenamed = unmatchedItems(unknown, gone.map(failureSignature), failureSignature);
  return failing.filter((test) => before.has(test.name) || notRenamed.includes(test));
}

/** The start of a failure's message, without the stack frames, quoted source or thread name that would name the test. */
function failureSignature({ message = '' }: TestCase): string {
  const [start = ''] = message
    .replace(/^thread '.*' (?:\(\d+\) )?panicked at .*\n/m, '')
    .split(/\n\s*(?:at |File "|self = |(?:async )?def )/);
  return `${messageSignature(start)} ${start.split('\n', 1)[0]?.replace(/\S+:\d+(?::\d+)?/g, '')}`;
}

/**
 * The diagnostics that the base does not have. Line numbers move, so they are not compared. Among equal diagnostics,
 * those on added lines count as the new ones.
 */
export function newDiagnostics(head: Diagnostic[], base: Diagnostic[], edits: Edits): Diagnostic[] {
  const isOnAddedLine = ({ file, line }: Diagnostic): boolean => edits.get(file)?.addedLines.has(line ?? 0) ?? false;
  return unmatchedItems(
    head.toSorted((a, b) => Number(isOnAddedLine(a)) - Number(isOnAddedLine(b))),
    base.map(({ file, signature }) => `${file} ${signature}`),
    ({ file, signature }) => `${edits.get(file)?.oldPath ?? file} ${signature}`,
  );
}
