import { renameSync, writeFileSync } from 'node:fs';

/** Replaces a file so that a kill or a power cut leaves either the old text or the new. One writer at a time. */
export function writeWhole(file: string, text: string): void {
  writeFileSync(`${file}.partial`, text, { flush: true });
  renameSync(`${file}.partial`, file);
}
