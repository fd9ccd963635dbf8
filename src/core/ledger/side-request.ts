import { z } from 'zod';

/** What asked for a side pass: an issue's new text, its author's answer, or a command. Only a command needs write access. */
export const SideRequest = z.discriminatedUnion('cause', [
  z.object({ cause: z.enum(['text', 'answer']) }),
  z.object({
    cause: z.literal('command'),
    by: z.string(),
    words: z.string(),
    comment: z.int().nullable(),
    /** The repository has opted in, so the author's answer will be read without another command. */
    listening: z.boolean(),
    /** The reply in a review thread that gives it, in place of a comment. */
    threadReply: z.object({ id: z.int(), url: z.string() }).optional(),
    /** The review workflow received it. */
    reviewOnly: z.boolean().optional(),
  }),
]);
export type SideRequest = z.infer<typeof SideRequest>;
