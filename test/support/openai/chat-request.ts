// The requests that Chat Completions takes, and what each server refuses of them.
import type OpenAI from 'openai';
import { z } from 'zod';
import type { Dialect } from './dialects.js';
import { CallId, Effort, ImageUrl, Parameters, Rejection, strict, ToolName, Violation } from './exchange.js';

/** The fields that other vendors add to OpenAI's types. */
type Signed = { extra_content?: { google: { thought_signature: string } } };
type Reasoning = { reasoning?: string; reasoning_content?: string; reasoning_details?: object[] };

export type ChatCall = OpenAI.ChatCompletionMessageFunctionToolCall & Signed;
export type AssistantMessage = Omit<OpenAI.ChatCompletionAssistantMessageParam, 'tool_calls'> &
  Reasoning & { tool_calls?: ChatCall[] };

const Call = strict<ChatCall>({
  type: z.literal('function'),
  id: CallId,
  function: z.strictObject({ name: ToolName, arguments: z.string() }),
  extra_content: z.strictObject({ google: z.strictObject({ thought_signature: z.string() }) }).optional(),
});

const Part = z.union([
  strict<OpenAI.ChatCompletionContentPartText>({ type: z.literal('text'), text: z.string() }),
  strict<OpenAI.ChatCompletionContentPartImage>({
    type: z.literal('image_url'),
    image_url: z.strictObject({ url: ImageUrl }),
  }),
]);

const Message = z.union([
  strict<OpenAI.ChatCompletionToolMessageParam>({ role: z.literal('tool'), tool_call_id: CallId, content: z.string() }),
  strict<AssistantMessage>({
    role: z.literal('assistant'),
    content: z.string().nullable(),
    tool_calls: z.array(Call).min(1).optional(),
    reasoning: z.string().optional(),
    reasoning_content: z.string().optional(),
    reasoning_details: z.array(z.looseObject({})).optional(),
  }).refine(({ content, tool_calls }) => content || tool_calls, 'an assistant message needs content or calls'),
  strict<OpenAI.ChatCompletionUserMessageParam>({
    role: z.literal('user'),
    content: z.union([z.string(), z.array(Part)]),
  }),
  strict<OpenAI.ChatCompletionSystemMessageParam>({ role: z.literal('system'), content: z.string() }),
]);

export type ChatRequest = Omit<OpenAI.ChatCompletionCreateParamsStreaming, 'messages' | 'tools'> & {
  messages: z.output<typeof Message>[];
  tools?: OpenAI.ChatCompletionFunctionTool[];
  /** OpenRouter's, for Claude. */
  cache_control?: object;
};

export const ChatRequest = strict<ChatRequest>({
  model: z.string(),
  messages: z.array(Message).min(1),
  tools: z
    .array(
      strict<OpenAI.ChatCompletionFunctionTool>({
        type: z.literal('function'),
        function: strict<OpenAI.FunctionDefinition>({
          name: ToolName,
          description: z.string().optional(),
          parameters: Parameters,
        }),
      }),
    )
    .optional(),
  max_tokens: z.int().min(1).optional(),
  max_completion_tokens: z.int().min(1).optional(),
  reasoning_effort: Effort.optional(),
  cache_control: z.strictObject({ type: z.literal('ephemeral') }).optional(),
  store: z.literal(false).optional(),
  stream: z.literal(true),
  stream_options: z.strictObject({ include_usage: z.boolean() }).optional(),
});

/** Throws what this server would answer to a request of the right shape. */
export function requireDialect(request: ChatRequest, { name, isGpt }: Dialect): void {
  const replies = request.messages.filter((message): message is AssistantMessage => message.role === 'assistant');
  if (request.cache_control && name !== 'openrouter') throw new Rejection(400, "Unknown parameter: 'cache_control'.");
  if (isGpt && request.model.startsWith('gpt-6') && request.tools && request.reasoning_effort !== 'none') {
    const message = `Function tools with reasoning_effort are not supported for ${request.model} in /v1/chat/completions. Please use /v1/responses instead.`;
    throw new Rejection(400, message);
  }
  if (isGpt && request.max_tokens) {
    const message =
      "Unsupported parameter: 'max_tokens' is not supported with this model. Use 'max_completion_tokens' instead.";
    throw new Rejection(400, message, 'unsupported_parameter');
  }
  if (name === 'gemini') {
    if ('store' in request)
      throw new Rejection(400, 'Invalid JSON payload received. Unknown name "store": Cannot find field.');
    // Google checks only the current turn. This checks every one.
    if (replies.some(({ tool_calls }) => tool_calls && !tool_calls[0]?.extra_content))
      throw new Rejection(400, 'Function call is missing a thought_signature in functionCall parts.');
  } else if (replies.some(({ tool_calls }) => tool_calls?.[0]?.extra_content) && name !== 'openrouter') {
    throw new Violation("Unknown parameter: 'extra_content'.");
  }
  if (name === 'deepseek' && replies.some((reply) => reply.tool_calls && reply.reasoning_content === undefined))
    throw new Rejection(400, 'The `reasoning_content` in the thinking mode must be passed back to the API.');
  if (name === 'ollama' && request.reasoning_effort === 'xhigh')
    throw new Rejection(400, `invalid reasoning value: 'xhigh' (must be "high", "medium", "low", or "none")`);
}
