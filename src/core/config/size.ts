import { z } from 'zod';

const UNITS = { MB: 2 ** 20, GB: 2 ** 30, TB: 2 ** 40 } as const;
const FORM = /^(\d+(?:\.\d+)?) ?([MGT]B)$/;
const ADVICE = 'must be a size with a unit, such as 500MB or 16GB';

export function bytesOf(size: string): number {
  const [, amount, unit] = FORM.exec(size) ?? [];
  return Math.round(Number(amount) * UNITS[unit as keyof typeof UNITS]);
}

/** Sizes stay as people write them, so that a resolved configuration is itself a valid one. */
export const Size = z
  .string({ error: ADVICE })
  .regex(FORM, { error: ADVICE, abort: true })
  .refine((size) => bytesOf(size) >= UNITS.MB, 'must be at least 1MB');
