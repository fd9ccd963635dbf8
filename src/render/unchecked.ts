/** The warnings and status text for a change whose checks failed, were inconclusive or did not run. */

import { type CheckResult, inconclusiveChecks } from '../core/checks/checks.js';
import { currentValidation } from '../core/ledger/basis.js';
import type { Work } from '../core/ledger/ledger.js';
import { checksAnswer } from '../core/ledger/readiness.js';
import { currentReview, mustFix } from '../core/ledger/work.js';
import { CONTINUE, giveCommand, joinPhrases, type Phrase, PULL_REQUEST, phrase } from '../core/wording.js';
import { cutEnd } from '../text/cut.js';
import { codeSpan, inline } from '../text/escape.js';
import { ciStatusText } from './ci-status.js';
import { shortSha } from './markdown.js';
import type { RenderContext, StatusText } from './status-text.js';

const MAX_REASON = 300;

/** Names the inconclusive checks. Empty if there are none. */
export function inconclusiveChecksText(checks: CheckResult[]): string {
  return inconclusiveChecks(checks)
    .map(({ name, why }) => `${codeSpan(name)} is inconclusive.${why ? ` ${inline(cutEnd(why, MAX_REASON))}` : ''}`)
    .join(' ');
}

export const warning = (text: string): string => `> [!WARNING]\n> ${text}`;

/** For the top of a pull request or a report. */
export function uncheckedWarning(checks: CheckResult[]): string {
  const unchecked = inconclusiveChecksText(checks);
  return unchecked && warning(`**Not fully checked.** ${unchecked}`);
}

function whyCiDoesNotSettleIt(work: Work, { config, wording }: RenderContext): Phrase {
  if (!config.ci.gate) return 'The configuration turns off the CI gate, so CI cannot settle that.';
  if (!work.ci?.state)
    return phrase`CI starts only when the ${PULL_REQUEST} is marked ready, so it cannot settle that first.`;
  if (work.ci.state === 'green') return 'CI ran before the base changed. A push to the branch runs it again.';
  const { headline, why } = ciStatusText(work, false, wording);
  return joinPhrases([phrase`Green CI would settle that, but ${headline}.`, why]);
}

/** Says why the work waits for a person after its checks. Undefined if the checks are not the reason. */
export function checksStatusText(work: Work, context: RenderContext): StatusText | undefined {
  const { is } = checksAnswer(work, work.ci?.state ?? undefined);
  const hasFindings = mustFix(currentReview(work)).length > 0;
  if (is === 'yes' || (is === 'not-known' && (work.pause || hasFindings))) return undefined;
  const validation = currentValidation(work);
  const markReady = phrase`mark the ${PULL_REQUEST} ready yourself, and ${CONTINUE}`;
  if (!validation) {
    return {
      headline: 'this head has not been checked',
      why: 'The plan that named the checks is gone, and the configuration names none.',
      next: phrase`Add \`checks\` to the configuration and ${CONTINUE}. Or check the change by hand, ${markReady}.`,
    };
  }
  if (validation.failure) {
    return {
      headline: 'the change fails its checks or its proof',
      why: `They ran on ${shortSha(validation.head)} against ${codeSpan(validation.base)}. ${inline(validation.failure.message)}`,
      next: phrase`${giveCommand('fix')} to have it fixed, or fix the branch yourself. To run them again, ${CONTINUE}.`,
    };
  }
  const headline = 'the change is not fully checked';
  const unchecked = inconclusiveChecksText(validation.checks);
  if (context.local) {
    return {
      headline,
      why: `${unchecked} It is a local branch, so no CI can settle that.`,
      next: `Read it with ${codeSpan(`git diff ${work.base}...${work.branch}`)} and check that part by hand, or push it for CI to check.`,
    };
  }
  return {
    headline,
    why: phrase`${unchecked} ${whyCiDoesNotSettleIt(work, context)}`,
    next: work.pull?.ours ? phrase`If you are satisfied, ${markReady}.` : 'Check that part by hand before you merge.',
  };
}
