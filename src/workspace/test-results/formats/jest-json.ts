import { relative } from 'node:path';
import { z } from 'zod';
import type { LoadFailure, TestCase } from '../../../core/checks/test-results.js';
import { parseJson } from '../../../core/packing.js';
import { FINISHED, type Run, runOf, stopped } from '../runner.js';

const Assertion = z.object({
  ancestorTitles: z.array(z.string()),
  title: z.string(),
  status: z.string(),
  failureMessages: z.array(z.string()).nullish(),
});

const Report = z.object({
  wasInterrupted: z.boolean().optional(),
  testResults: z.array(
    z.object({
      name: z.string(),
      status: z.string(),
      message: z.string().nullish(),
      assertionResults: z.array(Assertion),
    }),
  ),
});

/** The stack frame of Jest's function that calls hooks. Vitest's report does not tell a hook from a test's body. */
const IN_HOOK = /^ +at (?:async )?_callCircusHook /m;

/** Parses Jest's JSON report, which Vitest also writes. Returns undefined for any other text. */
export function parseJestReport(json: string, folder: string): Run | undefined {
  const { data: report } = Report.safeParse(parseJson(json));
  if (!report) return undefined;
  const tests: TestCase[] = [];
  const loadFailures: LoadFailure[] = [];
  for (const { name: path, status, message, assertionResults } of report.testResults) {
    const file = relative(folder, path);
    for (const { ancestorTitles, title, status, failureMessages } of assertionResults) {
      const name = [file, ...ancestorTitles.filter(Boolean), title].join(' > ');
      const text = failureMessages?.join('\n') ?? '';
      const outcome = status === 'passed' || status === 'failed' ? status : 'skipped';
      tests.push({ name, outcome, message: text.replace(/^ +at .*\n?/gm, ''), inSetup: IN_HOOK.test(text) });
    }
    const isExplained = assertionResults.some((test) => test.status === 'failed');
    if (status === 'failed' && !isExplained) loadFailures.push({ name: file, message: message ?? '' });
  }
  return runOf(tests, report.wasInterrupted ? stopped('the tests were interrupted') : FINISHED, loadFailures);
}
