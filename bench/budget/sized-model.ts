// A scripted model whose conversations have given sizes, in tokens.
import assert from 'node:assert/strict';
import { LAST_CALL_NOTICE } from '../../src/agent/last-call.ts';
import { PromptCache } from '../../test/support/messages/cache.ts';
import type { Reply, ScriptedBlock } from '../../test/support/messages/index.ts';
import { MODELS } from '../../test/support/messages/models.ts';
import { partsOf, tokensIn } from '../../test/support/messages/prompt.ts';
import { MessagesRequest } from '../../test/support/messages/request.ts';
import { call } from '../../test/support/scene/project.ts';
import type { Asked } from '../../test/support/scene/script.ts';

export interface Size {
  turns: number;
  context: number;
  /** For each turn. */
  tool: number;
  output: number;
}

export interface Role {
  /** Called at the start of each conversation, with the tokens that were really sent. */
  size(asked: Asked, sent: number): Size;
  /** What it does in the turn before its last. */
  work?: ScriptedBlock[];
  submit(asked: Asked): ScriptedBlock[];
}

export interface Conversation {
  name: string;
  size: Size;
  turns: number;
  /** The turn in which it was told that most of its share is used, and the one in which it had to submit. */
  warnedAt?: number;
  forcedAt?: number;
  /** The previous prompt. */
  sent: number;
  billed: number;
}

const pathOf = (tokens: number) => `notes/${tokens}.txt`;
const words = (bytes: number) => 'word '.repeat(Math.ceil(bytes / 5)).slice(0, bytes);

/** A file for each size of tool result. */
export function filesToRead(sizes: Size[]): Record<string, string> {
  return Object.fromEntries(sizes.map(({ tool }) => [pathOf(tool), `${words(393)}\n`.repeat(tool / 100)]));
}

const outputAt = ({ output }: Size, turn: number) => ((turn + 1) % 10 === 0 ? output * 3 : output);

function padded(blocks: ScriptedBlock[], tokens: number): ScriptedBlock[] {
  const room = tokens * 4 - JSON.stringify([{ text: '' }, ...blocks]).length;
  assert.ok(room > 0, 'A scripted reply is longer than its size.');
  return [{ text: words(room) }, ...blocks];
}

export class SizedModel {
  readonly conversations: Conversation[] = [];
  readonly #cache = new PromptCache();

  play(role: Role): (asked: Asked) => Reply {
    return (asked) => {
      const { kind, turn, body } = asked;
      const request = MessagesRequest.parse(body);
      const parts = partsOf(request);
      const quote = this.#cache.quote(request, parts, MODELS.get(request.model) ?? assert.fail(request.model));
      quote.commit();
      const sent = parts.at(-1)?.tokensSoFar ?? 0;
      const name = `${kind} ${asked.conversation + 1}`;
      if (turn === 0) this.conversations.push({ name, size: role.size(asked, sent), turns: 0, sent: 0, billed: 0 });
      const now = this.conversations.find((one) => one.name === name) ?? assert.fail(name);
      const { size } = now;
      const newest = JSON.stringify(body.messages.at(-1));
      assert.ok(!newest.includes('"is_error":true'), `A step of ${name} failed: ${asked.results.slice(0, 500)}`);
      assert.ok(turn === now.turns++ && turn < size.turns, `A reply of ${name} was cut off or rejected.`);
      if (newest.includes('Most of the budget')) now.warnedAt ??= turn + 1;
      if (newest.includes(LAST_CALL_NOTICE)) now.forcedAt ??= turn + 1;

      // The prompt is billed at exactly its size. The test double's cache says whether the previous one was read.
      const billed = turn === 0 ? size.context : now.billed + outputAt(size, turn - 1) + size.tool;
      assert.ok(turn > 0 || sent <= billed, `The briefing of ${name} has ${sent} tokens, which is more than its size.`);
      const found = quote.usage.cache_read_input_tokens ?? 0;
      const read = turn > 0 && found >= now.sent ? now.billed : found;
      Object.assign(now, { sent, billed });
      const hour = quote.usage.cache_creation?.ephemeral_1h_input_tokens ? billed - read : 0;

      const reading = [call('read', { path: pathOf(size.tool) }), ...((turn === size.turns - 2 && role.work) || [])];
      const isLast = turn === size.turns - 1 || now.forcedAt !== undefined;
      const blocks = padded(isLast ? role.submit(asked) : reading, outputAt(size, turn));
      assert.equal(tokensIn(JSON.stringify(blocks)), outputAt(size, turn));
      return {
        blocks,
        usage: {
          input_tokens: 0,
          cache_read_input_tokens: read,
          cache_creation_input_tokens: billed - read,
          cache_creation: { ephemeral_1h_input_tokens: hour, ephemeral_5m_input_tokens: billed - read - hour },
        },
      };
    };
  }
}
