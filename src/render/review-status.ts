/** The status comment's text when a review is the reason that the work waits. */

import type { Config } from '../core/config/config.js';
import type { Work } from '../core/ledger/ledger.js';
import { currentReview, isReviewed, mustFix } from '../core/ledger/work.js';
import { type UnresolvedFinding, unresolvedFindings } from '../core/review/unresolved.js';
import { CONTINUE, commandName, giveCommand, phrase } from '../core/wording.js';
import { codeSpan, inline } from '../text/escape.js';
import { counted } from './markdown.js';
import { truncateList } from './size-limits.js';
import type { StatusText } from './status-text.js';

export const UNRESOLVED_LABELS: Record<UnresolvedFinding['why'], string> = {
  conflict: 'Reviewers ask for opposite things',
  disputed: 'A security finding is disputed',
  unconfirmed: 'A severe finding was neither confirmed nor refuted',
  unrecorded: 'Earlier findings may still be open',
};

const DISMISS = phrase`To dismiss a finding, resolve its thread and ${CONTINUE}, or ${giveCommand('dismiss', { words: 'FILE:LINE' })}.`;
const AGAIN = giveCommand('review');
const AS_TEXT = 'It comes from a fork, so it was read as text, and is reviewed again only on a command.';

function unresolvedStatus(work: Work, unresolved: UnresolvedFinding[]): StatusText {
  const sentences = Object.entries(UNRESOLVED_LABELS).flatMap(([why, label]) => {
    const named = unresolved
      .filter((entry) => entry.why === why)
      .map(({ finding: { title, file, line } }) => `${inline(title)} (${codeSpan(`${file}:${line}`)})`);
    return named.length > 0 ? `${label}: ${truncateList(named, 1500).join('; ')}.` : [];
  });
  const missing = unresolved.find(({ why }) => why === 'unrecorded')?.finding;
  const aboutMissing = missing
    ? phrase`Read the findings of the earlier reviews. When none needs a fix, ${giveCommand('dismiss', { words: missing.id })}. `
    : '';
  const remedy = work.pull?.ours ? phrase`say what to do with ${commandName('fix')}` : 'push a fix';
  return {
    headline: 'a person has to decide',
    why: sentences.join(' '),
    next: phrase`${aboutMissing}Where one is right, ${remedy}. ${DISMISS}`,
  };
}

/** Says why a pull request waits for a person after its review. Undefined if the review is not the reason. */
export function reviewStatusText(work: Work, config: Config): StatusText | undefined {
  const review = currentReview(work);
  const unresolved = unresolvedFindings(review);
  const fork = work.pull?.fork === true;
  if (work.watched && work.request?.done === false) {
    return {
      headline: 'a fix was asked for',
      why: 'The review workflow changes no code. Fixes are made by the fix-issue workflow.',
      next: 'Nothing, if that workflow is installed. Otherwise, push the fix yourself.',
    };
  }
  if (unresolved.length > 0 && !work.pause) return unresolvedStatus(work, unresolved);
  if (!work.watched && !(fork && (work.review || work.counts.failedReviews > 0))) return undefined;
  if (!isReviewed(work, config)) {
    if (!review && work.counts.failedReviews === 0) {
      return { headline: 'this head has not been reviewed', next: phrase`If no review starts, ${AGAIN}.` };
    }
    const why = review?.gaps.map(inline).join(' ') ?? "No lens finished. The run's log says why.";
    return { headline: 'the review is incomplete', why, next: phrase`Review it yourself, or ${AGAIN}.` };
  }
  const open = mustFix(review).length;
  if (open === 0)
    return fork
      ? { headline: 'the review found nothing that must be fixed', why: AS_TEXT, next: 'Review it yourself.' }
      : undefined;
  const remedy = fork
    ? phrase`When its author has pushed a fix, ${AGAIN}.`
    : phrase`Push a fix or, where the fix-issue workflow is installed, ${giveCommand('fix')}.`;
  return {
    headline: `${counted(open, 'finding')} must be fixed`,
    why: fork ? AS_TEXT : undefined,
    next: phrase`${remedy} ${DISMISS}`,
  };
}
