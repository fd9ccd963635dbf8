import { z } from 'zod';

const UNITS = { s: 1_000, m: 60_000, h: 3_600_000 } as const;
const FORM = /^(\d+(?:\.\d+)?) ?([smh])$/;
const ADVICE = 'must be a time with a unit, such as 90s, 10m or 1h';

export function milliseconds(duration: string): number {
  const [, amount, unit] = FORM.exec(duration) ?? [];
  return Math.round(Number(amount) * UNITS[unit as keyof typeof UNITS]);
}

/** Times stay as people write them, so that a resolved configuration is itself a valid one. */
export function duration(range: { min?: string; max: string }): z.ZodString {
  const min = range.min ?? '1s';
  return z
    .string({ error: ADVICE })
    .regex(FORM, { error: ADVICE, abort: true })
    .refine(
      (text) => milliseconds(text) >= milliseconds(min) && milliseconds(text) <= milliseconds(range.max),
      `must be between ${min} and ${range.max}`,
    );
}
