// When the budget has room for only one more call, tells the model so, and makes that call fit.

import { cutEnd } from '../text/cut.js';
import type { CallKind, ConversationBudget } from './conversation-budget.js';
import { NoRoomError } from './meter.js';
import type { Reply } from './protocols/adapter.js';
import type { Transcript, UserTurn } from './transcript.js';

export const LAST_CALL_NOTICE =
  'The budget for this task is used up, and this is your last reply. End it with `submit`. Hand in only what you ' +
  'have established, and say what you did not get to.';

/** The characters that remain of a turn's tool results. With the notice, they fit in `LAST_PROMPT_TOKENS`. */
const SHORTENED_RESULTS = 600;

function shorten(turn: UserTurn): void {
  const length = Math.ceil(SHORTENED_RESULTS / turn.results.length);
  turn.results = turn.results.map(({ images: _images, ...result }) => ({
    ...result,
    text: result.text.length > length ? `${cutEnd(result.text, length).toWellFormed()} [cut to fit]` : result.text,
  }));
}

/**
 * Gets the next reply of a conversation that may take several. Only the newest turn is changed, which no reply has
 * followed yet, so the cache and the signed reasoning stay valid.
 */
export async function replyWithinBudget(
  budget: ConversationBudget,
  transcript: Transcript,
  { send, onLastCall }: { send(): Promise<Reply>; onLastCall(): void },
): Promise<Reply> {
  const attempt = (kind: CallKind): Promise<Reply | NoRoomError> => {
    budget.kind = kind;
    return send().catch((error) => (error instanceof NoRoomError ? error : Promise.reject(error)));
  };
  let reply = await attempt('ordinary');
  if (!(reply instanceof NoRoomError)) return reply;

  const turn = transcript.turns.at(-1) as UserTurn;
  turn.text = turn.text ? `${turn.text}\n\n${LAST_CALL_NOTICE}` : LAST_CALL_NOTICE;
  reply = await attempt('last');
  if (reply instanceof NoRoomError && budget.hasSetAside) {
    // A turn that follows one of our own holds the briefing or the notes, which the model cannot do without.
    const before = transcript.turns.at(-2);
    if (before?.role === 'assistant' && !before.invented) shorten(turn);
    reply = await attempt('set-aside');
  }
  if (reply instanceof NoRoomError) throw reply;
  onLastCall();
  return reply;
}
