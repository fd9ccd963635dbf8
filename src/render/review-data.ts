/** A review as JSON and as SARIF. Other programs read these, so the keys must not change. */

import { digestOf } from '../core/digest.js';
import { type Charge, totalCost } from '../core/ledger/spend.js';
import { criterionResults, type TesterReport } from '../core/review/blind-tests.js';
import type { JudgedFinding, Weight } from '../core/review/findings.js';
import { whyReviewCheckFails } from '../core/review/review-check.js';
import type { ReviewRecord } from '../core/review/review-record.js';
import { suggestedText } from '../core/review/suggestion.js';
import { unresolvedFindings } from '../core/review/unresolved.js';
import { withoutWhitespace } from '../text/whitespace.js';

function suggestionOf({
  suggestion,
  line,
  lastLine,
}: JudgedFinding): { line: number; lastLine: number; text: string } | null {
  return suggestion && lastLine ? { line, lastLine, text: suggestedText(suggestion) } : null;
}

function testerData(report: TesterReport): object {
  return {
    why: report.why ?? null,
    criteria: criterionResults(report).map(({ criterion, result }) => ({ criterion, result })),
    tests: report.tests.map(({ title, criteria, status }) => ({ title, criteria, status })),
  };
}

export function reviewData(review: ReviewRecord, charges: Charge[]): Record<string, unknown> {
  const unresolved = unresolvedFindings(review);
  return {
    version: 1,
    head: review.head,
    complete: review.gaps.length === 0,
    clean: !whyReviewCheckFails(review, 'must-fix'),
    gaps: review.gaps,
    lenses: review.lenses ?? [],
    leftOut: review.leftOut ?? null,
    lockFiles: review.lockFiles ?? null,
    outsideLenses: review.outsideLenses ?? null,
    since: review.since?.head ?? null,
    findings: review.findings.map((finding) => {
      const { id, lens, weight, severity, verdict, confidence, basis, title, file, line } = finding;
      const { quote, explanation, rule, repro, evidence, ran } = finding;
      return {
        ...{ id, lens, weight, severity, verdict, confidence, basis, title, file, line },
        ...{ quote, explanation, rule, repro, evidence },
        reproduced: ran?.outcome === 'reproduced',
        doubt: unresolved.find((entry) => entry.finding === finding)?.why ?? null,
        suggestion: suggestionOf(finding),
      };
    }),
    dropped: review.droppedFindings ?? [],
    answers: review.answers?.map(({ finding, outcome, text = null }) => ({ finding, outcome, text })),
    tester: review.tester ? testerData(review.tester) : null,
    cost: totalCost(charges),
  };
}

const LEVELS: Record<Weight, string> = {
  'must-fix': 'error',
  'should-fix': 'warning',
  nit: 'note',
  unconfirmed: 'note',
};

/** Escapes a SARIF message, in which braces are placeholders and `[text](target)` is a link. */
const message = (text: string): { text: string } => ({ text: text.replace(/[{}]/g, '$&$&').replaceAll('](', '] (') });

function sarifResult(finding: JudgedFinding): object {
  const { lens, weight, severity, confidence, verdict, title, explanation, file, line, quote } = finding;
  const artifactLocation = { uri: file.toWellFormed().split('/').map(encodeURIComponent).join('/') };
  const suggestion = suggestionOf(finding);
  // A region without columns excludes its last line break, so the inserted text has none either.
  const replacements = suggestion && [
    { deletedRegion: { startLine: line, endLine: suggestion.lastLine }, insertedContent: { text: suggestion.text } },
  ];
  return {
    ruleId: lens,
    level: LEVELS[weight],
    message: message(`${weight === 'unconfirmed' ? 'Not confirmed: ' : ''}${title}\n\n${explanation}`),
    locations: [{ physicalLocation: { artifactLocation, region: { startLine: line } } }],
    partialFingerprints: { 'quotedCode/v1': digestOf(`${lens} ${file} ${withoutWhitespace(quote)}`) },
    ...(replacements && { fixes: [{ artifactChanges: [{ artifactLocation, replacements }] }] }),
    properties: { weight, severity, verdict, confidence },
  };
}

/** SARIF 2.1.0, with a rule for each lens. An incomplete review is reported as an unsuccessful run. */
export function reviewSarif({ findings, gaps, lenses = [] }: ReviewRecord): object {
  const rules = [...new Set([...lenses, ...findings.map(({ lens }) => lens)])].map((lens) => ({
    id: lens,
    shortDescription: { text: `Review for ${lens}` },
    fullDescription: { text: `What a model found through the ${lens} lens, and a second model did not refute.` },
    help: { text: 'The message says what goes wrong, and what would fix it.' },
  }));
  const toolExecutionNotifications = gaps.map((gap) => ({ level: 'error', message: message(gap) }));
  return {
    $schema: 'https://json.schemastore.org/sarif-2.1.0.json',
    version: '2.1.0',
    runs: [
      {
        tool: { driver: { name: 'fix-issue', rules } },
        invocations: [{ executionSuccessful: gaps.length === 0, toolExecutionNotifications }],
        results: findings.map(sarifResult),
      },
    ],
  };
}
