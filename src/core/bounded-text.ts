import { z } from 'zod';

/** The schema of text that a model writes: not empty, and at most `max` characters. */
export const text = (max: number): z.ZodString => z.string().trim().min(1).max(max);
