import type { IntakeOutcome, IntakeRecord } from '../core/intake/rules.js';
import { marker } from '../core/ledger/markers.js';
import { dollars } from '../core/ledger/spend.js';
import type { ProposedTest } from '../core/plan/plan.js';
import { giveCommand, type Phrase, phrase, START, toText, type Wording } from '../core/wording.js';
import { spanOf, splitCodeSpans } from '../text/escape/code.js';
import { codeBlock, codeSpan, inline, prose } from '../text/escape.js';
import { type ReferenceSyntax, shortPrefixPattern } from '../text/issue/references.js';
import { blocks, bullets, folded, link } from './markdown.js';

/** Matches whatever the forge might turn into a link to an issue or a pull request. */
function anyReference(syntax: ReferenceSyntax): RegExp {
  const url = String.raw`https?://[^\s\x60]{1,200}/(?:${syntax.urlPaths.issue}|${syntax.urlPaths.pull})/\d+`;
  return new RegExp(String.raw`(?<![\w/])(?:${url}|${shortPrefixPattern(syntax)}\d+\b)`, 'gi');
}

/** Escapes a model's line. A reference to an issue that is not in `known` becomes code, so that it links nowhere. */
function escapeModelLine(text: string, { known, syntax }: { known: string[]; syntax: ReferenceSyntax }): string {
  const checked = (reference: string): string => (known.includes(reference) ? reference : spanOf(reference));
  const pieces = splitCodeSpans(text.replace(/\s+/g, ' '));
  return inline(
    pieces
      .map((piece) => (piece.code ? spanOf(piece.text) : piece.text.replace(anyReference(syntax), checked)))
      .join(''),
  );
}

export function proposedTestBlock({ path, code }: ProposedTest): string {
  const body = blocks(`For ${codeSpan(path)}:`, codeBlock(code, /\.(\w+)$/.exec(path)?.[1]));
  return folded('A failing test, proposed at triage and not yet run', body);
}

export function intakeHeadline({ outcome, original, type }: IntakeRecord): string {
  const headlines: Record<IntakeOutcome, string> = {
    duplicate: `${original?.close ? 'a' : 'possibly a'} duplicate of ${original?.id}`,
    blocked: 'blocked',
    'needs-info': 'more information is needed',
    feature: 'a feature request',
    triaged: 'waiting for a maintainer',
    'ready-to-code': `ready to code (${type})`,
  };
  return headlines[outcome];
}

function nextAfter({ outcome, original }: IntakeRecord, automatic: boolean): Phrase {
  const again = phrase`a maintainer can ${giveCommand('triage')}`;
  const ifWrong = phrase`If this is something else, say how it differs; ${again}.`;
  const staysOpen = original?.open
    ? `A maintainer decides whether to close this.`
    : `${original?.id} is closed, so this may have come back, and it stays open.`;
  const byOutcome: Record<IntakeOutcome, Phrase> = {
    duplicate: phrase`${original?.close ? `Follow ${original.id}, in whose favour this is closed.` : staysOpen} ${ifWrong}`,
    blocked: phrase`When that is settled, ${again} to look again.`,
    'needs-info': phrase`Please answer in a comment, or edit the issue. ${automatic ? 'It is then looked at again.' : phrase`Then ${again}.`}`,
    feature: phrase`A maintainer decides whether it is wanted, and can ${START} for a plan.`,
    triaged: phrase`A maintainer takes it from here, and can ${START} for a plan.`,
    'ready-to-code': phrase`Nothing starts by itself. A maintainer can ${START} for a plan.`,
  };
  return byOutcome[outcome];
}

/** The text of the triage comment. `known` lists the issues that were seen to exist. */
export function intakeText(
  record: IntakeRecord,
  context: { known: string[]; syntax: ReferenceSyntax; automatic: boolean; cost: number; runUrl: string | null },
  wording: Wording,
): string {
  const { summary, original, related, blockers, cleared, questions, forAPerson, test, gaps, filed } = record;
  const line = (text: string): string => escapeModelLine(text, context);
  const blocker = ({ id, why }: IntakeRecord['blockers'][number]): string =>
    `${id}: ${id === filed ? 'filed there for this issue.' : line(why) || 'recorded as a dependency.'}`;
  const footer = [
    'Sorted by a model through fix-issue; a maintainer can overrule it',
    inline(dollars(context.cost)),
    context.runUrl && link('run', context.runUrl),
  ];
  return blocks(
    `### Triage: ${intakeHeadline(record)}`,
    line(summary),
    original && line(original.why),
    blockers.length > 0 && blocks('It waits for:', bullets(blockers.map(blocker))),
    cleared.length > 0 && `It no longer waits for ${cleared.join(', ')}.`,
    questions.map((question, index) => `${index + 1}. ${line(question)}`).join('\n'),
    forAPerson && `**Open point:** ${line(forAPerson)}`,
    related && !blockers.some(({ id }) => id === related) && `Perhaps related: ${related}`,
    test && proposedTestBlock(test),
    ...gaps.map(inline),
    `**Next:** ${toText(nextAfter(record, context.automatic), wording)}`,
    `<sub>${footer.filter(Boolean).join(' · ')}</sub>`,
  );
}

export const upstreamMarker = (origin: string): string => marker('upstream', { from: origin });

export function upstreamBody(report: string, origin: string): string {
  return blocks(
    upstreamMarker(origin),
    prose(report),
    `<sub>Written by a model through fix-issue, from ${origin}.</sub>`,
  );
}
