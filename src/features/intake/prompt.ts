import { issueSection, joinParagraphs, notesSection, section } from '../../agent/briefing.js';
import type { Task } from '../../agent/loop.js';
import { ISSUE_TYPES } from '../../agent/roles/classifier.js';
import { AS_MARKDOWN, IN_ISSUE_LANGUAGE } from '../../agent/roles/output-rules.js';
import { type CandidateIssue, IntakeAdvice, type IntakeRecord } from '../../core/intake/rules.js';
import type { SideRequest } from '../../core/ledger/side-request.js';
import type { ShownNotes } from '../../core/notes/select.js';
import type { IssueText } from '../../core/results/index.js';
import { cutEnd } from '../../text/cut.js';
import { visibleText } from '../../text/issue.js';

const INTAKE = `You take a first look at an issue, before anybody spends time on it. Its author and the maintainers will read what you
write. You cannot see the code, so do not guess at causes, and promise nothing. Most issues are no duplicate, wait for
nothing and need no question: then leave those fields empty.

Its type is one of these; if the issue is too vague to tell, the likeliest.
${ISSUE_TYPES}

Duplicates. The \`other\` sections are all that you know of other issues, and a search returns its best matches even
when none is close. Confidence is high only if fixing the other would certainly fix this one, with nothing left over:
the same trigger and the same symptom. The issue may then be closed. It is medium if that is likely but a detail differs
or is missing, and low if they only touch the same area. Of several that are the same, name the open one with the lowest
number. If somebody has said why it is no duplicate, believe them.

Blockers. A blocker is an open issue or proposed change that has to be finished before this work can start. One that is
merely related is none, and neither is a change that fixes this very issue.

Questions. Ask only for what an engineer with the code at hand could not start without: usually the input, what was
expected, or what happened. One thing each, in words that the author can act on. Never ask for what the issue or its
comments hold, or for what would only be nice to have, and never for a secret.

The test. If the issue gives an input and its right result, and the test samples show how to reach that code, propose one
test that fails today, written as those samples are. If you would have to invent a name or a value, \`test\` is null.

${AS_MARKDOWN}
${IN_ISSUE_LANGUAGE}`;

const MAX_OTHER = 1500;

const FOUND_BY: Record<CandidateIssue['from'][number], string> = {
  search: 'found by the search',
  text: 'named in the issue',
  dependency: 'recorded as a dependency',
  earlier: 'a blocker at the last triage',
};

export interface IntakeBrief {
  issue: IssueText;
  author: string;
  discussion: string;
  candidates: CandidateIssue[];
  earlier: IntakeRecord | undefined;
  samples: { path: string; text: string }[];
  notes?: ShownNotes;
  /** The repositories in which an issue may be filed. */
  upstream: string[];
  request: SideRequest;
}

function otherSection({ id, title, body, open, isPull, from }: CandidateIssue): string {
  const what = `${open ? 'open' : 'closed'} ${isPull ? 'proposed change' : 'issue'}`;
  const text = joinParagraphs(`Title: ${visibleText(title)}`, cutEnd(visibleText(body), MAX_OTHER));
  return section('other', text, `id ${id}, ${what}, ${from.map((source) => FOUND_BY[source]).join(', ')}`);
}

function earlierText({ outcome, type, summary, original, blockers, asked, test }: IntakeRecord): string {
  return joinParagraphs(
    `Outcome: ${outcome}. Type: ${type}. ${summary}`,
    original && `Duplicate of ${original.id}: ${original.why}`,
    ...blockers.map(({ id, why }) => `Blocked by ${id}. ${why}`),
    asked.length > 0 && `The author was asked:\n${asked.map((question) => `- ${question}`).join('\n')}`,
    test && `Proposed for ${test.path}:\n${test.code}`,
  );
}

export function intakeTask(brief: IntakeBrief): Task<IntakeAdvice> {
  const { issue, author, discussion, candidates, earlier, samples, upstream, request } = brief;
  return {
    role: 'classifier',
    system: INTAKE,
    tools: [],
    result: IntakeAdvice,
    briefing: joinParagraphs(
      issueSection(issue),
      section('discussion', discussion, `the issue's author is ${author}`),
      section('last-triage', earlier && earlierText(earlier)),
      notesSection(brief.notes),
      ...candidates.map(otherSection),
      ...samples.map(({ path, text }) => section('test-sample', text, path)),
    ),
    instruction: joinParagraphs(
      'Sort the issue. Your `title` says what a change would do, not what is wrong now.',
      earlier &&
        'It has been sorted before. Keep what still holds, and change what the newer words or events call for.',
      Boolean(earlier?.asked.length) &&
        'The author has been asked already. Repeat, word for word, only those questions that are still unanswered and ' +
          'still matter. If they cannot answer, or something else is missing, say so in `forAPerson`.',
      upstream.length > 0 &&
        `If the issue shows that the fault lies in ${upstream.join(' or ')}, and no \`other\` section tracks it there, ` +
          "write `upstream`: a report in English that stands by itself, for that project's maintainers, without issue numbers.",
      request.cause === 'command' &&
        request.words &&
        `The maintainer ${request.by} says this, and it outranks the issue:\n${request.words}`,
    ),
  };
}
