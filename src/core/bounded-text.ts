import { z } from 'zod';

/** Words from a model: not empty, and of a bounded length. */
export const text = (max: number): z.ZodString => z.string().trim().min(1).max(max);
