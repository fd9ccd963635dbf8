/** The short comments: a summary of each push, an escalation, and replies to people. */

import { worksAtTerminal } from '../core/ledger/command-flags.js';
import { COMMANDS, VERBS, type Verb } from '../core/ledger/command-table.js';
import type { Work } from '../core/ledger/ledger.js';
import { marker, SHARED_MARKERS } from '../core/ledger/markers.js';
import { totalCost } from '../core/ledger/spend.js';
import { currentReview } from '../core/ledger/work.js';
import { remedyOf, type StopRecord } from '../core/stop.js';
import { capitalised, commandName, joinPhrases, phrase, toText, type Wording } from '../core/wording.js';
import type { Conventions } from '../forge/conventions.js';
import { codeBlock, codeSpan, inline } from '../text/escape.js';
import { summariseChecks } from './checks.js';
import { findingLine } from './finding.js';
import { blocks, bullets, link, pullMention, shortSha, table } from './markdown.js';
import { summariseProof } from './proof.js';
import type { PullFacts } from './pull.js';
import { truncateList } from './size-limits.js';
import { chosenItemLine } from './umbrella.js';

/** The most characters for a list of findings. The review itself lists them all. */
const MAX_FINDINGS_LENGTH = 15_000;

export function fixSummary({ change, submission, validation, issue }: PullFacts, work: Work, asked: string): string {
  const titleOf = (id: string): string => work.review?.findings.find((finding) => finding.id === id)?.title ?? id;
  const answered = (outcome: 'fixed' | 'disputed'): string =>
    truncateList(
      (submission.findings ?? [])
        .filter((answer) => answer.outcome === outcome)
        .map(({ id, evidence }) => `${inline(titleOf(id))} (${inline(evidence)})`),
      MAX_FINDINGS_LENGTH,
    ).join('; ');
  const row = (name: string, text: string | null): string | null => text && `**${name}:** ${text}`;
  const fields = { head: change.head, round: work.round, spent: totalCost(work.account.charges).toFixed(4) };
  const heading = change.bundle
    ? `### Fix summary for ${shortSha(change.head)}`
    : '### Fix summary: nothing was changed';
  const body = bullets([
    row('Scope', asked || (issue === null ? 'the approved plan' : `the approved plan for #${issue}`)),
    work.item && chosenItemLine(work.item),
    row('Root cause', submission.rootCause && inline(submission.rootCause)),
    row('Approach', inline(submission.summary)),
    row('Tests', summariseChecks(validation.checks)),
    row('Proof', validation.proof ? summariseProof(validation.proof) : null),
    row('Fixed', answered('fixed')),
    row('Disputed', answered('disputed')),
    row('Left out', submission.leftOut && inline(submission.leftOut)),
  ]);
  return `${SHARED_MARKERS.summary}\n${marker('summary', fields)}\n${blocks(heading, body)}`;
}

export function stopText(stop: StopRecord, wording: Wording): string {
  return blocks(inline(stop.message), stop.detail && codeBlock(stop.detail), inline(toText(remedyOf(stop), wording)));
}

export function escalationComment(work: Work, stop: StopRecord, wording: Wording): string {
  const findings = currentReview(work)?.findings.filter(
    ({ weight }) => weight === 'must-fix' || weight === 'should-fix',
  );
  const failures = work.ci?.state === 'red' ? work.ci.checks : [];
  const remaining = bullets([
    ...truncateList((findings ?? []).map(findingLine), MAX_FINDINGS_LENGTH, 'more findings, which the review lists'),
    ...(currentReview(work)?.gaps ?? []).map(inline),
    ...failures.map(({ name }) => `**CI fails:** ${inline(name)}`),
    work.ci?.state === 'conflicted' && 'The branch conflicts with its base.',
    work.kept && 'Commits that are not pushed yet have been kept.',
  ]);
  const otherWays = phrase`You can also say how with ${commandName('fix')}, or push to the branch yourself.`;
  const body = blocks(
    '### fix-issue needs a person',
    inline(stop.message),
    remaining && blocks('What is left:', remaining),
    inline(toText(joinPhrases([remedyOf(stop), work.pull !== null && otherWays]), wording)),
  );
  return `${SHARED_MARKERS.escalation}\n${marker('escalation', { count: work.escalations + 1 })}\n${body}`;
}

function helpRows(verb: Verb): string[][] {
  const { help } = COMMANDS[verb];
  if (!help) return [];
  const usage = codeSpan(['/fix-issue', verb, help.argument].filter(Boolean).join(' '));
  return [[verb === 'continue' ? `\`/fix-issue\` or ${usage}` : usage, help.text]];
}

/** The commands that have no flag or subcommand. */
const needsComment = (verb: Verb): boolean => !worksAtTerminal({ verb }) && !COMMANDS[verb].sidePass;

export function help(mistake: string, wording: Wording): string {
  const lead = `${inline(mistake)} People with write access can begin a comment with:`.trim();
  const tableOf = (verbs: Verb[]): string => table(['Command', 'What it does'], verbs.flatMap(helpRows));
  if (wording.startsByItself) return blocks(lead, tableOf(VERBS));
  const when = `A comment is read only when somebody runs ${wording.name({})}. For everything else, see \`fix-issue --help\`.`;
  return blocks(lead, tableOf(VERBS.filter(needsComment)), when);
}

/** A reply to a command. Its marker records that the command has been handled. */
export function replyComment(to: number | null, text: string): string {
  return `${marker('reply', to === null ? {} : { to })}\n${text}`;
}

export function mergedElsewhereComment(pull: number, base: string, forge: Conventions): string {
  const note = `${capitalised(pullMention(pull, forge))} was merged into ${codeSpan(base)}. ${forge.wording.forge} closes issues only for merges into the default branch, so this one is still open.`;
  return `${marker('merged', { pull })}\n${note}`;
}

export function vulnerabilityNotice(policyUrl: string | null): string {
  const policy = link("this repository's security policy", policyUrl);
  const notice = `This may be a security vulnerability, so fix-issue has stopped and shows nothing of its work. Please add no details here, and follow ${policy}.`;
  return `${marker('notice', { of: 'vulnerability' })}\n${notice}`;
}
