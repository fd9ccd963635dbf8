// Parsers for the values of flags. Commander shows their errors as usage errors.
import { InvalidArgumentError } from 'commander';
import { z } from 'zod';
import { Budget } from '../core/config/config.js';
import { duration } from '../core/config/duration.js';
import { INVALID_ITEM, parseItemOption } from '../core/ledger/command.js';

export function parseDollars(text: string): number {
  const budget = Budget.safeParse(text);
  if (budget.success) return budget.data;
  throw new InvalidArgumentError('Give a number of dollars above 0, such as 15.');
}

export function parseItem(text: string): string {
  const item = parseItemOption(text);
  if (item) return item;
  throw new InvalidArgumentError(INVALID_ITEM);
}

export function parseTime(text: string): string {
  if (duration({ max: '6h' }).safeParse(text).success) return text;
  throw new InvalidArgumentError('Give a time with a unit, such as 90s or 10m, of at most 6h.');
}

export function parseCount(text: string): number {
  if (/^[1-9]\d{0,5}$/.test(text)) return Number(text);
  throw new InvalidArgumentError('Give a whole number above 0, such as 10.');
}

const HOUR = 3_600_000;
const SPANS: Record<string, number> = { h: HOUR, d: 24 * HOUR, w: 7 * 24 * HOUR };

/** A date, whose day begins in UTC, or a time before now. The result is in milliseconds. */
export function parseSince(text: string): number {
  const [, amount, unit = ''] = /^(\d{1,4}) ?(h|d|w|hours?|days?|weeks?)$/i.exec(text.trim()) ?? [];
  const span = SPANS[unit.charAt(0).toLowerCase()];
  const isDate = z.union([z.iso.date(), z.iso.datetime({ offset: true })]).safeParse(text.trim()).success;
  if (!span && !isDate)
    throw new InvalidArgumentError('Give a date such as 2026-11-01, or a time such as 12h, 30d or 8w.');
  const time = span ? Date.now() - Number(amount) * span : Date.parse(text.trim());
  if (time > Date.now()) throw new InvalidArgumentError('That is in the future.');
  return Math.max(0, time);
}
