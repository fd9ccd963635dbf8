import { createReadStream } from 'node:fs';
import { stat } from 'node:fs/promises';
import type { Readable } from 'node:stream';
import { parseConfig } from '../core/config/config-file.js';
import { withVendors } from '../core/config/vendors.js';
import { Stop } from '../core/stop.js';
import { decodeText } from '../text/decode.js';
import { logText } from '../text/escape.js';
import { parseIssue } from '../text/issue.js';
import { digestLog } from '../text/log-digest.js';
import type { Terminal } from './terminal/index.js';

export const INPUT_KINDS = ['issue', 'log', 'config'] as const;

const MAX_TEXT_BYTES = 1024 * 1024;
const MAX_SAVED_LOG_BYTES = 16 * MAX_TEXT_BYTES;

async function open(file: string): Promise<Readable> {
  if (file === '-') return process.stdin;
  const stats = await stat(file).catch(() => undefined);
  if (stats && !stats.isDirectory()) return createReadStream(file);
  throw new Stop(
    'usage',
    `${file} ${stats ? 'is a folder' : 'does not exist'}.`,
    'Name a file, or - for standard input.',
  );
}

async function readText(file: string): Promise<string> {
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

/**
 * Yields a log's content. Up to 16 MiB it is decoded like any saved file. A larger log is streamed as UTF-8, like a
 * command's output.
 */
async function* readLog(input: Readable): AsyncGenerator<Buffer | string> {
  const buffered: Buffer[] = [];
  let size = 0;
  for await (const chunk of input) {
    buffered.push(chunk);
    size += chunk.length;
    if (size > MAX_SAVED_LOG_BYTES) yield* buffered.splice(0);
  }
  yield decodeText(Buffer.concat(buffered));
}

/** `fix-issue inspect`: shows how we read an issue, a log or a configuration. It uses no model and no network. */
export async function inspect(
  terminal: Terminal,
  kind: (typeof INPUT_KINDS)[number],
  file: string,
  json: boolean,
): Promise<void> {
  if (kind === 'issue') return terminal.print(parseIssue(await readText(file)));
  if (kind === 'config') {
    const config = parseConfig(await readText(file), file === '-' ? 'standard input' : file);
    return terminal.print(withVendors(config, { vendors: [], passed: false }));
  }
  // One byte is left for the final newline.
  const { digest } = await digestLog(readLog(await open(file)), 4095);
  if (json) terminal.print({ digest });
  else process.stdout.write(`${logText(digest).trimEnd()}\n`);
}
