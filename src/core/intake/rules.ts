// The rules for sorting a new issue, which users know as triage. The model advises, and these rules decide.

import { z } from 'zod';
import { text } from '../bounded-text.js';
import { type LabelNames, sameLabel, TRIAGE_LABELS } from '../ledger/labels.js';
import { Classification, ProposedTest } from '../plan/plan.js';

export const IntakeOutcome = z.enum(TRIAGE_LABELS);
export type IntakeOutcome = z.infer<typeof IntakeOutcome>;

const Id = z.string().max(200).describe('The id of one of the `other` sections, exactly as it stands there.');

/** What the model submits. */
export const IntakeAdvice = z.object({
  ...Classification.shape,
  summary: text(700).describe('What is wrong or wanted, and when it shows, in two or three plain sentences.'),
  duplicate: z
    .object({
      id: Id,
      why: text(300).describe('For the author: what the two share.'),
      confidence: z.enum(['low', 'medium', 'high']),
    })
    .nullable()
    .describe('The other issue that is most nearly the same. Null if none is worth a look.'),
  blockers: z.array(z.object({ id: Id, why: text(300).describe('Why it has to come first.') })).max(5),
  upstream: z
    .object({ repository: z.string().max(200), title: text(150), body: text(4000) })
    .nullable()
    .describe('An issue to file in another project. Null unless you have been told that you may.'),
  questions: z.array(text(300)).max(5).describe('For the author. Empty if work could start without the answers.'),
  forAPerson: text(300).nullable().describe('What a maintainer has to decide before any work starts, or null.'),
  test: ProposedTest.nullable(),
});
export type IntakeAdvice = z.infer<typeof IntakeAdvice>;

/** An existing issue or pull request, and how we found it. A triage links to nothing else. */
export interface CandidateIssue {
  /** As the forge links it, such as `#12` or `octo/tools#12`. */
  id: string;
  /** Null in another repository. */
  number: number | null;
  title: string;
  body: string;
  open: boolean;
  isPull: boolean;
  from: ('search' | 'text' | 'dependency' | 'earlier')[];
}

const Link = z.object({ id: z.string(), why: z.string() });

export const IntakeVerdict = Classification.extend({
  outcome: IntakeOutcome,
  summary: z.string(),
  original: Link.extend({ number: z.int(), open: z.boolean(), close: z.boolean() }).nullable(),
  /** An issue that is similar, but not a duplicate. */
  related: z.string().nullable(),
  blockers: z.array(Link),
  /** Earlier blockers that have been closed. */
  cleared: z.array(z.string()),
  questions: z.array(z.string()),
  forAPerson: z.string().nullable(),
  test: ProposedTest.nullable(),
});
export type IntakeVerdict = z.infer<typeof IntakeVerdict>;

/**
 * What a triage stores in its comment. It is separate from the ledger, so that nothing a stranger causes can be
 * mistaken for work.
 */
export const IntakeRecord = IntakeVerdict.extend({
  /** A digest of everything that was read on the issue, so that the same text is never paid for twice. */
  digest: z.string(),
  /** The comment that asked for it. */
  command: z.int().nullable(),
  /** The id of the newest label event that it had seen. */
  heard: z.int(),
  /** Every question that the author has been asked. */
  asked: z.array(z.string()),
  /** The issue that it filed upstream. */
  filed: z.string().nullable(),
  /** What could not be done. We write these sentences, not the model. */
  gaps: z.array(z.string()),
});
export type IntakeRecord = z.infer<typeof IntakeRecord>;

export interface IntakeFacts {
  number: number;
  candidates: CandidateIssue[];
  earlier: IntakeRecord | undefined;
  commanded: boolean;
}

/** The types of issue that can be `ready-to-code` without a maintainer's decision. */
const READY_TO_CODE_TYPES: readonly Classification['type'][] = ['bug', 'docs', 'performance'];

const findCandidate = (candidates: CandidateIssue[], id: string | undefined): CandidateIssue | undefined =>
  candidates.find((candidate) => candidate.id.toLowerCase() === id?.trim().toLowerCase().replace(/^\d/, '#$&'));

/**
 * The issue that this one duplicates. Only an older issue counts, so that two are never closed as duplicates of each
 * other.
 */
function originalOf({ duplicate }: IntakeAdvice, { number, candidates }: IntakeFacts): IntakeVerdict['original'] {
  const other = findCandidate(candidates, duplicate?.id);
  if (!duplicate || duplicate.confidence === 'low' || !other?.from.includes('search')) return null;
  if (other.isPull || other.number === null || other.number >= number) return null;
  // If the original is closed, the bug may have come back, so this issue stays open.
  const close = duplicate.confidence === 'high' && other.open;
  return { id: other.id, number: other.number, why: duplicate.why, open: other.open, close };
}

function blockersOf(advice: IntakeAdvice, { candidates, earlier }: IntakeFacts): IntakeVerdict['blockers'] {
  return candidates.flatMap((candidate) => {
    const advised = advice.blockers.find(({ id }) => findCandidate(candidates, id) === candidate);
    const certain = candidate.from.includes('dependency') || candidate.id === earlier?.filed;
    return candidate.open && (advised || certain) ? [{ id: candidate.id, why: advised?.why ?? '' }] : [];
  });
}

export function decideIntake(advice: IntakeAdvice, facts: IntakeFacts): IntakeVerdict {
  const { type, title, evidence, summary } = advice;
  const { candidates, earlier, commanded } = facts;
  const original = originalOf(advice, facts);
  const blockers = original ? [] : blockersOf(advice, facts);
  // The author is asked once. After that the list can only shrink, unless a maintainer asks for a new triage.
  const mayAsk = commanded || !earlier?.asked.length;
  const questions = advice.questions.filter((question) => mayAsk || earlier?.asked.includes(question));
  const forAPerson = advice.forAPerson ?? (questions.length === 0 ? (advice.questions[0] ?? null) : null);
  const rules: [IntakeOutcome, unknown][] = [
    ['duplicate', original],
    ['blocked', blockers.length > 0],
    ['needs-info', questions.length > 0],
    ['feature', type === 'feature'],
    ['ready-to-code', READY_TO_CODE_TYPES.includes(type) && !forAPerson],
  ];
  const outcome = rules.find(([, holds]) => holds)?.[0] ?? 'triaged';
  return {
    ...{ type, title, evidence, summary, outcome, original, blockers },
    related: original ? null : (findCandidate(candidates, advice.duplicate?.id)?.id ?? null),
    cleared: (earlier?.blockers ?? [])
      .map(({ id }) => id)
      .filter((id) => findCandidate(candidates, id)?.open === false),
    questions: outcome === 'needs-info' ? questions : [],
    forAPerson: outcome === 'feature' || outcome === 'triaged' ? forAPerson : null,
    test: outcome === 'ready-to-code' ? advice.test : null,
  };
}

/** Whether people should be notified. If not, the last comment is brought up to date. */
export function shouldNotify(verdict: IntakeVerdict, earlier: IntakeRecord | undefined): boolean {
  if (verdict.outcome === 'needs-info') return verdict.questions.some((question) => !earlier?.asked.includes(question));
  return (
    verdict.outcome !== earlier?.outcome ||
    verdict.original?.id !== earlier.original?.id ||
    verdict.original?.close !== earlier.original?.close ||
    verdict.blockers.some(({ id }) => !earlier.blockers.some((known) => known.id === id))
  );
}

export interface IssueChange {
  id: number;
  kind: 'labeled' | 'unlabeled' | 'reopened';
  label: string;
  by: string;
  bot: boolean;
}

/** What people have done since the last triage, if any, that goes against it. */
export function overridingChanges(
  changes: IssueChange[],
  earlier: IntakeRecord | undefined,
  names: LabelNames,
): IssueChange[] {
  return changes.filter(({ id, kind, label, bot }) => {
    if (id <= (earlier?.heard ?? 0)) return false;
    if (kind === 'reopened') return earlier?.outcome === 'duplicate';
    const key = TRIAGE_LABELS.find((ours) => sameLabel(names[ours], label));
    return !bot && key !== undefined && (kind === 'labeled') !== (key === earlier?.outcome);
  });
}
