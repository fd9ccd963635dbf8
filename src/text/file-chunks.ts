import { open } from 'node:fs/promises';

const CHUNK_BYTES = 65_536;

/**
 * Reads a file through one buffer, so a chunk is valid only until the next is asked for. A read stream makes a new
 * buffer for each chunk, and on a log of hundreds of megabytes that doubles the memory of the process.
 */
export async function* fileChunks(path: string): AsyncGenerator<Uint8Array> {
  const file = await open(path);
  const buffer = Buffer.alloc(CHUNK_BYTES);
  try {
    for (let read = await file.read(buffer); read.bytesRead > 0; read = await file.read(buffer)) {
      yield buffer.subarray(0, read.bytesRead);
    }
  } finally {
    await file.close();
  }
}
