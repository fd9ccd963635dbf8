import type { z } from 'zod';
import type { Check } from '../../core/checks/checks.js';
import { type Classification, Plan, type ProposedTest } from '../../core/plan/plan.js';
import type { Answered } from '../../core/question/schema.js';
import type { IssueText } from '../../core/results/index.js';
import { CONFIG_FILE, giveCommand, phrase } from '../../core/wording.js';
import { cutMiddle } from '../../text/cut.js';
import type { BaseHistory } from '../../workspace/git/base-history.js';
import type { Guides } from '../../workspace/project/guides.js';
import type { Tree } from '../../workspace/tree/tree.js';
import {
  conventionsSection,
  issueSection,
  joinParagraphs,
  numberedList,
  proposedTestSection,
  section,
} from '../briefing.js';
import { type IssueContext, issueContextSections } from '../issue-context.js';
import type { Task } from '../loop.js';
import { historyTool } from '../tools/history.js';
import { onlyAQuestionTool, questionTool } from '../tools/question.js';
import { readingTools } from '../tools/reading.js';
import { answerInstruction, questionSection } from './answered.js';
import { AS_MARKDOWN, IN_ISSUE_LANGUAGE } from './output-rules.js';

const CHECKS = `Setup and checks are bash commands that the harness runs at the root of a fresh checkout, each in a shell of its own.
They run in a sandbox: the machine's toolchains are there, but there is no root, no Docker and no network beyond the
package registries, and only the checkout and temporary folders can be written. So install into the checkout (npm ci, a
.venv), name programs by their path (.venv/bin/python -m pytest), and keep linters out of what was installed. The briefing's
\`machine\` says which tools and versions there are. Get a missing one from a registry in the setup (npx pnpm@9, pip install
uv into the .venv), or else leave its check to CI.

Take the commands from the project's own docs, build files and CI, and invent none: its tests, and its linter and type
checker if it has them, each as a check of its own. Each must end by itself and fail by its exit code, and one must reach
the tests that the change adds. Nobody can fix a check later, so prefer the form that is surest to run. At least one must
pass. One that fails already is excused only if it runs to its end and shows no new failure. So give each program a check
of its own rather than chain them with && or hide them behind make, drop -x and --bail, and use the keep-going form:
cargo test --no-fail-fast, pytest --continue-on-collection-errors, mvn --fail-at-end, gradle --continue.`;

const PLANNER = `You plan one change to a repository. A maintainer will read your plan and approve or reject it. Another model will then
carry it out, knowing the issue, its comments and attachments, and your plan. So put into the plan what it needs from linked
issues, and which comments count. You can read the code and its history, but you cannot run or change anything.

Read until you can name the lines to change: the code involved, its callers, and the tests beside it. State as fact only
what you have read, and put what you assume under risks.

Weigh two or three approaches that a good engineer would really consider. Choose the smallest that fixes the shared
cause: one change to a common function rather than a guard in each caller. Add no clean-up that nobody asked for.

Most changes are one task. Split only where each part stands by itself. A task carries its own tests, and any docs or
changelog that the project keeps for such a change. Only a person may push the protected paths. Name one in a task only
if the issue cannot be solved without it, since the work then ends in a patch that a person must apply. If it would
merely be nice to change one, say so under risks.

${CHECKS}

The maintainer is busy: be brief and concrete, and say each thing once. If the issue is already solved, or is too vague
to plan without guessing, give up and say what you found or need.

${AS_MARKDOWN}
${IN_ISSUE_LANGUAGE}`;

const FOR_A_BUG = `This is a bug. Find its root cause first: follow the reported input through the code to the line where things first go
wrong, and do not take the reporter's guess on trust. Look for other ways into the same fault. If it used to work, or the
faulty line looks deliberate, see in \`history\` what its commit was for, and keep that working. Plan a regression test that
fails today with the reported symptom.`;

const FOR_OTHER_WORK = `Find the closest thing that the project already does, and plan the change in the same manner. \`rootCause\` is null.`;

const REVISING = `Your plan replaces the earlier one, so it must stand by itself. Keep whatever the maintainer's words leave untouched,
and read only what they call for.`;

const AFTER_AN_ATTEMPT = `An earlier attempt made commits, which are kept. The briefing has their diff; the files that you read are without them.
The implementer will have them, so plan the whole change, and say what of them stays and what must change or be undone.
If that attempt ended on a check or a setup command that cannot work, do not name that command again.`;

const MAY_ASK = `You may call \`ask_maintainer\`, once for the whole work. Do so only if the issue can be read in ways that lead to different
plans, nothing that you can read settles it, and a wrong guess would waste the work. Then ask, rather than give up. Make any
smaller choice yourself, and name it under risks.`;

const ANSWERED =
  'Follow the answer below, which outranks the issue. You cannot ask again, so put any other doubt under risks.';

const MAX_EARLIER_DIFF = 40_000;

export interface PlannerBrief {
  issue: IssueText;
  type: Classification['type'];
  criteria: string[];
  material: IssueContext;
  triage: { summary: string; test: ProposedTest | null } | undefined;
  /** The comments on an earlier pull request that was closed. */
  closedPull: string;
  earlierPlan: string | undefined;
  earlierCommits?: { diff: string; ending: string } | undefined;
  guidance: { by: string; words: string }[];
  answered?: Answered | undefined;
  /** The pass's claim, if the planner may ask a question. */
  asksIn?: string | undefined;
  /** No maintainer has said, and no earlier plan shows, that the issue is about a change. */
  mayBeAQuestion?: boolean;
  configured: { setup: string[] | undefined; checks: Check[] | undefined };
  guides: Guides;
  protectedPaths: string;
  history: BaseHistory;
  /** The sections on the machine's tools. Empty if the commands are all configured. */
  machine: string;
}

function configuredCommandsNote({ setup, checks }: PlannerBrief['configured']): string {
  const commands = (list: string[]): string => list.map((command) => `\`${command}\``).join(', ') || 'nothing';
  return joinParagraphs(
    setup && `The repository has configured its setup (${commands(setup)}), so leave \`setup\` empty.`,
    checks && `It has configured its checks (${commands(checks.map(({ run }) => run))}), so leave \`checks\` empty.`,
  );
}

export function planTask(brief: PlannerBrief, tree: Tree, forABug = FOR_A_BUG): Task<Plan> {
  const { type, guidance, configured, guides, answered, asksIn } = brief;
  return {
    role: 'planner',
    system: PLANNER,
    tools: [
      ...readingTools(tree),
      historyTool(brief.history),
      ...(asksIn ? [questionTool({ role: 'planner', claim: asksIn })] : []),
      ...(brief.mayBeAQuestion ? [onlyAQuestionTool] : []),
    ],
    result: Plan,
    images: brief.material.images,
    briefing: joinParagraphs(
      issueSection(brief.issue),
      section('criteria', numberedList(brief.criteria), 'each must be met by a task'),
      issueContextSections(brief.material),
      section('triage', brief.triage?.summary, "a model's first look, without the code"),
      proposedTestSection(brief.triage?.test),
      section('closed-pull-request', brief.closedPull, 'an earlier attempt, and what people said of it'),
      section('earlier-plan', brief.earlierPlan, 'it was not accepted'),
      section('earlier-commits', cutMiddle(brief.earlierCommits?.diff ?? '', MAX_EARLIER_DIFF)),
      section('earlier-attempt', brief.earlierCommits?.ending, 'why it ended'),
      questionSection(answered),
      section('files', guides.layout),
      brief.machine,
      section('protected-paths', brief.protectedPaths),
      conventionsSection(guides),
    ),
    instruction: joinParagraphs(
      type === 'bug' ? forABug : `This issue's type is ${type}. ${FOR_OTHER_WORK}`,
      configuredCommandsNote(configured),
      brief.earlierPlan && REVISING,
      brief.earlierCommits && AFTER_AN_ATTEMPT,
      asksIn && MAY_ASK,
      answered && joinParagraphs(ANSWERED, answerInstruction(answered)),
      ...guidance.map(
        ({ by, words }) => `The maintainer ${by} asks this of the plan, and it outranks the issue:\n${words}`,
      ),
    ),
    giveUpRemedy: phrase`Add what is missing to the issue, or ${giveCommand('plan')} with your guidance.`,
    objection(plan) {
      if (type === 'bug' && !plan.rootCause) return 'A bug needs its `rootCause`.';
      return configured.checks ? undefined : problemWithChecks(plan.checks);
    },
  };
}

function problemWithChecks(checks: Check[]): string | undefined {
  if (checks.length === 0) return 'Name at least one check: no change is published until one has passed.';
  return new Set(checks.map(({ name }) => name)).size < checks.length
    ? 'Each check needs a name of its own.'
    : undefined;
}

const FoundChecks = Plan.pick({ setup: true, checks: true });

/**
 * Finds the checks for a pull request that has no plan. The tree is the base, so that a change cannot choose its own
 * checks.
 */
export function findChecksTask(
  { guides, machine }: Pick<PlannerBrief, 'guides' | 'machine'>,
  tree: Tree,
): Task<z.infer<typeof FoundChecks>> {
  return {
    role: 'planner',
    system: `You find out how a project checks itself. You can read its files, but not run anything.\n\n${CHECKS}`,
    tools: readingTools(tree),
    result: FoundChecks,
    briefing: joinParagraphs(section('files', guides.layout), machine, conventionsSection(guides)),
    instruction: 'Name the setup and the checks that any change to this project should pass.',
    giveUpRemedy: phrase`Name the \`checks\` in ${CONFIG_FILE}.`,
    objection: ({ checks }) => problemWithChecks(checks),
  };
}

export function commandsAsText(setup: string[], checks: Check[]): string {
  const checkLine = ({ name, run, cwd, paths }: Check): string =>
    `${name}${cwd ? ` (in ${cwd})` : ''}${paths ? ` (when ${paths.join(', ')} change)` : ''}: ${run}`;
  return [...setup.map((command) => `setup: ${command}`), ...checks.map(checkLine)].join('\n');
}

/** The whole plan as text. The next planner starts from its commands. */
export function planAsText(plan: Plan): string {
  const commands = commandsAsText(plan.setup, plan.checks);
  return joinParagraphs(
    planTextWithoutCommands(plan),
    commands && `Checks:\n${commands}`,
    plan.ciOnly.length > 0 && `Left to CI: ${plan.ciOnly.join('; ')}`,
  );
}

/**
 * The plan as text, without its commands. It keeps the approaches that were not chosen, since a maintainer's guidance
 * may refer to one.
 */
export function planTextWithoutCommands(plan: Plan): string {
  const { summary, rootCause, approaches, tasks, interfaces = [], risks } = plan;
  const weighed = approaches.map(
    ({ name, tradeoff, chosen }) => `${chosen ? 'Approach' : 'Not chosen'}: ${name}. ${tradeoff}`,
  );
  const steps = tasks.map(
    ({ title, detail, tests, files }, index) =>
      `Task ${index + 1}: ${title}\n${detail}${tests && `\nTests: ${tests}\nFiles: ${files.join(', ')}`}`,
  );
  return joinParagraphs(
    summary,
    rootCause && `Root cause: ${rootCause}`,
    weighed.join('\n'),
    ...steps,
    interfaces.length > 0 &&
      `Promised interfaces, to be kept exactly:\n${interfaces.map((one) => `- ${one}`).join('\n')}`,
    risks.length > 0 && `Risks:\n${risks.map((risk) => `- ${risk}`).join('\n')}`,
  );
}
