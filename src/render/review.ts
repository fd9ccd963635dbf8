import { digestOf } from '../core/digest.js';
import { marker, SHARED_MARKERS } from '../core/ledger/markers.js';
import { mustFix } from '../core/ledger/work.js';
import { MAX_BODY } from '../core/plan/plan-format.js';
import { type JudgedFinding, Weight } from '../core/review/findings.js';
import type { DroppedFinding, ReviewRecord } from '../core/review/review-record.js';
import { summariseFindings } from '../core/review/unrecorded.js';
import { unresolvedFindings } from '../core/review/unresolved.js';
import { codeBlock, inline } from '../text/escape.js';
import { findingBody, locationOf, WEIGHT_LABELS } from './finding.js';
import { blocks, bullets, counted, folded, shortSha } from './markdown.js';
import { UNRESOLVED_LABELS } from './review-status.js';
import { groupBySize } from './size-limits.js';
import { criteriaLines, otherTestsBlock, testerHeadline } from './tester.js';

const MAX_COMMENT_LENGTH = MAX_BODY - 1000;
/** Longer lists are split, so that a review can continue in the next comment between two pieces. */
const MAX_LIST_LENGTH = 20_000;

const DROPPED_LABELS: Record<DroppedFinding['why'], string> = {
  misquoted: 'Misquoted',
  repro: 'Refuted by its repro',
  refuted: 'Refuted by the judge',
  duplicate: 'Duplicate',
  dismissed: 'Dismissed earlier',
  note: 'Note',
};

const lists = (lines: string[]): string[] => groupBySize(lines, MAX_LIST_LENGTH).map(bullets);

const withHeading = (heading: string, [first, ...rest]: string[]): string[] =>
  first ? [blocks(heading, first), ...rest] : [];

export function summariseReview(review: ReviewRecord): string {
  const counts = Weight.options.flatMap((weight) => {
    const count = review.findings.filter((finding) => finding.weight === weight).length;
    return count > 0 ? [weight === 'nit' ? counted(count, 'nit') : `${count} ${weight}`] : [];
  });
  return [...(review.gaps.length > 0 ? ['incomplete'] : []), ...counts].join(', ') || 'nothing to fix';
}

function markersFor(kind: 'review' | 'round', review: ReviewRecord): string {
  const { round, head, gaps, findings, basis } = review;
  const clean = gaps.length === 0 && mustFix(review).length + unresolvedFindings(review).length === 0;
  // The marker records what is still open, in case the status comment is deleted.
  const { count, since, weight, blocking } = summariseFindings(findings, review);
  const open = kind === 'review' && count > 0 && { open: count, since, weight, blocking: `${blocking}` };
  const ours = marker(kind, { round, head, clean: `${clean}`, ...(basis && { basis }), ...open });
  return [SHARED_MARKERS.round(round), ...(clean ? [SHARED_MARKERS.approved] : []), ours].join('\n');
}

/**
 * One section for each weight. A finding that has an inline comment, or was in an earlier review, gets only one line.
 */
function findingSections(findings: JudgedFinding[], attached: JudgedFinding[]): string[] {
  const heading = (finding: JudgedFinding): string =>
    `${inline(finding.title)} (${locationOf(finding)})${finding.tried ? ', still open' : ''}`;
  const isInFull = (finding: JudgedFinding): boolean => !attached.includes(finding) && !finding.tried;
  const inFull = (finding: JudgedFinding): string =>
    blocks(`##### ${heading(finding)}`, finding.quote && codeBlock(finding.quote), findingBody(finding));
  return Weight.options.flatMap((weight) => {
    const these = findings.filter((finding) => finding.weight === weight);
    return withHeading(`#### ${weight === 'nit' ? 'Nits' : WEIGHT_LABELS[weight]}`, [
      ...lists(these.filter((finding) => !isInFull(finding)).map(heading)),
      ...these.filter(isInFull).map(inFull),
    ]);
  });
}

/** Lists every finding that was dropped, with the reason, in folded sections. */
export function droppedSections({ droppedFindings = [] }: ReviewRecord): string[] {
  const lineOf = (finding: DroppedFinding): string => {
    const { title, severity, why, reason } = finding;
    return `${inline(title)} (${locationOf(finding)}, ${severity.toLowerCase()}). **${DROPPED_LABELS[why]}:** ${inline(reason)}`;
  };
  const sections = (heading: string, findings: DroppedFinding[]): string[] =>
    groupBySize(findings.map(lineOf), MAX_LIST_LENGTH).map((group) =>
      folded(`${heading}: ${counted(group.length, 'finding')}`, bullets(group)),
    );
  const byNotes = droppedFindings.filter(({ why }) => why === 'note');
  const others = droppedFindings.filter(({ why }) => why !== 'note');
  return [...sections('Ruled out by a note', byNotes), ...sections('Dropped', others)];
}

/** Says what the lenses of a later review were given to read. */
function readingNote({ since, round, lenses }: ReviewRecord): string {
  if (!since) return round > 1 && lenses?.length ? 'They were given the whole change.' : '';
  const { head, files, unchanged, except } = since;
  const earlier = `review ${since.round} of ${shortSha(head)}`;
  const sentences = [
    files
      ? `They were given what changed since ${earlier}: ${inline(files)}.`
      : `No file to review has changed since ${earlier}.`,
    unchanged > 0 && `That review covers ${counted(unchanged, 'unchanged file')}.`,
    except.length > 0 && `Given the whole change: ${inline(except.join(', '))}.`,
  ];
  return sentences.filter(Boolean).join(' ');
}

function footnote(review: ReviewRecord): string {
  const { lenses, leftOut, outsideLenses, lockFiles, dropped, droppedFindings } = review;
  const notes = [
    lenses && `Lenses: ${inline(lenses.join(', ')) || 'none'}.`,
    readingNote(review),
    lockFiles && `Reviewed as a summary of changed versions and sources: ${inline(lockFiles)}.`,
    leftOut && `Not reviewed, as generated or binary files: ${inline(leftOut)}.`,
    outsideLenses && `Not reviewed, as outside the paths of every lens: ${inline(outsideLenses)}.`,
    !droppedFindings && dropped > 0 && `Dropped: ${counted(dropped, 'finding')}.`,
  ].filter(Boolean);
  return notes.length > 0 ? `<sub>${notes.join(' ')}</sub>` : '';
}

/** `attached` are the findings that have an inline comment. */
function reviewBlocks(review: ReviewRecord, attached: JudgedFinding[]): string[] {
  const { findings, gaps, closed, tester } = review;
  const settled = closed.map(
    ({ title, how, reason }) =>
      `${how === 'resolved' ? 'Resolved' : 'Withdrawn'}: ${inline(title)}${reason ? ` (${inline(reason)})` : ''}`,
  );
  const unresolved = unresolvedFindings(review).map(
    ({ why, finding }) => `${UNRESOLVED_LABELS[why]}: ${inline(finding.title)}`,
  );
  return [
    `### Review ${review.round} of ${shortSha(review.head)}: ${summariseReview(review)}`,
    ...withHeading('**This review is incomplete, so it clears nothing.**', lists(gaps.map(inline))),
    ...withHeading('**A person has to decide.**', lists(unresolved)),
    ...findingSections(findings, attached),
    ...withHeading('#### Closed', lists(settled)),
    ...(tester ? [testerHeadline(tester), ...lists(criteriaLines(tester)), otherTestsBlock(tester)] : []),
    ...droppedSections(review),
    footnote(review),
  ];
}

/** The whole review, for a terminal or a job summary. */
export function reviewText(review: ReviewRecord, attached: JudgedFinding[]): string {
  return blocks(...reviewBlocks(review, attached));
}

/** The review's body, and the further comments in which it continues if it is too long for one. */
export function reviewBodies(review: ReviewRecord, attached: JudgedFinding[]): { body: string; more: string[] } {
  const [first, ...rest] = groupBySize(reviewBlocks(review, attached), MAX_COMMENT_LENGTH).map((group) =>
    blocks(...group),
  );
  const more = rest.map((text, index) => {
    const mark = marker('review-part', { round: review.round, digest: digestOf(text).slice(0, 12) });
    const heading = `### Review ${review.round} of ${shortSha(review.head)}, part ${index + 2} of ${rest.length + 1}`;
    return `${mark}\n${blocks(heading, text)}`;
  });
  const continuation = more.length > 0 && `This review goes on in ${counted(more.length, 'comment')} below.`;
  return { body: `${markersFor('review', review)}\n${blocks(first, continuation)}`, more };
}

/**
 * A short comment for each round. Tools that follow the rounds read a pull request's comments, which do not include
 * reviews.
 */
export function roundComment(review: ReviewRecord): string {
  return `${markersFor('round', review)}\n<sub>Review ${review.round} of ${shortSha(review.head)}: ${summariseReview(review)}.</sub>`;
}
