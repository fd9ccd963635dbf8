import type Anthropic from '@anthropic-ai/sdk';
import { cutEnd } from '../text/cut.js';
import { redact } from '../text/redact.js';
import { joined, section } from './briefing.js';
import { ContextFull } from './failures.js';
import type { ModelClient } from './model-client.js';
import type { Transcript, Turn } from './request.js';

const MAX_SUMMARY = 30_000;
const MAX_UNSEEN_CALLS = 50;
const MAX_ASKS = 3;

const SUMMARISE = `This conversation has grown too long to go on. You will start afresh with the same briefing, instruction and files, and
with nothing else of it but the notes that you write now. This once, answer in plain text and call no tool.

Note what you have learnt, with paths and line numbers; what you changed, committed and ran, and how that went; what
you tried that failed; what you mean to hand in so far; and what remains. Do not repeat the briefing. Stay under 3,000 words.`;

const CARRY_ON =
  'Your context was full, so you have started afresh with your own notes. The files are as you left them. Carry on ' +
  'with the task, check what the notes leave unsure, and ask for less output at a time.';

const said = (text: string): Anthropic.TextBlockParam => ({ type: 'text', text });

/**
 * The next reply, from a transcript that is started afresh from the model's own summary if it no longer fits.
 * `opening` is how many of its turns are ours, which stay.
 */
export async function replyWithRoom(
  modelClient: ModelClient,
  transcript: Transcript,
  { opening, onBegin, note }: { opening: number; onBegin: (() => void) | undefined; note(line: string): void },
): Promise<Anthropic.Message> {
  try {
    return await modelClient.reply(transcript, onBegin);
  } catch (error) {
    const { turns } = transcript;
    const replies = [...turns.keys()].filter(
      (at) => at >= opening && turns[at]?.role === 'assistant' && !isNotes(turns[at]),
    );
    if (!(error instanceof ContextFull) || replies.length === 0) throw error;
    note('the context is full; carrying on from a summary');
    const notes = await notesOn(modelClient, transcript, replies);
    if (notes === undefined) throw error;
    transcript.turns = [...turns.slice(0, opening), ...deliveryOf(notes)];
    return modelClient.reply(transcript, onBegin);
  }
}

/** Signed thinking allows no change but at the end, so it is the newest exchanges that make way for the summary. */
async function notesOn(
  modelClient: ModelClient,
  transcript: Transcript,
  replies: number[],
): Promise<string | undefined> {
  for (let dropped = 1; ; dropped = Math.min(dropped * 4, replies.length)) {
    const cut = replies.at(-dropped) as number;
    try {
      const summary = await summaryOf(modelClient, { ...transcript, turns: transcript.turns.slice(0, cut) });
      const unseen = section(
        'later-calls',
        callsIn(transcript.turns.slice(cut)),
        'run after the notes; their results are lost',
      );
      return summary && joined(section('notes', summary), unseen);
    } catch (error) {
      if (!(error instanceof ContextFull) || dropped === replies.length) throw error;
    }
  }
}

async function summaryOf(modelClient: ModelClient, transcript: Transcript): Promise<string | undefined> {
  // Forbidding tools by `tool_choice` would void the cache, and the whole context would be paid for again.
  const turns: Turn[] = [...transcript.turns, { role: 'user', content: [said(SUMMARISE)] }];
  for (let asks = 0; asks < MAX_ASKS; asks++) {
    const { content, stop_reason } = await modelClient.reply({ ...transcript, turns });
    if (stop_reason === 'refusal') break;
    const words = content.flatMap((block) => (block.type === 'text' ? block.text : [])).join('\n');
    if (stop_reason === 'end_turn' && words.trim()) return cutEnd(words, MAX_SUMMARY);
    turns.push({ role: 'user', content: [said('That reply was not used. Write the notes, and call no tool.')] });
  }
  return undefined;
}

function callsIn(turns: Turn[]): string {
  return turns
    .flatMap(({ content }) => content.filter((block) => block.type === 'tool_use'))
    .slice(-MAX_UNSEEN_CALLS)
    .map(({ name, input }) => `${name} ${cutEnd(JSON.stringify(input), 300)}`)
    .join('\n');
}

const NOTES_ID = 'toolu_notes';

const isNotes = ({ content }: Turn): boolean =>
  content.some((block) => block.type === 'tool_use' && block.id === NOTES_ID);

/** The notes may repeat what a stranger wrote, so they arrive as the briefing does. */
function deliveryOf(notes: string): Turn[] {
  const content = redact(notes).toWellFormed();
  return [
    { role: 'assistant', content: [{ type: 'tool_use', id: NOTES_ID, name: 'briefing', input: {} }] },
    { role: 'user', content: [{ type: 'tool_result', tool_use_id: NOTES_ID, content }, said(CARRY_ON)] },
  ];
}
