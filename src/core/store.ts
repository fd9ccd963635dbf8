import { z } from 'zod';
import { Sha256 } from './digest.js';

/**
 * A reference to a stored file. It holds the id and hash, not the name, because any job can upload an artifact under
 * any name.
 */
export const Stored = z.object({ run: z.string(), id: z.string(), sha256: Sha256 });
export type Stored = z.infer<typeof Stored>;

/** Keeps bundles, logs and large results: artifacts in Actions, a folder under `.git` at the terminal. */
export interface Store {
  put(name: string, file: string): Promise<Stored>;
  /** The path of a copy whose hash was verified, or undefined when it has expired. */
  get(stored: Stored): Promise<string | undefined>;
  /**
   * Finds what a run stored under this name, for when it died before reporting that. Any job of that run could have
   * stored it, so it is not trusted.
   */
  find(run: string, name: string): Promise<Stored | undefined>;
  /** A link or a path to show to people. */
  locate(stored: Stored): string;
}
