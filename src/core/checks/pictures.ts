import { z } from 'zod';
import { ObjectId } from '../digest.js';
import { Stored } from '../store.js';

/** The folder in `$TMPDIR` for the implementer's pictures, how many are taken, and how large each may be. */
export const EVIDENCE = { folder: 'evidence', count: 6, megabytes: 5 };

/** A picture that the implementer left for the maintainer. It illustrates, and no verdict rests on it. */
export const Picture = z.object({ name: z.string().max(60), stored: Stored });
export type Picture = z.infer<typeof Picture>;

/** The newest pictures, each with a link or a path, and the commit that they were handed in with. */
export const PublishedPictures = z.object({
  head: ObjectId,
  files: z.array(z.object({ name: z.string(), location: z.string() })),
});
export type PublishedPictures = z.infer<typeof PublishedPictures>;
