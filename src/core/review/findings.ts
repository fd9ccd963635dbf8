// A finding at each step: a lens reports a `Finding`, which becomes a `Candidate` for the judge. The judge's `Ruling`
// drops it, or makes it a `JudgedFinding`.

import { z } from 'zod';
import { withoutWhitespace } from '../../text/whitespace.js';
import { text } from '../bounded-text.js';
import { ObjectId } from '../digest.js';
import { Stored } from '../store.js';
import { BlindTest } from './blind-tests.js';
import { Lens } from './lenses.js';

export const Severity = z.enum(['CRITICAL', 'HIGH', 'MEDIUM', 'LOW']);
const Confidence = z.int().min(0).max(100);

/** A repro that we can run. */
export const Script = z.object({
  run: text(1500).describe(
    'Bash, run at the root of a throw-away copy after the setup. It may add files, which need no cleaning up, but leaves the code as it is. It exits 0 only if the code is right.',
  ),
  shows: text(200).describe('Text from one line of its output that is printed only if the fault is real.'),
});
export type Script = z.infer<typeof Script>;

export const ReproRun = Script.extend({
  /**
   * `passed` means that it exited 0 and showed nothing, which a faulty script may do too. It is `not reproduced` only
   * if the script is known to work as a test: it ran to its end here, and on another commit it showed the fault and
   * failed.
   */
  outcome: z.enum(['reproduced', 'not reproduced', 'passed', 'could not be run']),
  output: z.string(),
});
export type ReproRun = z.infer<typeof ReproRun>;

export const Finding = z.object({
  title: text(160),
  file: text(300),
  line: z.int().min(1),
  quote: text(1000).describe('The code at fault, copied exactly from that file: a line or a few, no diff markers.'),
  explanation: text(2000).describe('What goes wrong, for whom, and what would fix it.'),
  suggestion: z
    .string()
    .max(1000)
    .nullish()
    .describe(
      'Only if `quote` is whole lines, at most six, and rewriting them is the whole fix: the new lines, indented as in the file. People commit it with a click.',
    ),
  rule: text(600)
    .nullable()
    .describe(
      'The written rule that is broken or the claim that is untrue, word for word, and where it stands. Else null.',
    ),
  repro: text(1500).nullable().describe('A command, test or input that shows it, and the wrong result. Or null.'),
  script: Script.nullish().describe('The repro in a form that the harness can run, if it has one.'),
  noReproBecause: text(400).nullable().describe('Why there is no repro. Null when there is one.'),
  basis: z.enum(['TRACED', 'INFERRED']).describe('INFERRED if it rests on an outside API that you could not read.'),
  severity: Severity,
  confidence: Confidence,
});
export type Finding = z.infer<typeof Finding>;

export const Candidate = Finding.extend({
  id: z.string().regex(/^[\w.-]+$/),
  lens: Lens,
  /** With the indentation that it has in the file. */
  quote: z.string(),
  /** Whether its line is in the diff, where a comment can be attached. */
  inDiff: z.boolean(),
  /** The last line that its suggestion replaces. Absent when it has none that can be applied as it is. */
  lastLine: z.int().optional(),
  /** The result of running its repro on this head. */
  ran: ReproRun.optional(),
  /** The commit on which its script showed the fault and failed. */
  scriptFailedOn: ObjectId.optional(),
  /** For a finding of the tester: the test that fails. It takes the place of a quotation and a script. */
  test: BlindTest.optional(),
  /** It was raised on an earlier commit and never judged, and the code that it quotes has changed since. */
  outdated: z.boolean().optional(),
  /** Where its text is stored, while that must stay out of the ledger. */
  withheld: Stored.optional(),
  /** For a finding from an earlier round: what each fix since then said about it. */
  tried: z.array(z.object({ outcome: z.enum(['fixed', 'disputed']), evidence: z.string() })).optional(),
});
export type Candidate = z.infer<typeof Candidate>;

export const Ruling = z.object({
  id: z.string(),
  evidence: text(1200).describe('What you read that settles it, citing file:line.'),
  duplicateOf: z
    .string()
    .nullable()
    .describe('For DUPLICATE: the id of the finding to keep, or of the dismissed one. Else null.'),
  conflictsWith: z
    .string()
    .nullish()
    .describe('Only if another finding stands too, and no change could satisfy both: its id. A person then decides.'),
  suggestionIsRight: z
    .boolean()
    .nullish()
    .describe('Only for a finding with a suggestion: true if applying just that fixes the fault and breaks nothing.'),
  acceptedBy: z
    .string()
    .nullish()
    .describe('Only if a note plainly accepts this behaviour here: its id, such as note-1. Else null.'),
  verdict: z.enum(['CONFIRMED', 'PLAUSIBLE', 'REFUTED', 'DUPLICATE', 'RESOLVED']),
  severity: Severity,
  confidence: Confidence,
});
export type Ruling = z.infer<typeof Ruling>;

export const Weight = z.enum(['must-fix', 'should-fix', 'nit', 'unconfirmed']);
export type Weight = z.infer<typeof Weight>;

/** Why a finding stands although a note accepts it. Only a person can dismiss such a finding. */
export const NoteObstacle = z.enum(['critical', 'test', 'security', 'unmerged']);
export type NoteObstacle = z.infer<typeof NoteObstacle>;

export const JudgedFinding = Candidate.extend({
  verdict: z.enum(['CONFIRMED', 'PLAUSIBLE']),
  evidence: z.string(),
  weight: Weight,
  /** The id of a finding that asks for the opposite. */
  conflictsWith: z.string().optional(),
  /** It is about security, and the fixer or the judge denies it. */
  disputed: z.boolean().optional(),
  /** A note that accepts it, and why it stands all the same. */
  despiteNote: z.object({ note: z.string(), obstacle: NoteObstacle }).optional(),
  /** The tester's failing tests whose own findings repeat this one. */
  failedTests: z.array(BlindTest.pick({ id: true, title: true, because: true })).optional(),
  /** Set on a placeholder for findings that the ledger lacks. `searched` is whether their threads were looked for. */
  unrecorded: z.object({ count: z.int(), since: z.int(), searched: z.boolean() }).optional(),
});
export type JudgedFinding = z.infer<typeof JudgedFinding>;

/** Why a set of rulings cannot be used, or undefined when it can. */
export function problemInRulings(
  candidates: Candidate[],
  rulings: Ruling[],
  dismissed: string[] = [],
): string | undefined {
  const ids = candidates.map(({ id }) => id);
  if (rulings.length !== ids.length || !ids.every((id) => rulings.some((ruling) => ruling.id === id))) {
    return `Give exactly one ruling for each of ${ids.join(', ')}.`;
  }
  for (const { id, tried, test, ran } of candidates) {
    const verdict = rulings.find((ruling) => ruling.id === id)?.verdict;
    if (tried && verdict === 'DUPLICATE') return `${id} is from an earlier round: keep it, and mark the newer one.`;
    if (!tried && verdict === 'RESOLVED') return `${id} is new, so it cannot be RESOLVED.`;
    if (test && ran?.outcome === 'reproduced' && verdict === 'RESOLVED')
      return `The test of ${id} still fails. Rule REFUTED if the test is wrong, and CONFIRMED if the change is.`;
  }
  const resolved = rulings.filter(({ verdict }) => verdict === 'RESOLVED').map(({ id }) => id);
  const lost = rulings.find(
    ({ verdict, duplicateOf }) => verdict === 'DUPLICATE' && resolved.includes(duplicateOf ?? ''),
  );
  if (lost)
    return `${lost.id} was found in the code as it stands, so it cannot repeat one that is RESOLVED. Rule on it.`;
  const kept = [...dismissed, ...rulings.filter(({ verdict }) => verdict !== 'DUPLICATE').map(({ id }) => id)];
  const orphan = rulings.find(
    ({ verdict, duplicateOf }) => verdict === 'DUPLICATE' && !kept.includes(duplicateOf ?? ''),
  );
  return orphan && `${orphan.id} must be a duplicate of a finding that is not itself a duplicate.`;
}

/** A repro that is known to work as a test, and passes, settles its finding whatever any model says. */
export function settledByRepro({ id, ran, tried, severity, scriptFailedOn, test }: Candidate): Ruling | undefined {
  if (ran?.outcome !== 'not reproduced') return undefined;
  const verdict = tried && (scriptFailedOn || tried.at(-1)?.outcome === 'fixed') ? 'RESOLVED' : 'REFUTED';
  const evidence = `Its ${test ? 'test' : 'script shows the fault and'} fails on ${scriptFailedOn ? 'an earlier commit' : 'the base'}, and passes on this commit.`;
  return { id, verdict, evidence, duplicateOf: null, severity, confidence: 0 };
}

/**
 * The confirmed and plausible findings, worst first. The judge advises, but the confidence range and the weight are
 * decided here.
 */
export function applyRulings(candidates: Candidate[], rulings: Ruling[]): JudgedFinding[] {
  const upheld = candidates.flatMap((candidate): JudgedFinding[] => {
    const ruling = rulings.find(({ id }) => id === candidate.id);
    if (ruling?.verdict !== 'CONFIRMED' && ruling?.verdict !== 'PLAUSIBLE') return [];
    const { verdict, severity, evidence } = ruling;
    const confidence = verdict === 'CONFIRMED' ? Math.max(ruling.confidence, 85) : Math.min(ruling.confidence, 79);
    const repeats = rulings.filter((other) => other.verdict === 'DUPLICATE' && other.duplicateOf === candidate.id);
    const sources = candidates.filter(({ id }) => [ruling, ...repeats].some((one) => one.id === id));
    const isOnScope = sources.some(({ lens }) => lens === 'scope');
    const failsTest = severity !== 'LOW' && sources.some(({ test, ran }) => test && ran?.outcome === 'reproduced');
    // A change that is not what it claims to be must be fixed, however small the harm. So must one that fails a sound
    // test, even on a rare input.
    const weight = weightOf(isOnScope || failsTest ? 'HIGH' : severity, confidence);
    const isOffered = verdict === 'CONFIRMED' && ruling.suggestionIsRight;
    const withoutSuggestion = isOffered ? {} : { suggestion: undefined, lastLine: undefined };
    const others = sources.flatMap(({ id, test, ran }) =>
      id !== candidate.id && test && ran?.outcome === 'reproduced'
        ? { id: test.id, title: test.title, because: test.because }
        : [],
    );
    const failedTests = others.length > 0 ? others : undefined;
    return [{ ...candidate, ...withoutSuggestion, verdict, severity, confidence, evidence, weight, failedTests }];
  });
  const rank = ({ weight, severity }: JudgedFinding): number =>
    Weight.options.indexOf(weight) * 10 + Severity.options.indexOf(severity);
  return upheld.sort((a, b) => rank(a) - rank(b));
}

function weightOf(severity: Finding['severity'], confidence: number): Weight {
  if (confidence < 80) return 'unconfirmed';
  if (severity === 'CRITICAL' || severity === 'HIGH') return 'must-fix';
  return severity === 'MEDIUM' ? 'should-fix' : 'nit';
}

/** The line on which a quotation starts, choosing the match nearest the claimed line. Whitespace is ignored. */
export function locateQuote(content: string, quote: string, claimedLine: number): number | undefined {
  const needle = withoutWhitespace(quote);
  if (!needle) return undefined;
  const lines = content.split('\n').map(withoutWhitespace);
  const haystack = lines.join('');
  let best: number | undefined;
  let line = 0;
  let lineEnd = 0;
  for (let at = haystack.indexOf(needle); at >= 0; at = haystack.indexOf(needle, at + 1)) {
    while (lineEnd <= at) lineEnd += lines[line++]?.length ?? 0;
    if (best === undefined || Math.abs(line - claimedLine) < Math.abs(best - claimedLine)) best = line;
  }
  return best;
}
