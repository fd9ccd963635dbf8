// The answer to `/fix-issue ask`.

import { placeKey, placesInSpan } from '../core/ask/citations.js';
import type { Answer, Citation } from '../core/ask/schema.js';
import { marker } from '../core/ledger/markers.js';
import { dollars } from '../core/ledger/spend.js';
import type { StopRecord } from '../core/stop.js';
import type { Wording } from '../core/wording.js';
import type { Comment } from '../forge/threads.js';
import { ZERO_WIDTH_SPACE } from '../text/escape/defuse.js';
import { inline, prose } from '../text/escape.js';
import { descendants, parseMarkdown, rangeOf } from '../text/markdown.js';
import { stopText } from './comments.js';
import { blocks, counted, link, shortSha } from './markdown.js';

/** Escapes the model's text. Then links each checked citation, and marks each other one. */
function withCitationsShown({ text, citations }: Answer, isLinked: boolean): string {
  const byPlace = new Map(citations.map((citation) => [placeKey(citation), citation]));
  const isFile = (path: string): boolean => citations.some(({ file }) => file === path);
  let shown = prose(text);
  // From the end, so that the earlier offsets stay right.
  for (const node of [...descendants(parseMarkdown(shown))].reverse()) {
    if (node.type !== 'inlineCode') continue;
    const cited = placesInSpan(node.value, isFile).map((place) => byPlace.get(placeKey(place)));
    if (cited.length === 0) continue;
    const { start, end } = rangeOf(node);
    const [before, span] = [shown.slice(0, start), shown.slice(start, end)];
    const marked = cited.every((citation) => citation?.checked)
      ? link(span, isLinked ? cited[0]?.url : null)
      : `${span} (⚠️ not confirmed)`;
    // After an exclamation mark, a link would be an image.
    shown = before + (before.endsWith('!') ? ZERO_WIDTH_SPACE : '') + marked + shown.slice(end);
  }
  return shown;
}

function citationsNote(citations: Citation[]): string {
  const checked = citations.filter((citation) => citation.checked).length;
  if (citations.length === 0) return 'no lines cited';
  return `${checked < citations.length ? `${checked} of ` : ''}${counted(citations.length, 'citation')} checked`;
}

/** A terminal would print each link's address, so there the citations are not linked. */
export function answerText(answer: Answer, facts: { cost: number; runUrl: string | null; isLinked: boolean }): string {
  const footer = [
    `Answered by a model that read ${shortSha(answer.commit)} and ran nothing`,
    citationsNote(answer.citations),
    inline(dollars(facts.cost)),
    facts.runUrl && link('run', facts.runUrl),
  ];
  return blocks(
    withCitationsShown(answer, facts.isLinked),
    answer.cutShort && '⚠️ **The budget for one question ran out,** so this answer may be incomplete.',
    `<sub>${footer.filter(Boolean).join(' · ')}</sub>`,
  );
}

/** Its marker records that the question is settled. Other comments may lie between the two, so it links to the question. */
export function answerComment(question: Pick<Comment, 'id' | 'url' | 'author'>, text: string): string {
  const about = `**Answer to ${link(`${inline(question.author.login)}'s question`, question.url)}**`;
  return `${marker('ask', { to: question.id })}\n${blocks(about, text)}`;
}

/** Its marker records whether the failure cost anything. */
export function noAnswerComment(
  to: number,
  { stop, cost }: { stop: StopRecord; cost: number },
  wording: Wording,
): string {
  return `${marker('reply', { to, ...(cost > 0 && { paid: 'yes' }) })}\n${blocks(
    `**There is no answer.** ${stopText(stop, wording)}`,
    `<sub>${inline(dollars(cost))} was spent.</sub>`,
  )}`;
}

export function withheldAnswerText(policyUrl: string | null): string {
  const policy = link("this repository's security policy", policyUrl);
  return `This may touch on a security vulnerability, so no answer is posted. Please add no details here, and follow ${policy}. \`fix-issue ask\` at a terminal answers in private.`;
}
