// Turns a stage's result into step outputs, a job summary and annotations.

import * as core from '@actions/core';
import type { StageName } from '../core/ledger/sequence.js';
import { totalCost } from '../core/ledger/spend.js';
import { mustFix } from '../core/ledger/work.js';
import type { Conclusion, Result, Value } from '../core/results/index.js';
import type { Finding } from '../core/review/findings.js';
import { panelGaps } from '../core/review/panel.js';
import { whyReviewCheckFails } from '../core/review/review-check.js';
import { endsInQuestion, type StopRecord, stopLine } from '../core/stop.js';
import { GITHUB_WORDING } from '../core/wording.js';
import { answersText } from '../render/answer.js';
import { checksTable } from '../render/checks.js';
import { stopText } from '../render/comments.js';
import { hunksText } from '../render/hunks.js';
import { blocks, bullets, folded } from '../render/markdown.js';
import { proofHeadline, proofRuns, testChangesText } from '../render/proof.js';
import { reviewText } from '../render/review.js';
import { stageLabel } from '../render/stage-label.js';
import {
  approveSummary,
  classifySummary,
  implementSummary,
  publishSummary,
  reproductionSummary,
  routeSummary,
  stageFooter,
} from '../render/stage-summary.js';
import { cutBytes } from '../text/cut.js';
import { codeSpan, inline, logText, plainLine } from '../text/escape.js';

/** What an action shows to people and to other steps, besides its `result` output. */
interface ActionOutput {
  outputs?: Record<string, string | number | boolean>;
  summary?: string;
  findings?: (Finding & { blocks: boolean })[];
}

const MAX_OUTPUT_BYTES = 60_000;
/** Few enough that the JSON is not cut. */
const MAX_HUNKS_IN_OUTPUT = 200;
const MAX_SUMMARY_BYTES = 1_000_000;

export function conclusionOutput({ outcome, report, pullUrl, charges, diagnosis }: Conclusion): ActionOutput {
  const outputs = {
    outcome,
    report,
    'pull-request-url': pullUrl ?? '',
    cost: totalCost(charges).toFixed(4),
    diagnosis: diagnosis?.ending ?? '',
  };
  return { outputs, summary: blocks('## fix-issue', report, diagnosis?.report) };
}

export function intakeOutput({ value, charges }: Result<'classify'>): ActionOutput {
  const report = value?.intake?.report ?? '';
  return {
    outputs: { triage: value?.intake?.outcome ?? '', report, cost: totalCost(charges).toFixed(4) },
    summary: report,
  };
}

export function askOutput({ value, charges }: Result<'ask'>): ActionOutput {
  return { outputs: { report: value?.report ?? '', cost: totalCost(charges).toFixed(4) } };
}

export function rememberOutput({ value }: Result<'publish'>): ActionOutput {
  return { outputs: { report: value?.report ?? '', 'pull-request-url': value?.url ?? '' }, summary: value?.report };
}

const OUTPUTS_BY_STAGE: { [N in StageName]: (value: Value<N>) => ActionOutput } = {
  route: ({ route, note }) => ({
    summary: routeSummary({ route, note }),
    outputs: {
      jobs: JSON.stringify(route?.jobs ?? []),
      issue: route?.issue.number ?? '',
      base: route?.base ?? '',
      pass: route?.pass ?? '',
      fork: Boolean(route?.reviewOrder && !route.reviewOrder.exam),
    },
  }),
  classify: ({ type, title, evidence, intake }) => ({
    outputs: { type, title: plainLine(title), evidence: plainLine(evidence), triage: intake?.outcome ?? '' },
    summary: intake?.report ?? classifySummary({ type, title, evidence }),
  }),
  plan: ({ markdown, digest }) => ({ outputs: { markdown, digest }, summary: markdown }),
  retro: ({ proposals }) => ({ outputs: { proposals } }),
  approve: ({ by, approved, words, delegated = false }) => ({
    outputs: { approver: approved ? by : '', delegated },
    summary: approveSummary({ by, approved, words }),
  }),
  implement: (change) => ({ outputs: { head: change.head }, summary: implementSummary(change) }),
  validate: ({ passed, digest, checks, proof, hunks, testChanges = [], diagnosed }) => ({
    outputs: {
      passed,
      digest,
      proof: proof?.verdict ?? '',
      untested: JSON.stringify(hunks?.untested.slice(0, MAX_HUNKS_IN_OUTPUT) ?? []),
    },
    summary: blocks(
      checks.length > 0 && blocks('## Checks', checksTable(checks)),
      proof && blocks('## Proof', proofHeadline(proof), proofRuns(proof)),
      hunksText(hunks),
      testChangesText(testChanges),
      diagnosed && reproductionSummary(diagnosed.reproduction),
    ),
  }),
  publish: ({ number, url, branch, reviewOrder, report }) => ({
    summary: report ?? publishSummary({ number, url, branch, reviewOrder }),
    outputs: { 'pull-request': number ?? '', 'pull-request-url': url ?? '', branch: branch ?? '' },
  }),
  'review-lens': (panel) => {
    const findings = panel.lenses.flatMap((lens) => lens.findings);
    const lines = findings.map(
      ({ severity, title, file, line }) => `${severity}: ${inline(title)} (${codeSpan(`${file}:${line}`)})`,
    );
    const gaps = panelGaps(panel).map(inline);
    return {
      outputs: { complete: gaps.length === 0, findings: findings.length },
      summary: blocks('## Findings, not yet judged', bullets([...gaps, ...lines]) || 'None.'),
      findings: findings.map((finding) => ({ ...finding, blocks: false })),
    };
  },
  triage: (review) => ({
    outputs: {
      complete: review.gaps.length === 0,
      clean: !whyReviewCheckFails(review, 'must-fix'),
      'must-fix': mustFix(review).length,
    },
    summary: blocks(answersText(review.answers), reviewText(review, [])),
    findings: review.findings.map((finding) => ({ ...finding, blocks: finding.weight === 'must-fix' })),
  }),
  'finalize-pr': conclusionOutput,
  // Not the answer itself: its comment can be withdrawn, and a summary cannot.
  ask: ({ answer, report }) => ({ summary: answer ? 'The answer is posted as a comment.' : inline(report) }),
};

export function stageOutput<N extends StageName>(stage: N, result: Result<N>): ActionOutput {
  const output = result.value === undefined ? {} : OUTPUTS_BY_STAGE[stage](result.value);
  const asked = (stage === 'plan' || stage === 'implement') && { asked: endsInQuestion(result.stop) };
  return { ...output, outputs: { ...output.outputs, ...asked }, summary: blocks(output.summary, stageFooter(result)) };
}

/**
 * A stage's collapsed summary, for the single-job action, where all stages share one. For `finalize-pr` it leaves out
 * the report, which is shown above.
 */
export function foldedSummary<N extends StageName>(stage: N, result: Result<N>): string {
  const output = stage === 'finalize-pr' ? stageFooter(result) : stageOutput(stage, result).summary;
  const body = blocks(output, result.stop && stopText(result.stop, GITHUB_WORDING));
  return body && folded(stageLabel(stage), body);
}

export async function writeOutput(
  { outputs = {}, summary, findings = [] }: ActionOutput,
  annotate: boolean,
): Promise<void> {
  // Escape outputs as log text, since a later step may print them.
  for (const [name, value] of Object.entries(outputs))
    core.setOutput(name, cutBytes(logText(`${value}`), MAX_OUTPUT_BYTES));
  if (summary) await core.summary.addRaw(cutBytes(summary, MAX_SUMMARY_BYTES), true).write();
  for (const { title, explanation, file, line, blocks } of annotate ? findings : []) {
    (blocks ? core.error : core.warning)(logText(explanation), {
      title: logText(title),
      file: logText(file),
      startLine: line,
    });
  }
}

export async function fail(stop: StopRecord): Promise<void> {
  if (stop.detail) core.info(logText(stop.detail));
  core.setFailed(logText(stopLine(stop, GITHUB_WORDING)));
  // Outside a job there is no summary to write to, and the message above is enough.
  await core.summary
    .addRaw(stopText(stop, GITHUB_WORDING), true)
    .write()
    .catch(() => undefined);
}
