import { z } from 'zod';
import { text } from '../../core/bounded-text.js';
import { Classification } from '../../core/plan/plan.js';
import type { IssueText } from '../../core/results/index.js';
import { issueSection } from '../briefing.js';
import type { Task } from '../loop.js';
import { AS_MARKDOWN, IN_ISSUE_LANGUAGE } from './output-rules.js';

export const ISSUE_TYPES = `- bug: the software does not do what it documents, or what it plainly means to do. Crashes and regressions count.
- feature: it should do something new, or do something differently though it works as designed.
- docs: only prose, comments or examples need to change.
- performance: the results are right, but cost too much time, memory or traffic.
- chore: upkeep that users will not notice, such as refactoring, tests, tooling or dependencies.

Go by what the issue describes rather than by what its author or its template calls it.`;

export function classifyTask(issue: IssueText): Task<Classification> {
  return {
    role: 'classifier',
    system: `You sort an issue for a software project into one type.\n\n${ISSUE_TYPES}\n\n${IN_ISSUE_LANGUAGE}`,
    tools: [],
    result: Classification,
    briefing: issueSection(issue),
    instruction: 'Classify the issue. The title says what the change will do, not what is wrong now.',
  };
}

const Criteria = z.object({ criteria: z.array(text(400)).max(12) });

const CRITERIA = `You list what must be true for an issue's author to call it resolved.

Each criterion is one outcome that somebody could check, in a short sentence. Keep the
author's inputs and expected values. Take only what the issue asks for or plainly implies: add no wishes of your own,
and leave out steps to reproduce and guesses at the cause. If it states no checkable outcome, the list is empty.

${AS_MARKDOWN}
${IN_ISSUE_LANGUAGE}`;

export function findCriteriaTask(issue: IssueText): Task<z.infer<typeof Criteria>> {
  return {
    role: 'classifier',
    system: CRITERIA,
    tools: [],
    result: Criteria,
    briefing: issueSection(issue),
    instruction: 'List the criteria.',
  };
}
