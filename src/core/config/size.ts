import { z } from 'zod';

const UNITS = { MB: 2 ** 20, GB: 2 ** 30, TB: 2 ** 40 } as const;
const FORM = /^(\d+(?:\.\d+)?) ?([MGT]B)$/;
const FORMAT_ERROR = 'must be a size with a unit, such as 500MB or 16GB';

export function bytesOf(size: string): number {
  const [, amount, unit] = FORM.exec(size) ?? [];
  return Math.round(Number(amount) * UNITS[unit as keyof typeof UNITS]);
}

/** The schema of a size such as `16GB`. It stays a string, so that a resolved configuration is itself a valid one. */
export const Size = z
  .string({ error: FORMAT_ERROR })
  .regex(FORM, { error: FORMAT_ERROR, abort: true })
  .refine((size) => bytesOf(size) >= UNITS.MB, 'must be at least 1MB');
