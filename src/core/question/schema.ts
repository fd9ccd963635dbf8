// The one question that the planner or the implementer may put to a maintainer.

import { z } from 'zod';
import { text } from '../bounded-text.js';

/** What the model writes. */
export const QuestionText = z.object({
  background: text(1200).describe(
    'What you found that leaves this open, in a few sentences, citing file:line. The work resumes from these notes.',
  ),
  question: text(300).describe('One sentence, for someone who has not read the code today.'),
  options: z
    .array(text(300))
    .min(2)
    .max(4)
    .describe('Each is a complete answer, with what follows from it. Do not number them.'),
  recommended: z.int().min(1).max(4).describe('The option that you would take, counted from 1.'),
  why: text(300).describe('Why that one, in a sentence.'),
});

/** As it is stored. It has no limits, since redacting a text can lengthen it. */
export const Question = z.object({
  background: z.string(),
  question: z.string(),
  options: z.array(z.string()),
  recommended: z.int(),
  why: z.string(),
  role: z.enum(['planner', 'implementer']),
  /** The claim of the pass that asked. It tells two questions apart when their text is the same. */
  claim: z.string(),
});
export type Question = z.infer<typeof Question>;

/** A question with its verified answer. */
export const Answered = z.object({
  question: Question,
  by: z.string(),
  /** As they were typed: an option's number, the maintainer's own words, or nothing for the recommendation. */
  words: z.string(),
});
export type Answered = z.infer<typeof Answered>;
