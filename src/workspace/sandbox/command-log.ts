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
  /** A ring buffer of the last bytes that came after the head. */
  private readonly tail = Buffer.allocUnsafe(TAIL_BYTES);
  private afterHead = 0;

  constructor(path: string) {
    // Open exclusively, so that a symlink left by an earlier command is not followed.
    rmSync(path, { force: true });
    this.file = openSync(path, 'wx');
  }

  /** It keeps no reference to the chunk, so the caller may reuse it. */
  write(chunk: Buffer): void {
    if (this.written < HEAD_BYTES) {
      writeFileSync(this.file, chunk);
      this.written += chunk.length;
      return;
    }
    for (let from = 0; from < chunk.length; ) {
      const copied = chunk.copy(this.tail, this.afterHead % TAIL_BYTES, from);
      from += copied;
      this.afterHead += copied;
    }
  }

  close(): void {
    try {
      const [dropped, end] = [this.afterHead - TAIL_BYTES, this.afterHead % TAIL_BYTES];
      if (dropped > 0) writeFileSync(this.file, `\n[${dropped} bytes of output dropped]\n`);
      if (dropped >= 0) writeFileSync(this.file, this.tail.subarray(end));
      writeFileSync(this.file, this.tail.subarray(0, end));
    } finally {
      closeSync(this.file);
    }
  }
}
