import { renameSync, writeFileSync } from 'node:fs';

/**
 * Replaces a file so that a kill or a power cut leaves either the old text or the new. Not safe for concurrent writers.
 */
export function writeAtomically(file: string, text: string): void {
  writeFileSync(`${file}.partial`, text, { flush: true });
  renameSync(`${file}.partial`, file);
}
