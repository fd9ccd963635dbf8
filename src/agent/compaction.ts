/** Compacts a conversation that has outgrown the model's context, by replacing it with the model's own summary. */

import { cutEnd } from '../text/cut.js';
import { redact } from '../text/redact.js';
import { joinParagraphs, section } from './briefing.js';
import { ContextFullError } from './failures.js';
import type { ModelClient } from './model-client.js';
import type { Reply } from './protocols/adapter.js';
import { briefingTurns, type Transcript, type Turn, userText } from './transcript.js';

const MAX_SUMMARY = 30_000;
const MAX_UNSEEN_CALLS = 50;
const MAX_ATTEMPTS = 3;

const SUMMARISE = `This conversation has grown too long to go on. You will start afresh with the same briefing, instruction and files, and
with nothing else of it but the notes that you write now. This once, answer in plain text and call no tool.

Note what you have learnt, with paths and line numbers; what you changed, committed and ran, and how that went; what
you tried that failed; what you mean to hand in so far; and what remains. Do not repeat the briefing. Stay under 3,000 words.`;

const CARRY_ON =
  'Your context was full, so you have started afresh with your own notes. The files are as you left them. Carry on ' +
  'with the task, check what the notes leave unsure, and ask for less output at a time.';

/**
 * Gets the next reply. If the transcript no longer fits, it is first replaced by a summary. `opening` is the number of
 * turns at its start that we wrote, which are kept.
 */
export async function replyWithCompaction(
  modelClient: ModelClient,
  transcript: Transcript,
  { opening, onBegin, note }: { opening: number; onBegin: (() => void) | undefined; note(line: string): void },
): Promise<Reply> {
  try {
    return await modelClient.reply(transcript, onBegin);
  } catch (error) {
    const { turns } = transcript;
    const replies = turns.flatMap((turn, at) => (turn.role === 'assistant' && !turn.invented ? at : []));
    if (!(error instanceof ContextFullError) || replies.length === 0) throw error;
    note('the context is full; carrying on from a summary');
    const notes = await requestNotes(modelClient, transcript, replies);
    if (notes === undefined) throw error;
    transcript.turns = [...turns.slice(0, opening), ...notesTurns(notes)];
    return modelClient.reply(transcript, onBegin);
  }
}

/**
 * Asks for a summary, dropping the newest exchanges until that request fits. Older ones cannot be dropped, because
 * signed thinking blocks allow changes only at the end.
 */
async function requestNotes(
  modelClient: ModelClient,
  transcript: Transcript,
  replies: number[],
): Promise<string | undefined> {
  for (let dropped = 1; ; dropped = Math.min(dropped * 4, replies.length)) {
    const cut = replies.at(-dropped) as number;
    try {
      const summary = await requestSummary(modelClient, { ...transcript, turns: transcript.turns.slice(0, cut) });
      const unseen = section(
        'later-calls',
        listToolCalls(transcript.turns.slice(cut)),
        'run after the notes; their results are lost',
      );
      return summary && joinParagraphs(section('notes', summary), unseen);
    } catch (error) {
      if (!(error instanceof ContextFullError) || dropped === replies.length) throw error;
    }
  }
}

async function requestSummary(modelClient: ModelClient, transcript: Transcript): Promise<string | undefined> {
  // Forbidding tools with `tool_choice` would invalidate the cache, and the whole context would be paid for again.
  const turns: Turn[] = [...transcript.turns, userText(SUMMARISE)];
  for (let attempt = 0; attempt < MAX_ATTEMPTS; attempt++) {
    const { turn, end } = await modelClient.reply({ ...transcript, turns });
    if (end === 'finished' && turn.text && turn.calls.length === 0) return cutEnd(turn.text, MAX_SUMMARY);
    turns.push(userText('That reply was not used. Write the notes, and call no tool.'));
  }
  return undefined;
}

function listToolCalls(turns: Turn[]): string {
  return turns
    .flatMap((turn) => (turn.role === 'assistant' ? turn.calls : []))
    .slice(-MAX_UNSEEN_CALLS)
    .map(({ name, input }) => `${name} ${cutEnd(JSON.stringify(input), 300)}`)
    .join('\n');
}

/**
 * The turns that hand the notes back. They may repeat an outsider's text, so they are sent as a tool result, like the
 * briefing.
 */
function notesTurns(notes: string): Turn[] {
  return briefingTurns({ callId: 'toolu_notes', text: redact(notes).toWellFormed() }, CARRY_ON);
}
