/** Turns a transcript into a Messages API request, with its thinking settings and cache breakpoints. */

import type Anthropic from '@anthropic-ai/sdk';
import { baseModelName } from '../../core/config/models.js';
import type { BriefingImage } from '../images.js';
import { BRIEFING_CALL_ID, type ToolResult, type Turn } from '../transcript.js';
import type { ModelRequest } from './adapter.js';

type Block = Anthropic.ContentBlockParam;
interface Message {
  role: Turn['role'];
  content: Block[];
}

/** The API refuses a blank text block. */
const textBlocks = (text = ''): Anthropic.TextBlockParam[] => (text.trim() ? [{ type: 'text', text }] : []);

function imageBlocks(images: BriefingImage[] = []): (Anthropic.TextBlockParam | Anthropic.ImageBlockParam)[] {
  return images.flatMap(({ caption, type, bytes }) => [
    ...textBlocks(caption),
    { type: 'image', source: { type: 'base64', media_type: type, data: bytes.toString('base64') } } as const,
  ]);
}

function resultBlock({ callId, text, images, failed }: ToolResult): Block {
  const content = images?.length ? [...textBlocks(text), ...imageBlocks(images)] : text;
  return { type: 'tool_result', tool_use_id: callId, content, ...(failed && { is_error: true }) };
}

function messagesOf(turn: Turn, { lacks }: ModelRequest): Message[] {
  const { role } = turn;
  if (role === 'assistant') {
    const calls = turn.calls.map(({ id, name, input }): Block => ({ type: 'tool_use', id, name, input }));
    return [{ role, content: (turn.original as Block[] | undefined) ?? [...textBlocks(turn.text), ...calls] }];
  }
  const parts = [turn.results.map(resultBlock), [...textBlocks(turn.text), ...imageBlocks(turn.images)]];
  // Servers that translate this API, such as llama.cpp, put a message's text before its tool results.
  const contents = lacks.has('mixed-turns') ? parts : [parts.flat()];
  return contents.filter((content) => content.length > 0).map((content) => ({ role, content }));
}

/**
 * Marks the briefing, which concurrent conversations share, and the end of the request. The API looks back at most 20
 * blocks for a cached prefix, so the end of the previous request is marked as well.
 */
function withBreakpoints(messages: Message[], cache_control: Anthropic.CacheControlEphemeral): Message[] {
  const blocks = messages.flatMap(({ content }) => content);
  const briefing = blocks.find((block) => block.type === 'tool_result' && block.tool_use_id === BRIEFING_CALL_ID);
  const lastReply = messages.findLastIndex(({ role }) => role === 'assistant');
  const previousEnd = lastReply > 1 ? messages[lastReply - 1]?.content.at(-1) : undefined;
  const marked = new Set([briefing, previousEnd, blocks.at(-1)]);
  return messages.map(({ role, content }) => ({
    role,
    content: content.map((block) => (marked.has(block) ? { ...block, cache_control } : block)),
  }));
}

function thinkingOf({ model, effort, lacks }: ModelRequest): Partial<Anthropic.MessageCreateParamsStreaming> {
  if (baseModelName(model).endsWith('-4-5')) return {};
  const level = effort === 'xhigh' && baseModelName(model).endsWith('-4-6') ? 'high' : effort;
  return {
    ...(!lacks.has('thinking') && { thinking: { type: 'adaptive' } }),
    ...(level && { output_config: { effort: level } }),
  };
}

export function buildMessagesRequest(request: ModelRequest): Anthropic.MessageCreateParamsStreaming {
  const { system, tools, turns, cache } = request.transcript;
  const cache_control = cache && ({ type: 'ephemeral', ttl: cache } as const);
  const messages = turns.flatMap((turn) => messagesOf(turn, request));
  return {
    ...thinkingOf(request),
    model: request.model,
    max_tokens: request.maxTokens,
    system: [{ type: 'text', text: system, ...(cache_control && { cache_control }) }],
    tools: tools.map(({ name, description, schema }) => ({ name, description, input_schema: schema })),
    messages: cache_control ? withBreakpoints(messages, cache_control) : messages,
    stream: true,
  };
}
