// The requests that the Responses API takes. It refuses `temperature` and the like on current models, and so does this.
import type { Responses as R } from 'openai/resources/responses/responses';
import { z } from 'zod';
import { CallId, Effort, ImageUrl, Parameters, strict, ToolName } from './exchange.js';

const prompt_cache_breakpoint = z.strictObject({ mode: z.literal('explicit') }).optional();
const Status = z.enum(['in_progress', 'completed', 'incomplete']);
const Parts = z.array(
  z.union([
    strict<R.ResponseInputText>({ type: z.literal('input_text'), text: z.string(), prompt_cache_breakpoint }),
    strict<R.ResponseInputImage>({
      type: z.literal('input_image'),
      image_url: ImageUrl,
      detail: z.enum(['low', 'high', 'auto', 'original']),
      prompt_cache_breakpoint,
    }),
  ]),
);

const Item = z.union([
  strict<R.ResponseInputItem.FunctionCallOutput>({
    type: z.literal('function_call_output'),
    call_id: CallId,
    output: z.union([z.string(), Parts]),
  }),
  strict<R.ResponseFunctionToolCall>({
    type: z.literal('function_call'),
    id: z.string().startsWith('fc').optional(),
    call_id: CallId,
    name: ToolName,
    arguments: z.string(),
    status: Status.optional(),
  }),
  strict<R.ResponseReasoningItem>({
    type: z.literal('reasoning'),
    id: z.string(),
    summary: z.array(z.strictObject({ type: z.literal('summary_text'), text: z.string() })),
    content: z.array(z.strictObject({ type: z.literal('reasoning_text'), text: z.string() })).optional(),
    encrypted_content: z.string().nullish(),
  }),
  strict<R.EasyInputMessage>({
    type: z.literal('message').optional(),
    role: z.literal('user'),
    content: z.union([z.string(), Parts]),
  }),
  strict<R.EasyInputMessage>({ role: z.literal('assistant'), content: z.string() }),
  strict<R.ResponseOutputMessage>({
    type: z.literal('message'),
    id: z.string(),
    role: z.literal('assistant'),
    status: Status,
    phase: z.enum(['commentary', 'final_answer']).nullish(),
    content: z.array(
      strict<R.ResponseOutputText>({
        type: z.literal('output_text'),
        text: z.string(),
        annotations: z.array(z.never()),
      }),
    ),
  }),
]);

export type ResponsesRequest = R.ResponseCreateParamsStreaming & { model: string; input: z.output<typeof Item>[] };

export const ResponsesRequest = strict<ResponsesRequest>({
  model: z.string(),
  instructions: z.string().optional(),
  input: z.array(Item).min(1),
  tools: z
    .array(
      strict<R.FunctionTool>({
        type: z.literal('function'),
        name: ToolName,
        description: z.string().optional(),
        parameters: Parameters,
        strict: z.literal(false, 'unless `strict` is false, the API makes optional fields required'),
      }),
    )
    .optional(),
  reasoning: z.strictObject({ effort: Effort }).optional(),
  include: z.array(z.literal('reasoning.encrypted_content')).optional(),
  max_output_tokens: z.int().min(16).optional(),
  prompt_cache_key: z.string().max(64).optional(),
  prompt_cache_options: z.strictObject({ mode: z.enum(['implicit', 'explicit']) }).optional(),
  service_tier: z.literal('default').optional(),
  store: z.literal(false, 'unless `store` is false, the vendor keeps the content'),
  stream: z.literal(true),
});
