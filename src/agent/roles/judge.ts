/**
 * The judge's three tasks: checking a plan against the criteria, ruling on findings, and deciding who caused a CI
 * failure.
 */

import { z } from 'zod';
import { text } from '../../core/bounded-text.js';
import { problemWithNotes } from '../../core/notes/rule-out.js';
import type { ShownNotes } from '../../core/notes/select.js';
import type { Plan } from '../../core/plan/plan.js';
import type { IssueText } from '../../core/results/index.js';
import type { BlindTest } from '../../core/review/blind-tests.js';
import { dismissalId } from '../../core/review/dismissal.js';
import { type Candidate, problemInRulings, type ReproRun, Ruling, Script } from '../../core/review/findings.js';
import { cutMiddle } from '../../text/cut.js';
import type { BaseHistory } from '../../workspace/git/base-history.js';
import type { Tree } from '../../workspace/tree/tree.js';
import { issueSection, joinParagraphs, notesSection, numberedList, section } from '../briefing.js';
import type { Task } from '../loop.js';
import { historyTool } from '../tools/history.js';
import { readingTools } from '../tools/reading.js';
import { type Tool, tool } from '../tools/tool.js';
import { AS_MARKDOWN, IN_ISSUE_LANGUAGE } from './output-rules.js';
import { planTextWithoutCommands } from './planner.js';
import {
  changeSections,
  claimSections,
  LOCK_SUMMARIES,
  type ReviewBrief,
  reviewTools,
  SEVERITIES,
} from './reviewer.js';
import { OUTCOME_PHRASES } from './tester.js';

const COVERAGE = `You check a plan against the criteria of the issue that it is meant to resolve, before a maintainer approves it.

The criteria are excerpts, so read each in the light of the issue. For each, name the task that will make it true when
carried out as written. Go by what a task does, not by words that it shares with the criterion. A criterion that asks for
something to stay as it is counts as covered by a task that keeps or tests it. If no task meets it, or meets only a part, it
is missing: say what is lacking, in a few words of the criterion's language.`;

const Mapping = z.object({
  criteria: z.array(
    z.object({
      criterion: z.int().describe('Its number.'),
      note: z.string().max(300).describe('What is lacking. Empty when it is covered.'),
      task: z.int().nullable().describe("The covering task's number, or null when it is missing."),
    }),
  ),
});

export function coverageTask(issue: IssueText, criteria: string[], plan: Plan): Task<z.infer<typeof Mapping>> {
  return {
    role: 'judge',
    system: COVERAGE,
    tools: [],
    result: Mapping,
    briefing: joinParagraphs(
      issueSection(issue),
      section('criteria', numberedList(criteria)),
      section('plan', planTextWithoutCommands(plan)),
    ),
    instruction: 'Map each criterion to its task.',
    objection({ criteria: mapped }) {
      if (mapped.length !== criteria.length || mapped.some(({ criterion }, index) => criterion !== index + 1)) {
        return `Give one entry for each criterion, in order from 1 to ${criteria.length}.`;
      }
      const unknown = mapped.find(({ task }) => task !== null && !plan.tasks[task - 1]);
      return unknown && `There is no task ${unknown.task}.`;
    },
  };
}

const JUDGE = `You judge what reviewers found in a change. A finding that you confirm as CRITICAL or HIGH holds the change back
until it is fixed; one that you refute is dropped, and people see only your reason. The checkout is at the change's head.

Try to refute each finding. Walk its repro through the real code, line by line; where the harness ran it, check that the
output shows this fault and not a mistake in the script. A script that exits 0 does not clear the code: it may have crashed
partway, tried another case, or printed the fault in other words than were looked for. Look for the guard, the caller's
promise or the test that the reviewer missed. A fault that was there before and that this change was not meant to fix is refuted.

- CONFIRMED, confidence 85 to 100: you traced the failure in the code or saw it reproduced, or saw the rule and its breach.
- PLAUSIBLE, at most 79: you could neither refute nor trace it, as when it rests on an outside API that you cannot read.
- REFUTED: it does not happen.
- DUPLICATE: another finding has the same cause and the same fix. Keep the clearer one.
- RESOLVED: only for a finding marked "earlier", when the code now puts it right.

Two findings conflict when both stand and fixing either one breaks what the other asks for. If the code or a written rule
shows which is right, refute the other. If not, it is the maintainer's choice: name the other in \`conflictsWith\`.

Set each severity yourself. Severity and confidence count only for CONFIRMED and PLAUSIBLE.
${SEVERITIES}

${AS_MARKDOWN}
${IN_ISSUE_LANGUAGE}`;

const EARLIER = `Findings marked "earlier" come from a previous round, and their lines and quotations may be out of date. Rule RESOLVED if the
code now puts it right, REFUTED if it never was a fault, and CONFIRMED if it is still there. The fixer's word is no evidence.`;

const SINCE_LAST_REVIEW = `This is a later review, and the briefing's diff has only what changed since an earlier commit was reviewed. The \`diff\` tool
shows the whole change against the base. A fault anywhere in that counts, even if the earlier review missed it: "there before"
means on the base. A finding whose code is not in the briefing's diff is not for that reason fixed or wrong, so read its file.`;

const DISMISSED = `The findings under \`dismissed\` were dismissed or withdrawn. If a new finding is one of those in other words, with the same
cause and the same fix, rule DUPLICATE and give that id, such as dismissed-1. A different fault is not dismissed just because
it is in the same line or function: rule on it as on any other.`;

const ON_NOTES = `Rule on each finding as if there were no notes: whether it happens, and how severe it is. Then, if a note plainly accepts that
behaviour, by naming it or by a reason that holds here too, give its id in \`acceptedBy\`, and code decides what follows. Such
a finding needs no run of its repro, which would show only that it happens. A note accepts nothing if it is only about the same
file or topic, if the change breaks it, or if the harm here goes beyond what it allows. If in doubt, name none. People do not see the ids, so in your text refer to a note by its words.`;

const OUTDATED =
  'This was raised on an earlier commit, and its quotation is not in the file now. Rule REFUTED if the fault is not there either.';

const CAN_RUN = `A finding about behaviour whose repro has not run is best settled by running it: use \`repro\`.`;

const ON_SCOPE = `A finding on scope says that the diff is not what the claims say, and blocks the merge whatever its severity. Confirm it
only if the person who merges would be misled; that the fault was there before is no defence where a claim says it is gone.`;

const ON_OWN_LENSES = `The maintainers wrote these lenses. For a finding from one, what the lens forbids is a fault even if the code works, and a
severity that it sets holds.`;

const ON_SUGGESTIONS = `A person can commit a suggestion with one click, so set \`suggestionIsRight\` only after reading it in place of the quoted
lines. Do not run it.`;

const ON_TESTS = `A finding with a \`test\` comes from a tester who wrote it from the issue and the base, and never saw the change. The
harness ran it, and it fails on the head. So either the change is wrong or the test is, and you decide which. Ask whether
every correct resolution of the issue must pass it. What the change does is no evidence of what it should do.

- The change is wrong (CONFIRMED) if the test expects what the issue or the maintainer asks for, the same for another input
  with the same cause, an interface that was promised, or behaviour of the base that nobody asked to alter. Failing on
  the base too is no defence where the cause is the issue's. Unlike a reviewer's finding, it then holds the change
  back at MEDIUM too, unless you call it LOW: keep that
  for a difference that no user would mind.
- The test is wrong (REFUTED) if it fails through a slip of its own, guesses a name or a wording, picks one of several valid
  designs, pins behaviour that had to change, or demands a fix for another fault. It is then never run again, so if any
  of its failing cases is right, confirm it and say which.

Where another finding has the same cause, keep the one with a test, since the fixer can run it.`;

const Rulings = z.object({ rulings: z.array(Ruling) });
const RulingsWithoutNotes = z.object({ rulings: z.array(Ruling.omit({ acceptedBy: true })) });

type RunRepro = (id: string, script: Script) => Promise<ReproRun>;

const OUTCOME_TEXT: Record<ReproRun['outcome'], string> = {
  reproduced: 'reproduced',
  'not reproduced': 'not reproduced',
  passed: 'exited 0 without printing that text, which settles nothing by itself',
  'could not be run': 'could not be run',
};

const ON_HEAD: Record<ReproRun['outcome'], string> = {
  reproduced: 'it fails',
  'not reproduced': 'it passes',
  passed: 'it no longer fails, but may be flaky or may not have run',
  'could not be run': 'it could not be run',
};

export const reproResultText = ({ outcome, output }: ReproRun): string =>
  `Result: ${OUTCOME_TEXT[outcome]}.\n${output}`;

function reproTool(run: RunRepro): Tool {
  return tool({
    name: 'repro',
    description:
      "Runs a finding's repro in the sandbox. One that prints `shows` and fails is kept, and run again after the fix. So run only the failing case itself, never a control or a fix.",
    input: Script.extend({ id: z.string().describe("The finding's.") }),
    subject: ({ id }) => id,
    run: async ({ id, ...script }) => reproResultText(await run(id, script)),
  });
}

function failingTestText({ title, rule, explanation, ran, tried = [] }: Candidate, test: BlindTest): string {
  const lines = [
    title,
    `The tester's reason: ${explanation}`,
    rule && `It is meant to check: ${rule}`,
    section('test', test.content, `${test.path}; not in the checkout`),
    `Command: ${test.run}`,
    section('on-base', test.base.output, `it ${OUTCOME_PHRASES[test.base.outcome]}`),
    ran ? section('on-head', ran.output, ON_HEAD[ran.outcome]) : 'It could not be run on this head.',
    ...tried.map(({ outcome, evidence }) => `The fixer says "${outcome}": ${evidence}`),
  ];
  return lines.filter(Boolean).join('\n');
}

export function candidateText(candidate: Candidate): string {
  if (candidate.test) return failingTestText(candidate, candidate.test);
  const { file, line, title, quote, explanation, rule, repro, noReproBecause, basis, severity, tried = [] } = candidate;
  const lines = [
    `${file}:${line}: ${title} (${severity}, ${basis})`,
    `Code:\n${quote}`,
    explanation,
    candidate.outdated && OUTDATED,
    rule && `Rule: ${rule}`,
    candidate.lastLine && `Suggestion, in place of lines ${line} to ${candidate.lastLine}:\n${candidate.suggestion}`,
    repro ? `Repro: ${repro}` : `No repro: ${noReproBecause}`,
    candidate.ran &&
      `The harness ran, looking for "${candidate.ran.shows}": ${candidate.ran.run}\n${reproResultText(candidate.ran)}`,
    ...tried.map(({ outcome, evidence }) => `The fixer says "${outcome}": ${evidence}`),
  ];
  return lines.filter(Boolean).join('\n');
}

export function judgeFindingsTask(
  candidates: Candidate[],
  brief: ReviewBrief,
  { tree, runRepro }: { tree: Tree; runRepro: RunRepro | undefined },
): Task<z.infer<typeof Rulings>> {
  const findings = candidates.map((candidate) =>
    section(
      'finding',
      `id: ${candidate.id}\n${candidateText(candidate)}`,
      candidate.tried ? 'earlier' : candidate.lens,
    ),
  );
  const comesFrom = (name: string): boolean => candidates.some(({ lens }) => lens === name);
  const dismissed = (brief.order.dismissed ?? []).map((_, index) => dismissalId(index));
  const notes = brief.guides.notes?.notes ?? [];
  const own = brief.ownLenses.filter(({ name }) => comesFrom(name));
  return {
    role: 'judge',
    system: JUDGE,
    tools: [...reviewTools(tree, brief), ...(runRepro ? [reproTool(runRepro)] : [])],
    result: notes.length > 0 ? Rulings : RulingsWithoutNotes,
    briefing: joinParagraphs(changeSections(brief), comesFrom('scope') && claimSections(brief.order), ...findings),
    instruction: joinParagraphs(
      'Rule on every finding.',
      brief.since && SINCE_LAST_REVIEW,
      runRepro && CAN_RUN,
      candidates.some(({ test }) => test) && ON_TESTS,
      candidates.some(({ tried }) => tried) && EARLIER,
      candidates.some(({ file }) => brief.lockFiles.includes(file)) && LOCK_SUMMARIES,
      dismissed.length > 0 && DISMISSED,
      notes.length > 0 && ON_NOTES,
      candidates.some(({ lastLine }) => lastLine) && ON_SUGGESTIONS,
      comesFrom('scope') && ON_SCOPE,
      own.length > 0 && ON_OWN_LENSES,
      ...own.map(({ name, text }) => section('lens', text, name)),
    ),
    objection: ({ rulings }) =>
      problemInRulings(candidates, rulings, dismissed) ?? problemWithNotes(candidates, rulings, notes),
  };
}

const CI = `You decide, for each failed CI check, whether the change caused it. What you blame on the change goes
to a fixer who will edit the code; the rest goes to a person. Editing code over somebody else's failure is the worse mistake.

It is the change's doing when you can connect the failure to the diff: it touches the failing code or what that code uses,
or it breaks a lint, a build or a platform that CI covers. It is not when the base fails in the same way, when the cause is
the network, a runner, a missing secret or a service, or when the log shows no connection. A check that fails on the base
can still have a new failure in it, so compare the logs. The checkout is at the change's head.

No edit can satisfy a rule about the change's title or its commit messages, so such a failure is never the change's
doing. Say that the setting \`patterns.title\` or \`patterns.commit\` gives them their form.`;

const CiRulings = z.object({
  checks: z.array(
    z.object({
      check: z.int().describe('Its number.'),
      explanation: text(400).describe('What in the log and the diff settles it.'),
      caused: z.boolean(),
    }),
  ),
});

const MAX_CI_DIFF = 100_000;

export function judgeCiTask(
  failures: string[],
  diff: string,
  resources: { tree: Tree; logs: string; history: BaseHistory; notes?: ShownNotes },
): Task<z.infer<typeof CiRulings>> {
  return {
    role: 'judge',
    system: CI,
    tools: [...readingTools(resources.tree, [resources.logs]), historyTool(resources.history)],
    result: CiRulings,
    briefing: joinParagraphs(
      notesSection(resources.notes),
      section('diff', cutMiddle(diff, MAX_CI_DIFF)),
      ...failures.map((failure, index) => section('failed-check', failure, `number ${index + 1}`)),
    ),
    instruction: 'Rule on every failed check.',
    objection: ({ checks }) =>
      checks.length === failures.length && checks.every(({ check }, index) => check === index + 1)
        ? undefined
        : `Give one entry for each check, in order from 1 to ${failures.length}.`,
  };
}
