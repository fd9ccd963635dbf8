import { z } from 'zod';
import { text } from '../../core/bounded-text.js';
import { Classification } from '../../core/plan/plan.js';
import type { IssueText } from '../../core/results/index.js';
import { issueSection, joinParagraphs, numberedList, section } from '../briefing.js';
import type { Task } from '../loop.js';
import { AS_MARKDOWN, IN_ISSUE_LANGUAGE } from './output-rules.js';

export const ISSUE_TYPES = `- bug: the software does not do what it documents, or what it plainly means to do. Crashes and regressions count.
- feature: it should do something new, or do something differently though it works as designed.
- docs: only prose, comments or examples need to change.
- performance: the results are right, but cost too much time, memory or traffic.
- chore: upkeep that users will not notice, such as refactoring, tests, tooling or dependencies.

Go by what the issue describes rather than by what its author or its template calls it.`;

const GUIDED = `A maintainer has given this guidance, oldest first. Where it says what type of work this is, or changes what the work is,
the newest word on that outranks the issue, for the type and for the title:`;

export function classifyTask(issue: IssueText, guidance: string[] = []): Task<Classification> {
  return {
    role: 'classifier',
    system: `You sort an issue for a software project into one type.\n\n${ISSUE_TYPES}\n\n${IN_ISSUE_LANGUAGE}`,
    tools: [],
    result: Classification,
    briefing: issueSection(issue),
    instruction: joinParagraphs(
      'Classify the issue. The title says what the change will do, not what is wrong now.',
      guidance.length > 0 && `${GUIDED}\n${numberedList(guidance)}`,
    ),
  };
}

export const MAX_LISTED_CRITERIA = 60;

const Criteria = z.object({ criteria: z.array(text(400)).max(12) });
/** The author's own criteria may be more, and longer, than a model should write. */
const ListedCriteria = z.object({ criteria: z.array(text(1000)).max(MAX_LISTED_CRITERIA) });

const CRITERIA = `You list what must be true for an issue's author to call it resolved.

Each criterion is one outcome that somebody could check, in a short sentence. Keep the
author's inputs and expected values. Take only what the issue asks for or plainly implies: add no wishes of your own,
and leave out steps to reproduce and guesses at the cause. If it states no checkable outcome, the list is empty.

${AS_MARKDOWN}
${IN_ISSUE_LANGUAGE}`;

const ONLY_WISHES = `Start from \`expected\`, which is what the author wrote under a heading for the expected behaviour. Copy each item that says
what should happen, word for word and in order. Leave out the items, or the sentences of an item, that do something else:
describe the symptom again, give a workaround, guess at the cause, or chat. When in doubt, keep it. Only if nothing is
left, take the criteria from the rest of the issue.`;

/** `expected` is the text that code found under a label such as "Expected behavior". */
export function findCriteriaTask(issue: IssueText, expected: string[] = []): Task<z.infer<typeof Criteria>> {
  return {
    role: 'classifier',
    system: CRITERIA,
    tools: [],
    result: expected.length > 0 ? ListedCriteria : Criteria,
    briefing: joinParagraphs(issueSection(issue), section('expected', numberedList(expected))),
    instruction: joinParagraphs('List the criteria.', expected.length > 0 && ONLY_WISHES),
  };
}
