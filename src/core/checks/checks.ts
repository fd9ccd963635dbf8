import { z } from 'zod';
import { duration } from '../config/duration.js';
import { globMatcher } from '../config/globs.js';

export const MAX_CHECKS = 20;
export const DEFAULT_CHECK_TIMEOUT = '20m';

const ShellCommand = z.string().trim().min(1).max(1000);
export const CheckName = z.string().trim().min(1).max(60);
export const Setup = z.array(ShellCommand).max(20);

export const Check = z.strictObject({
  name: CheckName,
  run: ShellCommand.describe('A bash command that exits 0 only when all is well, and changes no tracked file.'),
  cwd: z
    .string()
    .min(1)
    .max(300)
    .refine((path) => !path.startsWith('/') && !path.split('/').includes('..'), 'must be a folder in the repository')
    .optional()
    .describe('The folder to run in, if not the root.'),
  paths: z
    .array(z.string().min(1).max(300))
    .min(1)
    .max(20)
    .optional()
    .describe('Globs. If given, the check runs only when a changed file matches one.'),
  report: z
    .array(z.string().min(1).max(300))
    .min(1)
    .max(20)
    .optional()
    .describe('Globs of the test reports that it writes, such as JUnit XML. Only for a runner that is not well known.'),
  timeout: duration({ max: '2h' }).optional().describe(`Such as 90s or 45m. Default ${DEFAULT_CHECK_TIMEOUT}.`),
});
export type Check = z.infer<typeof Check>;

export const CheckResult = z.object({
  name: z.string(),
  run: z.string(),
  cwd: z.string().optional(),
  /** The implementer's own checks can fail a change, but cannot pass it. */
  added: z.boolean(),
  /** `inconclusive`: it fails on the base too, and nothing shows that the change adds no failure. */
  status: z.enum(['passed', 'failed', 'failing-before', 'inconclusive', 'no-tests', 'not-needed']),
  /** Why it is inconclusive, or what went unchecked. */
  why: z.string().optional(),
  /** Its runners' totals, if they gave any. */
  tests: z.object({ passed: z.int(), failed: z.int(), skipped: z.int() }).optional(),
  /** Tests that the base has and the change has not, where both were run: removed or renamed ones. */
  missingTests: z.array(z.string()).optional(),
  exitCode: z.number().nullable(),
  timedOut: z.boolean(),
  seconds: z.number(),
});
export type CheckResult = z.infer<typeof CheckResult>;

export function appliesTo(check: Check, changedFiles: string[]): boolean {
  return !check.paths || changedFiles.some(globMatcher(check.paths));
}

/** Why these results block the change, or undefined if they do not. */
export function whyChecksBlock(results: CheckResult[], approved: Check[]): string | undefined {
  const failed = results.filter((result) => result.status === 'failed');
  if (failed.length > 0) return `The change fails ${failed.map((result) => `\`${result.name}\``).join(', ')}.`;
  const own = results.filter((result) => !result.added);
  const missing = approved.find((check) => !own.some(({ name, run }) => name === check.name && run === check.run));
  if (missing) return `The approved check \`${missing.name}\` did not run.`;
  if (own.some(showsSomethingWorks) || inconclusiveChecks(results).length > 0) return undefined;
  const empty = own.filter(({ status }) => status === 'no-tests').map(({ name }) => ` \`${name}\` ran no test.`);
  return `None of the approved checks passed.${empty.join('')}`;
}

/** Whether a check passed, or was failing before but has other tests that were seen to pass. */
function showsSomethingWorks({ status, tests }: CheckResult): boolean {
  return status === 'passed' || (status === 'failing-before' && (tests?.passed ?? 0) > 0);
}

/**
 * The approved checks that were inconclusive. While there are any, only green CI or a person makes the change ready.
 */
export function inconclusiveChecks(results: CheckResult[]): CheckResult[] {
  return results.filter(({ status, added }) => status === 'inconclusive' && !added);
}
