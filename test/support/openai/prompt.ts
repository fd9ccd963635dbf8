// The rules that both protocols have for a prompt, and the form in which scripts see it.
import type { RequestBody } from '../messages/index.js';
import { type Entry, type Piece, type Prompt, Violation } from './exchange.js';

/** Each call needs one result before anything else is said, and no result may lack its call. */
export function requirePairedCalls({ entries }: Prompt): void {
  const [waiting, seen] = [new Set<string>(), new Set<string>()];
  for (const entry of [...entries, { kind: 'user', pieces: [] } satisfies Entry]) {
    if (entry.kind === 'call') {
      if (seen.has(entry.id)) throw new Violation(`Duplicate call id ${entry.id}.`);
      seen.add(entry.id);
      waiting.add(entry.id);
    } else if (entry.kind === 'result' && !waiting.delete(entry.id)) {
      throw new Violation(`No tool call found for function call output with call_id ${entry.id}.`);
    } else if (entry.kind === 'user' && waiting.size > 0) {
      throw new Violation(`No tool output found for function call ${[...waiting].join(', ')}.`);
    }
  }
}

function blockOf(piece: Piece): object {
  if ('text' in piece) return { type: 'text', text: piece.text };
  const [, media_type, data] = /^data:(.+?);base64,(.*)/.exec(piece.imageUrl) ?? [];
  return { type: 'image', source: { type: 'base64', media_type, data } };
}

function blocksOf(entry: Entry): object[] {
  if (entry.kind === 'reasoning') return [{ type: 'thinking', thinking: '', signature: entry.signature }];
  if (entry.kind === 'call') {
    try {
      return [{ type: 'tool_use', id: entry.id, name: entry.name, input: JSON.parse(entry.json) }];
    } catch {
      throw new Violation(`The arguments of ${entry.id} are not JSON, which some servers refuse.`);
    }
  }
  if (entry.kind !== 'result') return entry.pieces.map(blockOf);
  const [first] = entry.pieces;
  const text = entry.pieces.length === 1 && first && 'text' in first ? first.text : undefined;
  const failed = text?.startsWith('Error: ');
  const content = failed ? text?.slice('Error: '.length) : (text ?? entry.pieces.map(blockOf));
  return [{ type: 'tool_result', tool_use_id: entry.id, content, ...(failed && { is_error: true }) }];
}

/** The request as the Messages API would have got it, so that one script serves every protocol. */
export function asMessagesRequest({ model, maxTokens, system, tools, entries }: Prompt): RequestBody {
  const messages: { role: string; content: object[] }[] = [];
  for (const [at, entry] of entries.entries()) {
    const role = entry.kind === 'user' || entry.kind === 'result' ? 'user' : 'assistant';
    const last = messages.at(-1);
    const isNextUserTurn = entry.kind === 'user' && entries[at - 1]?.kind === 'user';
    if (last?.role === role && !isNextUserTurn) last.content.push(...blocksOf(entry));
    else messages.push({ role, content: blocksOf(entry) });
  }
  return {
    model,
    max_tokens: maxTokens,
    system: [{ type: 'text', text: system }],
    tools: tools.map(({ name, description, parameters }) => ({ name, description, input_schema: parameters })),
    messages,
  } as RequestBody;
}
