import { appendFile } from 'node:fs/promises';
import { logText } from '../../text/escape.js';
import { cleanedPieces } from '../../text/pieces.js';

/** Appends a command's output, escaped and redacted, to the log that users see. */
export async function addToLog(fullLog: string, title: string, logFile: string): Promise<void> {
  await appendFile(fullLog, logText(`===== ${title} =====\n`));
  for await (const piece of cleanedPieces(logFile, logText)) await appendFile(fullLog, piece);
  await appendFile(fullLog, '\n');
}
