import { z } from 'zod';
import { cutEnd } from '../../text/cut.js';
import { withoutWhitespace } from '../../text/whitespace.js';
import { digestOf } from '../digest.js';
import type { Command } from '../ledger/command.js';
import type { Work } from '../ledger/ledger.js';
import { type Candidate, Severity } from './findings.js';

/** A finding that was dismissed or withdrawn. It no longer counts, on this head or any later one. */
export const Dismissed = z.object({
  file: z.string(),
  title: z.string(),
  /** A digest of the lens and the quoted code. */
  print: z.string(),
  severity: Severity,
  by: z.string(),
  /** Format 1 did not store these three. The last two let the judge recognise the finding when it is reworded. */
  id: z.string().optional(),
  quote: z.string().optional(),
  explanation: z.string().optional(),
  /** Why the maintainer dismissed it, if they said. */
  reason: z.string().optional(),
  lens: z.string().optional(),
  /** Set if the judge withdrew it. `by` is then the maintainer whose reply it answered. */
  withdrawn: z.object({ reason: z.string() }).optional(),
});
export type Dismissed = z.infer<typeof Dismissed>;

export interface Dismissal {
  id: string;
  by: string;
  reason?: string | undefined;
  withdrawn?: Dismissed['withdrawn'];
}

const MAX_QUOTE = 250;
const MAX_EXPLANATION = 400;
const MAX_REASON = 400;
const MAX_LISTED = 30;
/** A finding's id, as the next word of a command. */
const LEADING_ID = /^[\w-]+-\d+(?:\.\d+)*(?=[.:;]?(?:[\s,`]|$))/;

const fingerprintOf = ({ lens, quote }: Pick<Candidate, 'lens' | 'quote'>): string =>
  digestOf(lens, withoutWhitespace(quote)).slice(0, 12);

export const hasSameFileAndTitle = (
  one: Pick<Candidate, 'file' | 'title'>,
  other: Pick<Candidate, 'file' | 'title'>,
): boolean => one.file === other.file && one.title.toLowerCase() === other.title.toLowerCase();

/**
 * Whether two findings have the same title and code. Both are needed: a line can have two faults, and a title can fit
 * two lines.
 */
export const isRepeatOf = (one: Candidate, other: Candidate): boolean =>
  hasSameFileAndTitle(one, other) &&
  one.line === other.line &&
  withoutWhitespace(one.quote) === withoutWhitespace(other.quote);

/** The name by which the judge refers to a dismissal. */
export const dismissalId = (index: number): string => `dismissed-${index + 1}`;

/** Moves these findings from the review to the work's dismissed findings. */
export function withDismissed(work: Work, dismissals: Dismissal[]): Work {
  const { review } = work;
  const dismissedBy = new Map(dismissals.map(({ id, by }) => [id, by]));
  const reasons = new Map(dismissals.map(({ id, reason }) => [id, cutEnd(reason ?? '', MAX_REASON) || undefined]));
  const gone = (review?.findings ?? []).flatMap((finding): Dismissed[] => {
    const { id, file, title, severity, lens } = finding;
    const by = dismissedBy.get(id);
    if (!by) return [];
    const text = { quote: cutEnd(finding.quote, MAX_QUOTE), explanation: cutEnd(finding.explanation, MAX_EXPLANATION) };
    const { withdrawn } = dismissals.findLast((dismissal) => dismissal.id === id) ?? {};
    const withdrawal = withdrawn && { withdrawn: { reason: cutEnd(withdrawn.reason, MAX_EXPLANATION) } };
    return [
      {
        file,
        title,
        print: fingerprintOf(finding),
        severity,
        by,
        id,
        lens,
        ...text,
        reason: reasons.get(id),
        ...withdrawal,
      },
    ];
  });
  if (!review || gone.length === 0) return work;
  const findings = review.findings.filter(({ id }) => !dismissedBy.has(id));
  return { ...work, review: { ...review, findings }, dismissed: [...(work.dismissed ?? []), ...gone] };
}

/**
 * The dismissal of exactly this finding: the same code, with the same title or explanation. The judge decides whether a
 * reworded finding is the same.
 */
export function dismissalOf(finding: Candidate, dismissed: Dismissed[] = []): Dismissed | undefined {
  const isSameCode = ({ print, quote }: Dismissed): boolean =>
    print === fingerprintOf(finding) ||
    (Boolean(quote) && withoutWhitespace(quote ?? '') === withoutWhitespace(finding.quote));
  const isSameExplanation = ({ file, explanation }: Dismissed): boolean =>
    file === finding.file && explanation === cutEnd(finding.explanation, MAX_EXPLANATION);
  return dismissed.find((old) => isSameCode(old) && (hasSameFileAndTitle(old, finding) || isSameExplanation(old)));
}

const locationOf = ({ file, line }: Candidate): string => `${file}:${line}`;

function listFindings(findings: Candidate[]): string {
  const lines = findings
    .slice(0, MAX_LISTED)
    .map((finding) => `- \`${finding.id}\` at \`${locationOf(finding)}\`: ${finding.title.replace(/\s+/g, ' ')}`);
  const more = findings.length - lines.length;
  return `${lines.join('\n')}${more > 0 ? `\n- and ${more} more, whose ids are in the review` : ''}`;
}

/**
 * Applies `/fix-issue dismiss`, which lists findings by location or id, and then may give a reason. A string result
 * says why nothing was dismissed.
 */
export function applyDismissCommand(work: Work, { words, by }: Command): Work | string {
  const findings = work.review?.findings ?? [];
  if (findings.length === 0) return 'There is no open finding to dismiss.';
  const ids: string[] = [];
  let reason = words;
  for (let rest = words; ; ) {
    rest = rest.replace(/^(?:[\s,`]|and\b)+/, '');
    const isNamed = (location: string): boolean =>
      rest.startsWith(location) && !/^\d/.test(rest.slice(location.length));
    const atLocation = findings.filter((finding) => isNamed(locationOf(finding)));
    if (atLocation.length > 1) {
      return `Several findings are at that location, so nothing was dismissed. Give the id of each that you mean:\n\n${listFindings(atLocation)}`;
    }
    const name = atLocation[0] ? locationOf(atLocation[0]) : LEADING_ID.exec(rest)?.[0];
    // A reason may begin with a word such as "UTF-8".
    if (!name || !(name.includes('.') || atLocation[0] || findings.some(({ id }) => id === name.toLowerCase()))) break;
    ids.push(atLocation[0]?.id ?? name.toLowerCase());
    rest = rest.slice(name.length);
    reason = rest.replace(/^`?[\s,.:;–—-]*/, '');
  }
  const unknown = ids.find((id) => !findings.some((finding) => finding.id === id));
  if (ids.length === 0 || unknown) {
    const cause = unknown ? `\`${unknown}\` is not an open finding, so nothing was dismissed. ` : '';
    return `${cause}Name a finding by its location or its id:\n\n${listFindings(findings)}`;
  }
  return withDismissed(
    work,
    ids.map((id) => ({ id, by, reason })),
  );
}
