/** Renders one finding: as a line, in full, and as an inline comment. */

import { toString as plainText } from 'mdast-util-to-string';
import { marker, readMarker } from '../core/ledger/markers.js';
import { findingFieldsOfVersion1 } from '../core/ledger/migration.js';
import { JudgedFinding, type NoteObstacle, type Weight } from '../core/review/findings.js';
import { suggestedText } from '../core/review/suggestion.js';
import type { Syntax } from '../forge/conventions.js';
import { cutEnd } from '../text/cut.js';
import { codeBlock, codeSpan, inline, prose } from '../text/escape.js';
import { parseMarkdown } from '../text/markdown.js';
import { blocks, folded } from './markdown.js';

export const WEIGHT_LABELS: Record<Weight, string> = {
  'must-fix': 'Must fix',
  'should-fix': 'Should fix',
  nit: 'Nit',
  unconfirmed: 'Not confirmed',
};

const NOTE_OBSTACLES: Record<NoteObstacle, string> = {
  critical: 'no note rules out a critical finding',
  test: 'no note rules out a failing test that was written from the issue',
  security: 'no note rules out a severe security finding',
  unmerged: "it has not been merged into the project's base branch",
};

export const locationOf = ({ file, line }: Pick<JudgedFinding, 'file' | 'line'>): string => codeSpan(`${file}:${line}`);

export function findingLine(finding: JudgedFinding): string {
  return `**${WEIGHT_LABELS[finding.weight]}:** ${inline(finding.title)} (${locationOf(finding)})`;
}

/** A suggestion can be applied only from a comment on its lines. Anywhere else it is shown as plain code. */
function suggestionOf({ suggestion, line, lastLine }: JudgedFinding, syntax: Syntax | undefined): string {
  if (!suggestion || !lastLine) return '';
  const text = suggestedText(suggestion);
  return syntax
    ? codeBlock(text, syntax.suggestionFence(lastLine - line))
    : blocks('Suggested in its place:', codeBlock(text));
}

/** `syntax` is given only for a comment on the finding's own lines. */
export function findingBody(finding: JudgedFinding, syntax?: Syntax): string {
  const { explanation, rule, repro, noReproBecause, evidence, basis, lens, severity, verdict, confidence, ran } =
    finding;
  const isRefuted = finding.disputed && confidence === 0;
  const ruling = isRefuted ? 'denies it' : verdict === 'CONFIRMED' ? 'confirms it' : 'finds it plausible';
  return blocks(
    prose(explanation),
    rule && `**${finding.test ? 'Criterion' : lens === 'scope' ? 'Claim' : 'Rule'}:** ${inline(rule)}`,
    suggestionOf(finding, syntax),
    finding.disputed &&
      '**Disputed:** the judge or the fixer denies this. Since it is about security, a person decides.',
    finding.despiteNote &&
      `**A note accepts this,** but ${NOTE_OBSTACLES[finding.despiteNote.obstacle]}. Dismiss the finding if the note holds here: ${inline(finding.despiteNote.note)}`,
    basis === 'INFERRED' && '**INFERRED:** this rests on how an outside API behaves, which was not verified.',
    folded(
      `Evidence: the judge ${ruling}`,
      blocks(
        repro ? blocks('**Repro**', prose(repro)) : `**No repro:** ${inline(noReproBecause ?? '')}`,
        finding.test && codeBlock(finding.test.content),
        ran?.outcome === 'reproduced' &&
          blocks('**Reproduced by fix-issue:**', codeBlock(ran.run, 'sh'), codeBlock(ran.output)),
        `**Judge:** ${inline(evidence)}`,
        `<sub>Found by the ${inline(lens)} lens. Severity: ${severity.toLowerCase()}.${isRefuted ? '' : ` Confidence: ${confidence} of 100.`} Id: ${codeSpan(finding.id)}.</sub>`,
      ),
    ),
  );
}

const inlineHeading = ({ weight, title }: JudgedFinding): string => `**${WEIGHT_LABELS[weight]}:** ${inline(title)}`;

export function inlineComment(finding: JudgedFinding, syntax: Syntax): string {
  const { id, weight, severity, disputed = false } = finding;
  return `${marker('finding', { id, weight, severity, disputed: `${disputed}` })}\n${blocks(inlineHeading(finding), findingBody(finding, syntax))}`;
}

/** Recovers a finding from an inline comment of any release, for when the ledger has lost it. */
export function readInlineComment(body: string, place: { file: string; line: number }): JudgedFinding | undefined {
  const fields = readMarker(body, 'finding') ?? {};
  const {
    id = '',
    weight,
    severity,
    disputed,
  } = fields.weight ? fields : { ...findingFieldsOfVersion1(body), id: fields.id };
  // The title follows the weight's bold label. The rest becomes the explanation, which only a model reads.
  const [, title = '', rest = ''] = /^\*\*.+?\*\* (.+)$([\s\S]*)/m.exec(body) ?? [];
  return JudgedFinding.safeParse({
    ...place,
    id,
    lens: id.replace(/-[\d.]+$/, ''),
    title: cutEnd(plainText(parseMarkdown(title)), 160),
    quote: '',
    explanation: cutEnd(rest.replace(/<\/?(?:details|summary|sub)>/g, '').trim(), 2000),
    rule: null,
    repro: null,
    noReproBecause: 'It was read back from its comment.',
    basis: 'TRACED',
    severity,
    confidence: weight === 'unconfirmed' ? 50 : 85,
    inDiff: false,
    tried: [],
    verdict: weight === 'unconfirmed' ? 'PLAUSIBLE' : 'CONFIRMED',
    evidence: 'As in its comment.',
    weight,
    disputed: disputed === 'true' || undefined,
  }).data;
}
