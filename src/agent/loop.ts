/** The agent loop: asks the model, runs its tool calls, and repeats until it submits a valid result. */

import { z } from 'zod';
import type { RoleName } from '../core/config/models.js';
import { Stop } from '../core/stop.js';
import type { Phrase } from '../core/wording.js';
import { cutEnd, cutMiddle } from '../text/cut.js';
import { replyWithCompaction } from './compaction.js';
import type { ConversationListener } from './events.js';
import type { BriefingImage } from './images.js';
import { LAST_CALL_NOTICE, replyWithinBudget } from './last-call.js';
import { ModelClient, type ModelContext } from './model-client.js';
import { briefingTool, openingTranscript, sanitise } from './opening.js';
import type { Reply } from './protocols/adapter.js';
import { retryWithoutToolImages, withinImageLimits } from './tool-images.js';
import { MAX_TOOL_OUTPUT, type Tool, ToolError, tool } from './tools/tool.js';
import {
  type CacheLifetime,
  type ToolCall,
  type ToolResult,
  type Transcript,
  type UserTurn,
  userText,
} from './transcript.js';

/** Describes one conversation: a prompt, tools, and the schema of the result. */
export interface Task<R> {
  role: RoleName;
  system: string;
  tools: Tool[];
  result: z.ZodType<R>;
  /** Text that outsiders can influence. It is sent as a tool result, which models treat as data. */
  briefing: string;
  /** Images that belong to the briefing. */
  images?: BriefingImage[];
  /** Trusted text, written by us or by a maintainer. */
  instruction: string;
  cache?: CacheLifetime;
  /** If set, the model gets a `give_up` tool. This is the remedy that the user is shown when it is called. */
  giveUpRemedy?: Phrase;
  /** Returns why a submitted result is rejected, for the model to fix, or undefined to accept it. */
  objection?(result: R): Promise<string | undefined> | string | undefined;
  /** Called when a reply starts to stream. From then on, the request's prefix can be read from the prompt cache. */
  onBegin?(): void;
  /** Called when the budget has made the model submit, so that its work may be unfinished. */
  onLastCall?(): void;
  /** Tells concurrent conversations apart in the progress lines. */
  label?: string;
  listener?: ConversationListener;
}

const MAX_TURNS = 300;
const MAX_REMINDERS = 3;
const SAME_FAILURE = { warn: 3, stop: 8 };
/** The share of the budget, time or turns after which the model is told to finish. */
const WRAP_UP_AT = 0.7;

type ConversationContext = ModelContext & { timeShareSpent(): number };

/** Talks with a model until it submits a valid result. The transcript is append-only until the context is full. */
export function runConversation<R>(context: ConversationContext, task: Task<R>): Promise<R> {
  const modelClient = new ModelClient(context, task.role);
  return takeTurns(context, task, modelClient).finally(() => modelClient.budget.close());
}

async function takeTurns<R>(context: ConversationContext, task: Task<R>, modelClient: ModelClient): Promise<R> {
  const outcome: { result?: R } = {};
  const tools = [...task.tools, ...builtInTools(task, outcome)];
  const transcript = openingTranscript(task, tools, task.cache ?? (task.tools.length > 0 ? '5m' : null));
  const note = (content: string): void => context.note(task.label ? `${task.label}: ${content}` : content);
  const compaction = { opening: transcript.turns.length, onBegin: task.onBegin, note };
  const failures = new Map<string, number>();
  let reminders = 0;
  let toldToFinish = false;
  const { listener = () => undefined } = task;
  listener({ kind: 'instruction', text: task.instruction });
  listener({ kind: 'briefing', text: task.briefing });
  const send = (): Promise<Reply> =>
    retryWithoutToolImages(transcript.turns, () => replyWithCompaction(modelClient, transcript, compaction));
  const onLastCall = (): void => {
    note(`the ${task.role} had to submit, since its share of the budget is used up`);
    listener({ kind: 'instruction', text: LAST_CALL_NOTICE });
    task.onLastCall?.();
  };

  for (let turn = 1; turn <= MAX_TURNS; turn++) {
    // A role without tools is meant to submit at once, so it needs no room for a later call.
    const reply = await (task.tools.length > 0
      ? replyWithinBudget(modelClient.budget, transcript, { send, onLastCall })
      : send());
    listener({ kind: 'reply', model: modelClient.model, text: reply.turn.text });
    const calls = reply.end === 'finished' ? reply.turn.calls : [];
    if (calls.length === 0) {
      const reminder = reminderFor(reply, transcript);
      if (++reminders > MAX_REMINDERS) {
        throw new Stop('model', `The ${task.role} (${modelClient.model}) did not hand in a result.`, 'Try again.');
      }
      listener({ kind: 'instruction', text: reminder });
      transcript.turns.push(userText(reminder));
      continue;
    }

    reminders = 0;
    const answer: UserTurn = { role: 'user', results: [] };
    for (const call of calls) {
      context.signal.throwIfAborted();
      const chosen = tools.find(({ definition }) => definition.name === call.name);
      if (chosen && task.tools.includes(chosen)) note(cutEnd(chosen.describe(call.input).replace(/\s+/g, ' '), 100));
      // A result submitted in the same turn as a failed call was written without seeing that failure.
      const followsFailure = call.name === 'submit' && answer.results.some(({ failed }) => failed);
      listener({ kind: 'call', tool: call.name, input: call.input });
      const toolResult = await runToolCall(call, followsFailure ? undefined : chosen, {
        failures,
        role: task.role,
        followsFailure,
      });
      listener({ kind: 'result', text: toolResult.text, failed: toolResult.failed === true });
      answer.results.push(withinImageLimits(toolResult, [...transcript.turns, answer]));
      if ('result' in outcome) return outcome.result as R;
    }
    if (!toldToFinish && Math.max(context.meter.shareUsed, context.timeShareSpent(), turn / MAX_TURNS) > WRAP_UP_AT) {
      toldToFinish = true;
      answer.text = 'Most of the budget or time for this task is used. Finish what matters most, and submit.';
    }
    transcript.turns.push(reply.turn, answer);
  }
  throw new Stop(
    'model',
    `The ${task.role} took ${MAX_TURNS} turns without finishing.`,
    'Try again, or split the issue.',
  );
}

/** The tools that every conversation has: `briefing`, `submit` and, if the task allows it, `give_up`. */
function builtInTools<R>(task: Task<R>, outcome: { result?: R }): Tool[] {
  const submit = tool({
    name: 'submit',
    description: 'Hands in the result, which ends the task.',
    input: task.result,
    async run(result) {
      const objection = await task.objection?.(result);
      if (objection) throw new ToolError(objection);
      outcome.result = result;
      return 'Accepted.';
    },
  });
  const { giveUpRemedy } = task;
  if (!giveUpRemedy) return [briefingTool, submit];
  const giveUp = tool({
    name: 'give_up',
    description: 'Ends the task without a result, when it cannot honestly be done. A maintainer reads why.',
    input: z.object({
      explanation: z.string().min(1).max(1500).describe('What you found, and what would unblock it.'),
    }),
    async run({ explanation }) {
      throw new Stop('blocked', `The ${task.role} could not go on: ${explanation}`, giveUpRemedy);
    },
  });
  return [briefingTool, submit, giveUp];
}

/**
 * The reminder to send after a reply with no tool call to run. A truncated reply is dropped whole, since its calls may
 * be incomplete.
 */
function reminderFor({ end, turn }: Reply, transcript: Transcript): string {
  if (end !== 'finished') return 'Your reply was cut off, and none of it was used. Take smaller steps.';
  if (turn.text) transcript.turns.push(turn);
  return 'Nobody reads plain replies. Carry on with the tools, and call `submit` when you are done.';
}

/**
 * True for a `ToolError`, and for a system error that the model caused, such as a folder in the way or a NUL in an
 * argument.
 */
function isForModelToFix(error: unknown): error is Error {
  if (!(error instanceof Error)) return false;
  return (
    error instanceof ToolError || 'syscall' in error || ('code' in error && error.code === 'ERR_INVALID_ARG_VALUE')
  );
}

async function runToolCall(
  call: ToolCall,
  chosen: Tool | undefined,
  { failures, role, followsFailure }: { failures: Map<string, number>; role: RoleName; followsFailure: boolean },
): Promise<ToolResult> {
  const result = (output: string): ToolResult => ({
    callId: call.id,
    text: cutMiddle(sanitise(output), MAX_TOOL_OUTPUT),
  });
  try {
    if (followsFailure)
      throw new ToolError('Not submitted, because an earlier call in this turn failed. Look at that first.');
    if (!chosen) throw new ToolError(`There is no tool named ${call.name}.`);
    if (call.malformed) throw new ToolError('The arguments were not a valid JSON object. Send the call again.');
    const output = await chosen.call(call.input);
    return typeof output === 'string' ? result(output) : { ...result('[an image]'), images: [output] };
  } catch (error) {
    if (!isForModelToFix(error)) throw error;
    const key = JSON.stringify([call.name, call.input, error.message.replace(/[\d.]+ ?m?s\b|duration_ms.*/g, '')]);
    const times = (failures.get(key) ?? 0) + 1;
    failures.set(key, times);
    if (times >= SAME_FAILURE.stop) {
      const cause = `The ${role} was stuck: the same \`${call.name}\` call failed in the same way ${times} times.`;
      throw new Stop('blocked', cause, 'Fix the error shown, or try again.', cutMiddle(sanitise(error.message), 2000));
    }
    const warning =
      times >= SAME_FAILURE.warn ? `\n[This has failed in the same way ${times} times. Try another way.]` : '';
    return { ...result(error.message + warning), failed: true };
  }
}
