import { stringify } from 'yaml';
import type { Conversation, ConversationEvent } from '../agent/events.js';
import type { StopRecord } from '../core/stop.js';
import { cutMiddle } from '../text/cut.js';
import { codeBlock, codeSpan, inline } from '../text/escape.js';
import { redactDeep } from '../text/redact.js';
import { blocks } from './markdown.js';

const MAX_ENTRY = 20_000;
const MAX_FILE = 4_000_000;

/** Removes anything that looks like a secret. It gets each text whole, before cutting or escaping can disguise one. */
type Scrub = (text: string) => Promise<string>;

function partsOf(event: ConversationEvent): { lead: string; text: string; language?: string } {
  switch (event.kind) {
    case 'instruction':
      return { lead: '### Instruction', text: event.text };
    case 'briefing':
      return { lead: '### Briefing', text: event.text };
    case 'reply':
      return { lead: `### Reply from ${inline(event.model)}`, text: event.text };
    case 'call': {
      // YAML keeps a file's line breaks readable, which JSON would not.
      const text = stringify(redactDeep(event.input), { lineWidth: 0, blockQuote: 'literal' });
      return { lead: `**Calls ${codeSpan(event.tool)}**`, text: text === '{}\n' ? '' : text, language: 'yaml' };
    }
    case 'result':
      return { lead: event.failed ? 'It failed:' : 'It gave:', text: event.text };
  }
}

/** Renders one stage's conversations. Everything that a model or an outsider wrote is in code blocks. */
export async function transcriptText(
  stage: { name: string; conversations: Conversation[]; stop: StopRecord | undefined },
  scrub: Scrub,
): Promise<string> {
  const ending = stage.stop ? `It stopped: ${inline(await scrub(stage.stop.message))}` : 'It finished.';
  let file = blocks(`# Transcript of ${stage.name}`, ending);
  for (const { name, events } of stage.conversations) {
    file += `\n\n## ${inline(name)}`;
    for (const { lead, text, language } of events.map(partsOf)) {
      if (file.length > MAX_FILE) return `${file}\n\nThe rest is left out, since the file has reached its limit.\n`;
      file += `\n\n${blocks(lead, text.trim() && codeBlock(cutMiddle(await scrub(text), MAX_ENTRY), language))}`;
    }
  }
  return `${file}\n`;
}
