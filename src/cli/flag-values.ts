// Parsers for the values of flags. Commander shows their errors as usage errors.
import { InvalidArgumentError } from 'commander';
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
