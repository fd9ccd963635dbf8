import type { Check } from '../core/checks/checks.js';
import type { Gate } from '../core/ledger/ledger.js';
import type { PlanRecord } from '../core/plan/plan.js';
import type { Answered } from '../core/question/schema.js';
import type { Wording } from '../core/wording.js';
import { withoutCheckboxes } from '../text/escape/boxes.js';
import { codeSpan, inline, prose } from '../text/escape.js';
import { diagnosisBlocks } from './diagnosis.js';
import { keptCommitsBlock } from './earlier-commits.js';
import { proposedTestBlock } from './intake.js';
import { blocks, bullets, counted, link } from './markdown.js';
import { approvalRequestLine } from './mentions.js';
import { answeredText } from './question.js';
import { chosenItemLine } from './umbrella.js';

function criteriaBlocks({ criteria, criteriaFrom, coverage }: PlanRecord): string[] {
  const heading = '### Criteria';
  const source = criteriaFrom === 'model' ? "A model drew these from the issue's text." : '';
  if (!coverage.ran) {
    const unchecked = criteria.map((criterion) => `- ${inline(criterion)}`);
    if (coverage.needless) return [heading, source, `${unchecked.join('')} → the plan's only task`];
    return [heading, `**The plan was not checked against criteria:** ${inline(coverage.why)}`, ...inGroups(unchecked)];
  }
  const lines = criteria.map((criterion, index) => {
    const { task = null, note = '' } = coverage.tasks[index] ?? {};
    // Not a task list: ticking a box would edit the comment, which voids the plan.
    if (task !== null) return `- ✅ ${inline(criterion)} → task ${task}`;
    return `- ❌ ${inline(criterion)} → **MISSING**${note && `: ${inline(note)}`}`;
  });
  return [heading, source, ...inGroups(lines)];
}

function gapNote({ coverage }: PlanRecord): string | false {
  const missed = coverage.ran ? coverage.tasks.filter(({ task }) => task === null).length : 0;
  return missed > 0 && `⚠️ **No task covers ${counted(missed, 'criterion', 'criteria')}.** See the list below.`;
}

const MAX_MISSING = 10;

function missingFilesNote(sentences: string[]): string | false {
  const more = sentences.length > MAX_MISSING ? [`and ${sentences.length - MAX_MISSING} more`] : [];
  const list = bullets([...sentences.slice(0, MAX_MISSING).map(inline), ...more]);
  return (
    sentences.length > 0 && blocks('⚠️ **Some files could not be fetched,** so checks that need them will fail.', list)
  );
}

/** Splits a long list into several blocks, so that it can be spread over comments. */
function inGroups(lines: string[], size = 10): string[] {
  return Array.from({ length: Math.ceil(lines.length / size) }, (_, group) =>
    lines.slice(group * size, (group + 1) * size).join('\n'),
  );
}

function checkDetails({ cwd, paths, report, timeout }: Check): string {
  const details = [
    cwd && `in ${codeSpan(cwd)}`,
    paths && `when ${paths.map(codeSpan).join(', ')} change`,
    report && `reporting to ${report.map(codeSpan).join(', ')}`,
    timeout && `within ${timeout}`,
  ].filter(Boolean);
  return details.length > 0 ? ` (${details.join(', ')})` : '';
}

function commandBlocks({ plan, configured }: PlanRecord): string[] {
  const source = configured.checks ? 'From the configuration.' : 'Chosen by the planner.';
  return [
    '### Checks',
    `${source} The implementer cannot drop or alter them.`,
    ...inGroups([
      ...plan.setup.map((command) => `- Setup: ${codeSpan(command)}`),
      ...plan.checks.map((check) => `- ${inline(check.name)}: ${codeSpan(check.run)}${checkDetails(check)}`),
      ...plan.ciOnly.map((what) => `- Left to CI: ${inline(what)}`),
    ]),
  ];
}

function protectedNote({ plan }: PlanRecord, isProtected: (path: string) => boolean, wording: Wording): string {
  const paths = [...new Set(plan.tasks.flatMap(({ files }) => files))].filter(isProtected).slice(0, 10);
  if (paths.length === 0) return '';
  return `**Only a person may push ${paths.map(codeSpan).join(', ')},** so this plan ends in a patch for you to apply, and not in a ${wording.pullRequest}.`;
}

function howToApprove(gate: Gate, runUrl: string | null): string {
  return {
    environment: `**To approve or reject,** use ${link('Review deployments in the run', runUrl)}. What you write there goes to the implementer, or, with a rejection, into a new plan.`,
    comment:
      '**To approve,** comment `/fix-issue approve`; any text after it goes to the implementer. For a different plan, comment `/fix-issue plan` and say what should change.',
    terminal: '',
    none: 'This repository has turned approval off, so the work starts now.',
  }[gate];
}

/** Renders the plan, in blocks that each fit a comment. It shows everything that the implementer will be told. */
export function planBlocks(
  record: PlanRecord,
  context: {
    gate: Gate;
    runUrl: string | null;
    wording: Wording;
    isProtected: (path: string) => boolean;
    mention?: string | null;
    answered?: Answered | undefined;
    /** How many files an earlier attempt's commits change, if there are any. */
    keptFiles?: number;
    /** A sentence for each submodule or group of LFS files that the tests will lack. */
    missingFiles?: string[];
  },
): string[] {
  const { plan, type, base, title } = record;
  const approaches = plan.approaches.map(
    ({ name, tradeoff, chosen }) =>
      `${chosen ? '**Chosen:** ' : 'Not chosen: '}${inline(name.replace(/\.$/, ''))}. ${inline(tradeoff)}`,
  );
  const tasks = plan.tasks.flatMap(({ title, detail, tests, files }, index) => [
    blocks(`#### ${index + 1}. ${inline(title)}`, prose(detail)),
    blocks(tests && `**Tests:** ${inline(tests)}`, files.length > 0 && `**Files:** ${files.map(codeSpan).join(', ')}`),
  ]);
  const asksApproval = context.gate === 'environment' || context.gate === 'comment';
  return [
    `## Plan: ${inline(title)}`,
    `<sub>${type} · onto ${codeSpan(base)} · ${counted(plan.tasks.length, 'task')}</sub>`,
    asksApproval && approvalRequestLine(context.mention),
    gapNote(record),
    missingFilesNote(context.missingFiles ?? []),
    record.item &&
      `${chosenItemLine(record.item)}\n\nThe issue lists separate items, and each gets a ${context.wording.pullRequest} of its own.`,
    prose(plan.summary),
    context.answered && answeredText(context.answered),
    context.keptFiles !== undefined &&
      keptCommitsBlock(context.keptFiles, { diagnosed: record.diagnosis !== undefined }),
    ...(record.diagnosis ? diagnosisBlocks(record.diagnosis, context.gate) : []),
    plan.rootCause && blocks('### Root cause', prose(plan.rootCause)),
    approaches.length > 0 && blocks('### Approach', bullets(approaches)),
    '### Tasks',
    ...tasks,
    (plan.interfaces ?? []).length > 0 && blocks('### Interfaces', bullets((plan.interfaces ?? []).map(inline))),
    record.proposedTest && proposedTestBlock(record.proposedTest),
    ...criteriaBlocks(record),
    ...commandBlocks(record),
    plan.risks.length > 0 && blocks('### Risks', bullets(plan.risks.map(inline))),
    protectedNote(record, context.isProtected, context.wording),
    asksApproval && '---',
    howToApprove(context.gate, context.runUrl),
    asksApproval && "<sub>Editing this plan, or the issue's title or text, voids it.</sub>",
  ]
    .filter((block): block is string => Boolean(block))
    .map(withoutCheckboxes);
}
