import { redact } from './redact.js';

const ESCAPE_SEQUENCE = new RegExp(
  [
    // Colours and cursor movement.
    String.raw`(?:\x1b\[|\x9b)[0-?]*[ -/]*[@-~]`,
    // Titles, hyperlinks, the clipboard and other strings for the terminal itself.
    String.raw`(?:\x1b[\]PX^_]|[\x90\x98\x9d-\x9f])[^\x07\x1b\x90-\x9f\n]*(?:\x07|\x1b\\|\x9c)`,
    String.raw`\x1b[ -/]*[0-~]`,
  ].join('|'),
  'g',
);
const LINE_BREAK = /\r\n?|[\u2028\u2029]/g;
/** The lookahead skips ASCII in half the time, which matters in a long log. */
const CONTROL = /(?![\t\n -~])[\p{Cc}\p{Bidi_Control}\p{Noncharacter_Code_Point}\ufeff]/gu;

/** Removes escape sequences, and control and bidirectional characters. Tabs stay, and every line break becomes `\n`. */
export function printable(text: string): string {
  return text.toWellFormed().replace(ESCAPE_SEQUENCE, '').replace(LINE_BREAK, '\n').replace(CONTROL, '');
}

/** Redacts both before and after `printable`, which can join the halves of a secret that a colour code had split. */
export function printableAndRedacted(text: string): string {
  return redact(printable(redact(text)));
}
