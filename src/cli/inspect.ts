import { createReadStream } from 'node:fs';
import { stat } from 'node:fs/promises';
import type { Readable } from 'node:stream';
import { parseConfig } from '../core/config/config-file.js';
import { Stop } from '../core/stop.js';
import { decodeText } from '../text/decode.js';
import { logText } from '../text/escape.js';
import { readIssue } from '../text/issue.js';
import { digestLog } from '../text/log-digest.js';
import type { Terminal } from './terminal.js';

export const SUBJECTS = ['issue', 'log', 'config'] as const;

const MAX_TEXT_BYTES = 1024 * 1024;
const MAX_SAVED_LOG_BYTES = 16 * MAX_TEXT_BYTES;

async function open(file: string): Promise<Readable> {
  if (file === '-') return process.stdin;
  const found = await stat(file).catch(() => undefined);
  if (found && !found.isDirectory()) return createReadStream(file);
  throw new Stop(
    'usage',
    `${file} ${found ? 'is a folder' : 'does not exist'}.`,
    'Name a file, or - for standard input.',
  );
}

async function textOf(file: string): Promise<string> {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of await open(file)) {
    size += chunk.length;
    if (size > MAX_TEXT_BYTES)
      throw new Stop('usage', `${file} is larger than 1 MiB.`, 'Check that it is the right file.');
    chunks.push(chunk);
  }
  return decodeText(Buffer.concat(chunks));
}

/** A log that a person saved is decoded like any file. A larger one is streamed as a command's output is, in UTF-8. */
async function* logOf(input: Readable): AsyncGenerator<Buffer | string> {
  const held: Buffer[] = [];
  let size = 0;
  for await (const chunk of input) {
    held.push(chunk);
    size += chunk.length;
    if (size > MAX_SAVED_LOG_BYTES) yield* held.splice(0);
  }
  yield decodeText(Buffer.concat(held));
}

/** Shows how fix-issue reads a file. No model and no network are involved. */
export async function inspect(
  terminal: Terminal,
  subject: (typeof SUBJECTS)[number],
  file: string,
  json: boolean,
): Promise<void> {
  if (subject === 'issue') return terminal.print(readIssue(await textOf(file)));
  if (subject === 'config')
    return terminal.print(parseConfig(await textOf(file), file === '-' ? 'standard input' : file));
  // One byte is left for the final newline.
  const { digest } = await digestLog(logOf(await open(file)), 4095);
  if (json) terminal.print({ digest });
  else process.stdout.write(`${logText(digest).trimEnd()}\n`);
}
