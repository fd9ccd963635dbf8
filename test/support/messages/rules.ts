import { cacheProblems } from './cache.js';
import { imageProblems } from './images.js';
import type { ModelRules } from './models.js';
import type { Part } from './prompt.js';
import { type MessagesRequest, turnsOf } from './request.js';
import { signatureProblems } from './signatures.js';

export interface Examined {
  request: MessagesRequest;
  parts: Part[];
  model: ModelRules;
  /** Calls that the test double itself made. A model may invent a tool; a client may not. */
  issuedCalls: Set<string>;
}

/** Why the API would answer 400 to a request of the right shape. */
export function* problemsOf({ request, parts, model, issuedCalls }: Examined): Generator<string> {
  yield* limitProblems(request, parts, model);
  yield* imageProblems(request, model);
  yield* thinkingProblems(request, model);
  yield* toolProblems(request, model);
  yield* turnProblems(request, model, issuedCalls);
  yield* cacheProblems(request, parts);
  yield* signatureProblems(parts, model.bindsThinking);
}

function* limitProblems(request: MessagesRequest, parts: Part[], model: ModelRules): Generator<string> {
  if (request.max_tokens > model.outputTokens) {
    yield `max_tokens: ${request.max_tokens} > ${model.outputTokens}, which is the maximum allowed number of output tokens for ${request.model}`;
  }
  const tokens = parts.at(-1)?.tokensSoFar ?? 0;
  if (tokens > model.contextTokens) yield `prompt is too long: ${tokens} tokens > ${model.contextTokens} maximum`;
}

function* thinkingProblems(request: MessagesRequest, model: ModelRules): Generator<string> {
  const { thinking } = request;
  const effort = request.output_config?.effort;
  if (thinking && !model.thinking.includes(thinking.type)) {
    yield `"thinking.type.${thinking.type}" is not supported for this model.`;
  }
  if (thinking?.type === 'enabled' && thinking.budget_tokens >= request.max_tokens) {
    yield '`max_tokens` must be greater than `thinking.budget_tokens`.';
  }
  if (effort && !model.efforts.includes(effort)) yield `This model does not support effort level '${effort}'.`;
  if (thinking?.type === 'disabled' && model.thinksAboveHigh && (effort === 'xhigh' || effort === 'max')) {
    yield `Thinking cannot be disabled at effort level '${effort}'.`;
  }
}

function* toolProblems(request: MessagesRequest, model: ModelRules): Generator<string> {
  const names = request.tools.map((tool) => tool.name);
  const choice = request.tool_choice;
  if (new Set(names).size < names.length) yield 'tools: Tool names must be unique.';
  if (choice?.type !== 'any' && choice?.type !== 'tool') return;
  if (!model.forcedToolChoice) yield 'tool_choice: type "tool" and "any" are not supported for this model.';
  if (request.thinking?.type === 'enabled') yield 'Thinking may not be enabled when tool_choice forces tool use.';
  if (choice.type === 'tool' && !names.includes(choice.name)) yield `Tool '${choice.name}' not found in provided tools`;
}

function* turnProblems(request: MessagesRequest, model: ModelRules, issuedCalls: Set<string>): Generator<string> {
  const turns = turnsOf(request);
  const seen = new Set<string>();
  const unanswered = (index: number, ids: Set<string>) =>
    `messages.${index}: \`tool_use\` ids were found without \`tool_result\` blocks immediately after: ${[...ids].join(', ')}.`;
  const waiting = new Set<string>();

  for (const [index, turn] of turns.entries()) {
    for (const block of turn.content) {
      if (block.type === 'tool_use') {
        if (seen.has(block.id)) yield `messages.${index}: \`tool_use\` ids must be unique`;
        if (!issuedCalls.has(block.id) && !request.tools.some((tool) => tool.name === block.name)) {
          yield `messages.${index}: Tool '${block.name}' not found in provided tools`;
        }
        seen.add(block.id);
        waiting.add(block.id);
      } else if (block.type === 'tool_result') {
        if (!waiting.delete(block.tool_use_id)) {
          yield `messages.${index}: unexpected \`tool_use_id\` found in \`tool_result\` blocks: ${block.tool_use_id}.`;
        }
      } else if (turn.role === 'user' && waiting.size > 0) {
        yield unanswered(index - 1, waiting);
      }
    }
    if (waiting.size > 0 && (turn.role === 'user' || index === turns.length - 1)) yield unanswered(index, waiting);
  }
  if (turns.at(-1)?.role === 'assistant' && !model.prefill) {
    yield 'This model does not support assistant message prefill. The conversation must end with a user message.';
  }
}
