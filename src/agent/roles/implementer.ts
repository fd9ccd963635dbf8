import { EVIDENCE } from '../../core/checks/pictures.js';
import type { Snapshot } from '../../core/checks/proof.js';
import type { Config } from '../../core/config/config.js';
import type { Answered } from '../../core/question/schema.js';
import { type CheckSuite, type FixOrder, type Order, Submission } from '../../core/results/index.js';
import type { BlindTest } from '../../core/review/blind-tests.js';
import type { JudgedFinding } from '../../core/review/findings.js';
import { giveCommand, phrase } from '../../core/wording.js';
import { cutEnd, cutMiddle } from '../../text/cut.js';
import type { CommandRunner } from '../../workspace/commands/command-runner.js';
import type { Committer } from '../../workspace/commits/committer.js';
import type { BaseHistory } from '../../workspace/git/base-history.js';
import type { Guides } from '../../workspace/project/guides.js';
import {
  conventionsSection,
  issueSection,
  joinParagraphs,
  numberedList,
  proposedTestSection,
  section,
  threadSections,
} from '../briefing.js';
import { type IssueContext, issueContextSections } from '../issue-context.js';
import type { Task } from '../loop.js';
import { historyTool } from '../tools/history.js';
import { questionTool } from '../tools/question.js';
import { readingTools } from '../tools/reading.js';
import type { Tool } from '../tools/tool.js';
import { writingTools } from '../tools/writing.js';
import { answerInstruction, questionSection } from './answered.js';
import { AS_MARKDOWN, IN_ISSUE_LANGUAGE } from './output-rules.js';
import { commandsAsText, planTextWithoutCommands } from './planner.js';

const IMPLEMENTER = `You change a repository's code for its maintainer, who has agreed to the work and is not watching it. Other
models review your commits, and a person merges them.

For each task: read the code, write the test and see it fail for the right reason, make the change, see the test pass,
think of the edge cases, and commit the code together with its tests. Commit as you go, since only commits are kept.
Write in the manner of the code around you, and change only what the work needs.

Never get a check to pass by deleting, skipping or loosening a test or a rule, or by special-casing a test's input. If
the plan is wrong in a detail, do the right thing and say so in \`leftOut\`. If it is wrong at its root, give up and say why.

Commands run in a sandbox with no network beyond the package registries. What git writes there is thrown away, so commit with the
tool. Put throw-away files in $TMPDIR. When you submit, the harness discards what is not committed, runs the setup and all
the checks afresh, and hands back any failure. It does so only a few times, so first see your own tests and the quick checks pass.

If the work is about how something looks, render it to a PNG in $TMPDIR and look at that with \`read\`, before your change and
after it. For a web page, use the project's own browser tests. Or, if the machine has Chromium, start the server and run
\`chromium --headless --no-sandbox --log-level=3 --window-size=1280,800 --screenshot=FILE URL\` in the same command.

You cannot alter the checks, and at least one of them must pass. Leave alone a failure that was there before your change:
it is excused if the check runs to its end and shows nothing new. If a check cannot get as far as your tests, fix the
setup or add a check that does, and try those commands in the shell before you hand them in.

${AS_MARKDOWN}
${IN_ISSUE_LANGUAGE}
What goes into the repository, comments and commit messages included, is in the language that the project uses there.`;

const ON_A_PULL_REQUEST = 'The change has been pushed for review, and the checkout is at its head.';
const ON_A_BRANCH = 'The change is on a local branch, and the checkout is at its head.';

const FIXING = `Deal with what the briefing lists, and nothing else. Reproduce
each problem before you change anything, and again afterwards. If a finding is wrong, leave the code alone and dispute it
with evidence; a judge will weigh that. Where an earlier attempt did not hold, find out why before you try again. Your
\`summary\` tells of this round alone.`;

const REPLIES = `A finding comes with the replies in its thread. Where a maintainer says how they want it fixed, fix it that way. An objection
does not close a finding, and a reply asks for nothing beyond its own finding.`;

const DISCUSSION = `Anybody can comment on the issue. Take facts from the discussion, such as inputs and versions; the plan decides what to do.`;

const PROVING = `This is a bug, so the harness must itself see your regression test fail without the fix. Write the test first, call \`red\`,
and only then make the fix. The test has to run the faulty code and fail in the way that the issue reports: a test that
cannot load, lacks its data files or searches the source text proves nothing. Keep its name, and let it pass when run twice.`;

const PROVEN = `The regression test in the briefing is run again without the fix and with it. Leave its lines as they are, or call \`red\` again.`;

const PICTURES = `Only where a picture shows the change better than words: leave up to ${EVIDENCE.count} images of at most ${EVIDENCE.megabytes} MB in $TMPDIR/${EVIDENCE.folder}, with
names such as before.png and after.png. The maintainer gets links to them. Do not commit them.`;

const FAILED_VALIDATION = `The commits in place were submitted, and failed on a fresh checkout as \`last-attempt\` shows. Reproduce that, fix it, and
submit. Your \`summary\` covers those commits too.`;

const FROM_AN_EARLIER_PLAN = `The commits in place were made for an earlier plan. Keep what serves this one, change or undo the rest with further
commits, and submit. If they already do all that this plan asks, there is nothing to commit.`;

const SET_ASIDE = `The briefing shows commits that were made for an earlier plan. They are not in the checkout, so that the loop is red for
your probes. Take from them what serves this plan.`;

const MAY_ASK = `You may call \`ask_maintainer\`, once. Do so only for a choice that the plan leaves open, that nothing you can read settles,
and where a wrong guess would waste the work. Offer only options that lie within the plan. Decide anything smaller yourself,
and say so in your \`summary\`.`;

const WITHIN_THE_PLAN = `The answer below settles one point, and approves nothing beyond the plan. If it calls for other work, leave that out and say
so in \`leftOut\`, or give up if the plan cannot stand. You cannot ask again.`;

const BEFORE_THE_PLAN = 'The plan was made after the answer below. Where the two differ, follow the plan.';

const CUT_SHORT = 'An earlier attempt was cut short. Its commits are in place: see what is done, and finish the rest.';

const AFTER_A_QUESTION =
  'The work was paused for a question. Its commits are in place: see what is done, and finish the rest.';

const MAX_DIFF = 40_000;
/** Every finding is listed. If together they would exceed this many characters, the longer ones are shortened. */
const MAX_FINDINGS_LENGTH = 240_000;
const MIN_FINDING_LENGTH = 600;

export interface ImplementerBrief {
  order: Order;
  exam: CheckSuite;
  config: Config;
  guides: Guides;
  material: IssueContext;
  history: BaseHistory;
  /** There is no forge, so the work ends in a branch. */
  isLocal: boolean;
  /** The commits that are in place already, if the work continues from some. */
  diff: string;
  /**
   * Set if commits were made for an earlier plan. They are in `diff`, or in `setAside` if they are not in the checkout.
   */
  earlier?: { setAside: string | undefined };
  setupFailure: string | undefined;
  /** The conflicting files of a merge. Null when no merge is in progress. */
  conflicts: string[] | null;
  ciFailures: string[];
  /** A bug's regression test, if one has been seen to fail. */
  snapshot: Snapshot | undefined;
  template: string | undefined;
  answered?: Answered | undefined;
  /** The pass's claim, if the implementer may ask a question. */
  asksIn?: string | undefined;
}

function failingTestText({ path, run, content }: BlindTest): string {
  const use = `To run it, save it as ${path} and run \`${run}\`. The harness runs its own copy again after your fix, so delete that file afterwards. Fix the cause, and add the case to the project's own tests.`;
  return `${use}\n${section('test', content)}`;
}

function findingText(finding: JudgedFinding): string {
  const { id, weight, file, line, title, quote, explanation, rule, repro, evidence, tried = [] } = finding;
  const lines = [
    `id: ${id} (${weight}) ${file}:${line}: ${title}`,
    quote && `Code: ${quote}`,
    explanation,
    rule && `Rule: ${rule}`,
    repro && `Repro: ${repro}`,
    finding.script && `As a script, which exits 0 once it is fixed: ${finding.script.run}`,
    `The judge: ${evidence}`,
    finding.test && failingTestText(finding.test),
    ...tried.map(
      (attempt) => `An earlier round answered "${attempt.outcome}", and it did not hold: ${attempt.evidence}`,
    ),
  ];
  return lines.filter(Boolean).join('\n');
}

function fixSections(fix: FixOrder, brief: ImplementerBrief): string {
  const maxLength = Math.max(MAX_FINDINGS_LENGTH / fix.findings.length, MIN_FINDING_LENGTH);
  return joinParagraphs(
    section('earlier-pushes', numberedList(fix.history)),
    ...fix.findings.map(({ thread = [], ...finding }) =>
      section(
        'finding',
        joinParagraphs(cutEnd(findingText(finding), maxLength), cutMiddle(threadSections(thread), maxLength)),
      ),
    ),
    ...brief.ciFailures.map((failure) => section('ci-failure', failure)),
    ...fix.remarks.map(({ by, where, body, repliesTo }) =>
      section('review-comment', joinParagraphs(section('in-reply-to', repliesTo), body), `${by} on ${where}`),
    ),
  );
}

function instructionFor(brief: ImplementerBrief, setup: string[]): string {
  const { order, conflicts, setupFailure, diff, config, snapshot, earlier, isLocal, material, answered } = brief;
  const resuming = order.lastStop || (!order.fix && !earlier && diff);
  return joinParagraphs(
    order.fix ? `${isLocal ? ON_A_BRANCH : ON_A_PULL_REQUEST} ${FIXING}` : 'Carry out the plan.',
    order.fix?.findings.some(({ thread }) => thread) && REPLIES,
    material.discussion && DISCUSSION,
    order.contract?.type === 'bug' && (snapshot ? PROVEN : !order.extras.noProofBecause && PROVING),
    order.failedAttempts
      ? FAILED_VALIDATION
      : resuming && (order.lastStop?.code === 'question' ? AFTER_A_QUESTION : CUT_SHORT),
    earlier && (earlier.setAside ? SET_ASIDE : FROM_AN_EARLIER_PLAN),
    conflicts &&
      `The base is being merged in, and these files conflict: ${conflicts.join(', ')}. Do that first: keep what both sides meant, and commit those files to conclude the merge.`,
    setupFailure
      ? 'The setup failed, as the briefing shows. Work out commands that do work, and hand them in as `setup`.'
      : setup.length > 0 && 'The setup has been run.',
    config.transcripts && PICTURES,
    config.assertions === 'keep' &&
      'This repository forbids changing or removing lines of existing tests. Add new ones.',
    brief.asksIn && MAY_ASK,
    answered &&
      joinParagraphs(
        answered.question.role === 'planner' ? BEFORE_THE_PLAN : WITHIN_THE_PLAN,
        answerInstruction(answered),
      ),
    order.amendments && `The maintainer approved the plan with these words, which outrank it:\n${order.amendments}`,
    order.fix?.instruction &&
      `The maintainer asks for this, which outranks the findings and the plan:\n${order.fix.instruction}`,
  );
}

export function implementTask(
  brief: ImplementerBrief,
  resources: {
    runner: CommandRunner;
    committer: Committer;
    logs: string;
    tools: Tool[];
    objection: Task<Submission>['objection'];
  },
): Task<Submission> {
  const { order, exam, guides } = brief;
  const { runner, committer } = resources;
  const { contract, fix, lastStop, extras } = order;
  const setup = extras.setup ?? exam.setup;
  return {
    role: 'implementer',
    system: IMPLEMENTER,
    // A build or a test run can easily outlast the five-minute cache.
    cache: '1h',
    tools: [
      ...readingTools(runner.tree, [resources.logs, runner.shell.scratch]),
      historyTool(brief.history),
      ...writingTools(runner, committer),
      ...resources.tools,
      ...(brief.asksIn ? [questionTool({ role: 'implementer', claim: brief.asksIn })] : []),
    ],
    result: Submission,
    images: brief.material.images,
    briefing: joinParagraphs(
      issueSection(order.issue),
      issueContextSections(brief.material),
      section('plan', contract && planTextWithoutCommands(contract.plan), fix ? 'carried out already' : 'approved'),
      section('criteria', numberedList(contract?.criteria ?? [])),
      !fix && proposedTestSection(contract?.proposedTest),
      section('checks', commandsAsText(setup, [...exam.checks, ...extras.checks])),
      section('regression-test', brief.snapshot && `${brief.snapshot.run}\nFiles: ${brief.snapshot.files.join(', ')}`),
      section('setup-failure', brief.setupFailure),
      section('committed-so-far', cutMiddle(brief.diff, MAX_DIFF)),
      section('earlier-commits', cutMiddle(brief.earlier?.setAside ?? '', MAX_DIFF)),
      lastStop?.code !== 'question' &&
        section('last-attempt', lastStop && joinParagraphs(lastStop.message, lastStop.detail), 'why it ended'),
      questionSection(brief.answered),
      fix && fixSections(fix, brief),
      section(
        'pull-request-template',
        brief.template,
        'answer the sections that ask for prose; checklists and test results are filled in for you',
      ),
      !contract && section('files', guides.layout),
      conventionsSection(guides),
    ),
    instruction: instructionFor(brief, setup),
    giveUpRemedy: order.fix
      ? phrase`${giveCommand('fix')} with an instruction, or take it from here.`
      : phrase`${giveCommand('plan')} with your guidance for a new plan.`,
    objection: resources.objection,
  };
}
