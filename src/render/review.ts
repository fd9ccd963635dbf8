import { doubtsOf } from '../core/doubts.js';
import { type JudgedFinding, Weight } from '../core/findings.js';
import { marker, SHARED_MARKS } from '../core/markers.js';
import { MAX_BODY } from '../core/plan-format.js';
import type { ReviewRecord } from '../core/review-record.js';
import { suggestedText } from '../core/suggestion.js';
import { mustFix } from '../core/work.js';
import { codeBlock, codeSpan, inline, prose } from '../text/escape.js';
import { blocks, bullets, counted, folded, shortSha } from './markdown.js';
import { DOUBT_WORDS } from './review-standing.js';

/** As many as three lenses can find in one part. A diff of many parts may have more than a review's body can hold. */
export const MAX_LISTED_FINDINGS = 45;

const WEIGHT_WORDS: Record<Weight, string> = {
  'must-fix': 'Must fix',
  'should-fix': 'Should fix',
  nit: 'Nit',
  unconfirmed: 'Not confirmed',
};

const placeOf = ({ file, line }: JudgedFinding): string => codeSpan(`${file}:${line}`);

export function findingLine(finding: JudgedFinding): string {
  return `**${WEIGHT_WORDS[finding.weight]}:** ${inline(finding.title)} (${placeOf(finding)})`;
}

/** GitHub applies a suggestion only from a comment on its lines. Anywhere else it is shown as plain code. */
function suggestionOf({ suggestion, lastLine }: JudgedFinding, onItsLines: boolean): string {
  if (!suggestion || !lastLine) return '';
  const text = suggestedText(suggestion);
  return onItsLines ? codeBlock(text, 'suggestion') : blocks('Suggested in its place:', codeBlock(text));
}

function findingBody(finding: JudgedFinding, onItsLines: boolean): string {
  const { explanation, rule, repro, noReproBecause, evidence, basis, lens, severity, verdict, confidence, ran } =
    finding;
  const isRefuted = finding.disputed && confidence === 0;
  const ruling = isRefuted ? 'denies it' : verdict === 'CONFIRMED' ? 'confirms it' : 'finds it plausible';
  return blocks(
    prose(explanation),
    rule && `**${lens === 'scope' ? 'Claim' : 'Rule'}:** ${inline(rule)}`,
    suggestionOf(finding, onItsLines),
    finding.disputed &&
      '**Disputed:** the judge or the fixer denies this. Since it is about security, a person decides.',
    basis === 'INFERRED' && '**INFERRED:** this rests on how an outside API behaves, which was not verified.',
    folded(
      `Evidence: the judge ${ruling}`,
      blocks(
        repro ? blocks('**Repro**', prose(repro)) : `**No repro:** ${inline(noReproBecause ?? '')}`,
        ran?.outcome === 'reproduced' &&
          blocks('**Reproduced by fix-issue:**', codeBlock(ran.run, 'sh'), codeBlock(ran.output)),
        `**Judge:** ${inline(evidence)}`,
        `<sub>Found by the ${inline(lens)} lens. Severity: ${severity.toLowerCase()}.${isRefuted ? '' : ` Confidence: ${confidence} of 100.`}</sub>`,
      ),
    ),
  );
}

export const inlineHeading = ({ weight, title }: JudgedFinding): string =>
  `**${WEIGHT_WORDS[weight]}:** ${inline(title)}`;

export function inlineComment(finding: JudgedFinding): string {
  return `${marker('finding', { id: finding.id })}\n${blocks(inlineHeading(finding), findingBody(finding, true))}`;
}

export function reviewInBrief(review: ReviewRecord): string {
  const counts = Weight.options.flatMap((weight) => {
    const count = review.findings.filter((finding) => finding.weight === weight).length;
    return count > 0 ? [weight === 'nit' ? counted(count, 'nit') : `${count} ${weight}`] : [];
  });
  return [...(review.gaps.length > 0 ? ['incomplete'] : []), ...counts].join(', ') || 'nothing to fix';
}

function marks(kind: 'review' | 'round', review: ReviewRecord): string {
  const clean = review.gaps.length === 0 && mustFix(review).length + doubtsOf(review).length === 0;
  const ours = marker(kind, {
    round: review.round,
    head: review.head,
    clean: `${clean}`,
    ...(review.basis && { basis: review.basis }),
  });
  return [SHARED_MARKS.round(review.round), ...(clean ? [SHARED_MARKS.approved] : []), ours].join('\n');
}

/** One section for each weight. A finding that is not `inFull` gets a line, and its comment says the rest. */
function findingSections(findings: JudgedFinding[], inFull: Set<JudgedFinding>): string[] {
  const heading = (finding: JudgedFinding): string =>
    `${inline(finding.title)} (${placeOf(finding)})${finding.tried ? ', still open' : ''}`;
  return Weight.options.flatMap((weight) => {
    const these = findings.filter((finding) => finding.weight === weight);
    if (these.length === 0) return [];
    return blocks(
      `#### ${weight === 'nit' ? 'Nits' : WEIGHT_WORDS[weight]}`,
      bullets(these.filter((finding) => !inFull.has(finding)).map(heading)),
      ...these
        .filter((finding) => inFull.has(finding))
        .map((finding) => blocks(`##### ${heading(finding)}`, wholeOf(finding))),
    );
  });
}

const wholeOf = (finding: JudgedFinding): string => blocks(codeBlock(finding.quote), findingBody(finding, false));

function footnote({ lenses, leftOut, dropped }: ReviewRecord): string {
  const notes = [
    lenses && `Lenses: ${inline(lenses.join(', ')) || 'none'}.`,
    leftOut && `Not reviewed, as generated, lock or binary files: ${inline(leftOut)}.`,
    dropped > 0 && `${counted(dropped, 'other candidate')} fell away as misquoted, refuted or repeated.`,
  ].filter(Boolean);
  return notes.length > 0 ? `<sub>${notes.join(' ')}</sub>` : '';
}

/** `attached` are the findings that have an inline comment. Other new ones stand here in full, as far as there is room. */
export function reviewText(review: ReviewRecord, attached: JudgedFinding[]): string {
  const { findings, gaps, closed } = review;
  const listed = findings.slice(0, MAX_LISTED_FINDINGS);
  const unlisted = findings.length - listed.length;
  const settled = closed.map(({ title, how }) => `${how === 'resolved' ? 'Resolved' : 'Withdrawn'}: ${inline(title)}`);
  const doubts = doubtsOf({ findings: listed }).map(
    ({ why, finding }) => `${DOUBT_WORDS[why]}: ${inline(finding.title)}`,
  );
  const textWith = (inFull: Set<JudgedFinding>): string =>
    blocks(
      `### Review ${review.round} of ${shortSha(review.head)}: ${reviewInBrief(review)}`,
      gaps.length > 0 && blocks('**This review is incomplete, so it clears nothing.**', bullets(gaps.map(inline))),
      doubts.length > 0 && blocks('**A person has to decide.**', bullets(doubts)),
      ...findingSections(listed, inFull),
      unlisted > 0 && `And ${counted(unlisted, 'more finding')}, of no greater weight.`,
      settled.length > 0 && blocks('#### Closed', bullets(settled)),
      footnote(review),
    );

  const inFull = new Set<JudgedFinding>();
  let room = MAX_BODY - 1000 - textWith(inFull).length;
  for (const finding of listed.filter((one) => !attached.includes(one) && !one.tried)) {
    const { length } = wholeOf(finding);
    if (length > room) continue;
    inFull.add(finding);
    room -= length;
  }
  return textWith(inFull);
}

export function reviewBody(review: ReviewRecord, attached: JudgedFinding[]): string {
  return `${marks('review', review)}\n${reviewText(review, attached)}`;
}

/** Tools that follow the rounds read a pull request's comments, among which a review is not listed. */
export function roundComment(review: ReviewRecord): string {
  return `${marks('round', review)}\n<sub>Review ${review.round} of ${shortSha(review.head)}: ${reviewInBrief(review)}.</sub>`;
}
