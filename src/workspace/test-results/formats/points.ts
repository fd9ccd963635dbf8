import type { LoadFailure, TestCase } from '../../../core/checks/test-results.js';

/**
 * A test or a group of tests, which TAP calls a test point. A group comes after its members, which are one level
 * deeper.
 */
export interface TestPoint {
  depth: number;
  name: string;
  outcome: TestCase['outcome'];
  message?: string | undefined;
  /** node:test reports a `file` point for a file that has no tests or did not load. */
  kind?: 'suite' | 'file' | undefined;
  file?: string | undefined;
  inSetup?: boolean | undefined;
}

export interface Flattened {
  tests: TestCase[];
  loadFailures: LoadFailure[];
  filesWithoutTests: string[];
}

/** Lists the tests under their full names. A suite counts as a test only if its failure shows nowhere else. */
export function flatten(points: TestPoint[]): Flattened {
  const loadFailures: LoadFailure[] = [];
  const entries: { depth: number; file: string | undefined; test: TestCase }[] = [];
  for (const { depth, name, outcome, message, kind, file, inSetup } of points) {
    const members = entries.slice(entries.findLastIndex((entry) => entry.depth <= depth) + 1);
    const failed = members.filter(({ test }) => test.outcome === 'failed');
    for (const member of members) Object.assign(member, { depth, file: file ?? member.file });
    for (const { test } of members) test.name = `${name} > ${test.name}`;
    if (inSetup && failed.length === members.length) {
      for (const { test } of failed) Object.assign(test, { inSetup, message });
    }
    if (kind && (outcome !== 'failed' || failed.length > 0)) continue;
    if (kind === 'file' || (kind && !inSetup && members.length === 0)) {
      loadFailures.push({ name, message: message ?? '' });
      continue;
    }
    const onlySkipped = members.length > 0 && members.every(({ test }) => test.outcome === 'skipped');
    const test: TestCase = { name, outcome: outcome === 'passed' && onlySkipped ? 'skipped' : outcome };
    if (outcome === 'failed') Object.assign(test, { message, inSetup });
    entries.push({ depth, file, test });
  }
  const tests = entries.map(({ file, test }) => (file ? { ...test, name: `${file} > ${test.name}` } : test));
  const empty = points.filter(({ kind, outcome }) => kind === 'file' && outcome === 'passed');
  return { tests, loadFailures, filesWithoutTests: empty.map(({ name }) => name) };
}
