// A maintainer's question from `/fix-issue ask`, and its answer.

import { z } from 'zod';
import { text } from '../bounded-text.js';
import { ObjectId } from '../digest.js';

export const AskOrder = z.object({
  /** Empty if the issue itself is the question. */
  question: z.string(),
  /** The comment to reply to. Null at a terminal, where nothing is posted. */
  comment: z.int().nullable(),
  /** The commit to read, for a question about a clone and not about an issue or a pull request. */
  commit: ObjectId.optional(),
});
export type AskOrder = z.infer<typeof AskOrder>;

/** What the model submits. */
export const DraftAnswer = z.object({
  answer: text(8000).describe('Markdown. Its first sentence answers the question.'),
  quotes: z
    .array(
      z.object({
        at: text(400).describe('As the answer has it, such as src/list.js:12 or src/list.js:12-20.'),
        quote: text(1000).describe('One telling line from there, copied exactly, without its number.'),
      }),
    )
    .max(60)
    .describe('One for each place that the answer cites. They are checked against the files, and not shown.'),
});
export type DraftAnswer = z.infer<typeof DraftAnswer>;

export const Citation = z.object({
  file: z.string(),
  line: z.int(),
  lastLine: z.int(),
  /** The model's quotation was found at these lines. */
  checked: z.boolean(),
  /** The lines on the forge. Null unless they are checked, and the forge has such a page. */
  url: z.string().nullable(),
});
export type Citation = z.infer<typeof Citation>;

export const Answer = z.object({
  /** The model's Markdown, not escaped. */
  text: z.string(),
  /** The commit that was read, and that the citations are for. */
  commit: ObjectId,
  citations: z.array(Citation),
  /** The budget ran out before the model had finished. */
  cutShort: z.boolean(),
});
export type Answer = z.infer<typeof Answer>;
