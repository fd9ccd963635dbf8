import { z } from 'zod';

const UNITS = { s: 1_000, m: 60_000, h: 3_600_000 } as const;
const FORM = /^(\d+(?:\.\d+)?) ?([smh])$/;
const FORMAT_ERROR = 'must be a time with a unit, such as 90s, 10m or 1h';

export function milliseconds(duration: string): number {
  const [, amount, unit] = FORM.exec(duration) ?? [];
  return Math.round(Number(amount) * UNITS[unit as keyof typeof UNITS]);
}

/** The schema of a time such as `90s`. It stays a string, so that a resolved configuration is itself a valid one. */
export function duration(range: { min?: string; max: string }): z.ZodString {
  const min = range.min ?? '1s';
  return z
    .string({ error: FORMAT_ERROR })
    .regex(FORM, { error: FORMAT_ERROR, abort: true })
    .refine(
      (text) => milliseconds(text) >= milliseconds(min) && milliseconds(text) <= milliseconds(range.max),
      `must be between ${min} and ${range.max}`,
    );
}
