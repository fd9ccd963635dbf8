import { z } from 'zod';
import { Weight } from './findings.js';
import type { ReviewRecord } from './review-record.js';
import { unresolvedFindings } from './unresolved.js';

/** The lowest weight of finding that fails the review's check. */
export const FailOn = z.enum(['none', 'must-fix', 'should-fix', 'nit']);
export type FailOn = z.infer<typeof FailOn>;

/**
 * Why the review's check fails, or undefined if it passes. An incomplete review or an unresolved finding fails it at
 * every level but `none`.
 */
export function whyReviewCheckFails(review: ReviewRecord, level: FailOn): string | undefined {
  const { gaps, findings } = review;
  if (level === 'none') return undefined;
  if (gaps.length > 0) return 'The review is incomplete.';
  const fails = ({ weight }: { weight: Weight }): boolean =>
    Weight.options.indexOf(weight) <= Weight.options.indexOf(level);
  const failing = findings.filter(fails);
  if (failing.length === 0)
    return unresolvedFindings({ findings }).length > 0 ? 'A person has to decide on a finding.' : undefined;
  const orWorse = level === 'must-fix' ? '' : ' or worse';
  return `The review has ${failing.length} ${failing.length === 1 ? 'finding that is' : 'findings that are'} ${level}${orWorse}.`;
}
