/** Turns a transcript into a request for the Responses API. Nothing is stored, so each request holds every item. */

import { createHash } from 'node:crypto';
import type { Responses } from 'openai/resources/responses/responses';
import type { BriefingImage } from '../images.js';
import { type AssistantTurn, BRIEFING_CALL_ID, type Transcript, type UserTurn } from '../transcript.js';
import type { ModelRequest } from './adapter.js';
import { dataUrl, IMAGES_NOTE, resultText } from './openai.js';

type Item = Responses.ResponseInputItem;
type Part = Responses.ResponseInputText | Responses.ResponseInputImage;

const textPart = (text: string): Part => ({ type: 'input_text', text });

const imageParts = (images: BriefingImage[] = []): Part[] =>
  images.flatMap((image): Part[] => [
    textPart(image.caption),
    // `auto` may keep a large image's full size, at several times the tokens that the meter expects.
    { type: 'input_image', image_url: dataUrl(image), detail: 'high' },
  ]);

function assistantItems({ original, text, calls }: AssistantTurn): Item[] {
  if (original) return original as Item[];
  return [
    ...(text ? [{ role: 'assistant', content: text } as const] : []),
    ...calls.map(
      ({ id, name, input }): Item => ({ type: 'function_call', call_id: id, name, arguments: JSON.stringify(input) }),
    ),
  ];
}

/** Only OpenAI's own models are known to take a list of parts as a call's output. */
function userItems(turn: UserTurn, { isGpt, cached }: { isGpt: boolean; cached: boolean }): Item[] {
  const outputs = turn.results.map((result): Item => {
    const parts = [textPart(resultText(result)), ...imageParts(isGpt ? result.images : [])];
    const isShared = isGpt && cached && result.callId === BRIEFING_CALL_ID;
    if (isShared) (parts.at(-1) as Part).prompt_cache_breakpoint = { mode: 'explicit' };
    const output = isShared || parts.length > 1 ? parts : resultText(result);
    return { type: 'function_call_output', call_id: result.callId, output };
  });
  const images = isGpt ? [] : turn.results.flatMap((result) => imageParts(result.images));
  const contents = [
    images.length > 0 ? [textPart(IMAGES_NOTE), ...images] : [],
    [...(turn.text ? [textPart(turn.text)] : []), ...imageParts(turn.images)],
  ];
  const messages = contents.filter((content) => content.length > 0);
  return [...outputs, ...messages.map((content): Item => ({ type: 'message', role: 'user', content }))];
}

/** The same for conversations that start alike, so that the server sends them to the same cache. */
function cacheKey({ system, tools, turns }: Transcript): string {
  const briefing = turns.flatMap((turn) => (turn.role === 'user' ? turn.results : []))[0]?.text;
  return createHash('sha256')
    .update(JSON.stringify([system, tools, briefing]))
    .digest('hex')
    .slice(0, 32);
}

export function buildResponsesRequest(
  { transcript, model, effort, maxTokens, lacks }: ModelRequest,
  isOpenAi: boolean,
): Responses.ResponseCreateParamsStreaming {
  const isGpt = isOpenAi || /^gpt-\d/.test(model);
  const cached = transcript.cache !== null;
  const thinks = !lacks.has('thinking');
  return {
    model,
    instructions: transcript.system,
    input: transcript.turns.flatMap((turn) =>
      turn.role === 'user' ? userItems(turn, { isGpt, cached }) : assistantItems(turn),
    ),
    // Without `strict: false` the API makes every optional field required.
    tools: transcript.tools.map(({ schema, ...tool }) => ({
      type: 'function',
      ...tool,
      parameters: schema,
      strict: false,
    })),
    max_output_tokens: maxTokens,
    ...(thinks && effort && { reasoning: { effort } }),
    ...(thinks && { include: ['reasoning.encrypted_content'] }),
    ...(cached && { prompt_cache_key: cacheKey(transcript) }),
    // Turns off the automatic cache write, which costs extra and which nothing would read.
    ...(isGpt && !cached && !lacks.has('caching') && { prompt_cache_options: { mode: 'explicit' } }),
    // A project's settings could choose a tier that costs more than the list price.
    ...(isOpenAi && { service_tier: 'default' }),
    store: false,
    stream: true,
  };
}
