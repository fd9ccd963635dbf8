import { closeSync, openSync, rmSync, writeFileSync } from 'node:fs';

const HEAD_BYTES = 15 * 2 ** 20;
const TAIL_BYTES = 2 ** 20;

/**
 * Writes a command's output to a file. Past the size limit only the end is kept, since a test runner's summary is
 * there.
 */
export class CommandLog {
  private readonly file: number;
  private written = 0;
  private dropped = 0;
  private readonly tail: Buffer[] = [];
  private tailBytes = 0;

  constructor(path: string) {
    // Open exclusively, so that a symlink left by an earlier command is not followed.
    rmSync(path, { force: true });
    this.file = openSync(path, 'wx');
  }

  write(chunk: Buffer): void {
    if (this.written < HEAD_BYTES) {
      writeFileSync(this.file, chunk);
      this.written += chunk.length;
      return;
    }
    this.tail.push(chunk);
    this.tailBytes += chunk.length;
    while (this.tailBytes > TAIL_BYTES) {
      const oldest = this.tail.shift()?.length ?? 0;
      this.tailBytes -= oldest;
      this.dropped += oldest;
    }
  }

  close(): void {
    try {
      if (this.dropped > 0) writeFileSync(this.file, `\n[${this.dropped} bytes of output dropped]\n`);
      writeFileSync(this.file, Buffer.concat(this.tail));
    } finally {
      closeSync(this.file);
    }
  }
}
