/** Turns a transcript into a Chat Completions request. */

import type OpenAI from 'openai';
import { baseModelName } from '../../core/config/models.js';
import type { BriefingImage } from '../images.js';
import type { AssistantTurn, UserTurn } from '../transcript.js';
import type { ModelRequest } from './adapter.js';
import { dataUrl, IMAGES_NOTE, resultText } from './openai.js';

type Message = OpenAI.ChatCompletionMessageParam;
type Part = OpenAI.ChatCompletionContentPart;

/** Google's placeholder for the signature of a call that its model did not make. */
const UNSIGNED = { extra_content: { google: { thought_signature: 'skip_thought_signature_validator' } } };

const imageParts = (images: BriefingImage[] = []): Part[] =>
  images.flatMap((image): Part[] => [
    { type: 'text', text: image.caption },
    { type: 'image_url', image_url: { url: dataUrl(image) } },
  ]);

function assistantMessages({ original, text, calls }: AssistantTurn, model: string): Message[] {
  if (original) return original as Message[];
  const tool_calls = calls.map(({ id, name, input }) => ({
    id,
    type: 'function' as const,
    function: { name, arguments: JSON.stringify(input) },
    ...(/gemini/i.test(model) && UNSIGNED),
  }));
  return [{ role: 'assistant', content: text || null, ...(calls.length > 0 && { tool_calls }) }];
}

/** A tool message holds only text, so its images go in the user message that follows. */
function userMessages({ results, text, images }: UserTurn): Message[] {
  const outputs = results.map(
    (result): Message => ({ role: 'tool', tool_call_id: result.callId, content: resultText(result) }),
  );
  const resultImages = results.flatMap((result) => imageParts(result.images));
  const parts: Part[] = [
    ...(resultImages.length > 0 ? [{ type: 'text', text: IMAGES_NOTE } as const, ...resultImages] : []),
    ...(text ? [{ type: 'text', text } as const] : []),
    ...imageParts(images),
  ];
  if (parts.length === 0) return outputs;
  return [...outputs, { role: 'user', content: text && parts.length === 1 ? text : parts }];
}

export function buildChatRequest(request: ModelRequest): OpenAI.ChatCompletionCreateParamsStreaming {
  const { transcript, model, effort, maxTokens, lacks } = request;
  // Other models cache by themselves. Claude behind a gateway does so only when asked.
  const asksForCache = transcript.cache !== null && baseModelName(model).startsWith('claude-');
  return {
    model,
    messages: [
      { role: 'system', content: transcript.system },
      ...transcript.turns.flatMap((turn) =>
        turn.role === 'user' ? userMessages(turn) : assistantMessages(turn, model),
      ),
    ],
    tools: transcript.tools.map(({ schema, ...tool }) => ({
      type: 'function',
      function: { ...tool, parameters: schema },
    })),
    // The older name comes first. A server that wants the newer one says so, but Ollama ignores the newer one silently,
    // and the reply would have no cap.
    ...(lacks.has('max_tokens') ? { max_completion_tokens: maxTokens } : { max_tokens: maxTokens }),
    ...(effort && !lacks.has('thinking') && { reasoning_effort: effort }),
    ...(asksForCache && { cache_control: { type: 'ephemeral' } }),
    // False is also the default here, so it can be left out for a server that does not know the field.
    ...(!lacks.has('store') && { store: false }),
    ...(!lacks.has('stream_options') && { stream_options: { include_usage: true } }),
    stream: true,
  };
}
