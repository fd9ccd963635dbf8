/** The tester, which writes tests from the issue and the base. Nothing in its task may come from the change. */

import { z } from 'zod';
import { text } from '../../core/bounded-text.js';
import type { Check } from '../../core/checks/checks.js';
import type { TesterOrder } from '../../core/results/index.js';
import {
  MAX_BLIND_TEST_LENGTH,
  MAX_BLIND_TESTS,
  type RunOutcome,
  TestDescription,
} from '../../core/review/blind-tests.js';
import type { Guides } from '../../workspace/project/guides.js';
import { conventionsSection, issueSection, joinParagraphs, numberedList, section } from '../briefing.js';
import type { Task } from '../loop.js';
import type { Tool } from '../tools/tool.js';
import { AS_MARKDOWN, IN_ISSUE_LANGUAGE } from './output-rules.js';
import { commandsAsText } from './planner.js';

const TESTER = `Somebody has made a change that is meant to resolve the issue in the briefing, and their own tests pass. Such changes are
often still wrong: they cure the reported input and not its cause, or they break something next to it. You write the
tests that would tell. You will never see the change, so that you cannot share its blind spots. Do not look for it. The
checkout is the code before it, called the base. The harness later runs your tests on the changed code.

A good test passes with every correct change, and fails with a plausible wrong one. First read the code that the issue
is about, its callers and its tests. Work out the cause, and how a hasty engineer might get it wrong. Then write:

1. A test for each criterion that running code can check, with the issue's own example if it has one.
2. Tests for siblings: other inputs, options and entry points that meet the same fault, or that the request plainly
   covers. Use values that are not in the issue, so that a change made to fit its example fails. Derive what you expect
   from the requirement, and check your arithmetic.
3. Tests for what must stay as it is: behaviour that works on the base, and that a change in this place could break.
   Choose what the existing tests miss, since they are run anyway. Look at the other side of each condition that a fix
   would add or move, and at the other callers of the code that it would touch. Keep these in files apart from the rest.

Expect only what the issue, the maintainer, the docs or today's deliberate behaviour requires. Where correct changes
could differ, as in the wording of a message, the class of an error or an order that nobody promised, accept them all.
Leave out faults that the issue is not about, and do not pin behaviour that is itself part of the fault. Go through
public interfaces: those of the base, and those that the briefing promises. Never guess a new name, mock the code under
test or search its source text. A test that fails wrongly costs a judge's time and is thrown out whole, with whatever
was right in it.

Each test is one new file, of at most ${MAX_BLIND_TEST_LENGTH} characters, about one behaviour. Several inputs for that behaviour can share
the file, if a failure says which input it was. The file is run alone on a fresh checkout, so it may use the base's test
helpers, but no other file or edit of yours. Use the project's test runner, since a pass counts only when a runner reports
it. If there is none, print TAP. Put "blind" in the names of files, and of test functions and classes that could clash with
the change's own. A test must give the same result every time, and must end by itself even where the fault is a hang.

Run your tests, and read why each one fails: a test with a slip in it fails on the base too. Where you are unsure that a
test can pass, try a rough fix of your own in the checkout. When you submit, the harness undoes your edits and runs each
test on the base. There is no network. Four to eight sharp tests are usually enough, and ${MAX_BLIND_TESTS} is the most. Hand in none
if running code can check nothing here, as for a change to docs.

${AS_MARKDOWN}
${IN_ISSUE_LANGUAGE}`;

/** How a run ended, to follow "the test". */
export const OUTCOME_PHRASES: Record<RunOutcome, string> = {
  passes: 'passes',
  'exits-zero': 'exits 0, with no report from a test runner',
  fails: 'fails',
  'cannot-load': 'cannot be built, loaded or started',
  'ran-no-test': 'runs no test',
};

export const TesterSubmission = z.object({
  tests: z.array(TestDescription).max(MAX_BLIND_TESTS),
  noTestsBecause: text(300).nullish().describe('Only if `tests` is empty: why, in a sentence for the maintainer.'),
});
export type TesterSubmission = z.infer<typeof TesterSubmission>;

export interface TesterBrief extends Pick<TesterOrder, 'criteria' | 'interfaces' | 'instructions' | 'setup'> {
  issue: NonNullable<TesterOrder['issue']>;
  checks: Check[];
  /** Read from the base. */
  guides: Guides;
}

export function testerTask(
  { issue, criteria, interfaces, instructions, setup, checks, guides }: TesterBrief,
  resources: Pick<Task<TesterSubmission>, 'objection'> & { tools: Tool[] },
): Task<TesterSubmission> {
  return {
    ...resources,
    role: 'reviewer',
    label: 'tester',
    system: TESTER,
    // The setup and a build can outlast the five-minute cache.
    cache: '1h',
    result: TesterSubmission,
    briefing: joinParagraphs(
      issueSection(issue),
      section('criteria', numberedList(criteria)),
      section('interfaces', interfaces.join('\n'), 'the plan promises these, so the change has them'),
      section('checks', commandsAsText(setup, checks), 'how the project runs its tests; the setup is run for you'),
      section('files', guides.layout),
      conventionsSection(guides),
    ),
    instruction: joinParagraphs(
      'Write the independent tests.',
      ...instructions.map((words) => `A maintainer said this of the work, and it outranks the issue:\n${words}`),
    ),
  };
}
