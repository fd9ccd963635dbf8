// The configured patterns for branch names, commit subjects and pull request titles.

import { z } from 'zod';
import { redact } from '../../text/redact.js';
import type { Classification } from '../plan/plan.js';

const PLACEHOLDER = /\{([^{}]*)\}/g;
/** `{title:lower}` begins in lower case, as commitlint demands by default. */
const LOWER = /(?<=^(title|subject)):lower$/;
const MAX_SLUG = 40;

/** `{type}` is the Conventional Commits word for the issue's type. */
export const COMMIT_TYPES: Record<Classification['type'], string> = {
  bug: 'fix',
  feature: 'feat',
  docs: 'docs',
  performance: 'perf',
  chore: 'chore',
};

/** The schema of a pattern that may use the `known` placeholders, and must use the `required` one. */
export function pattern(known: string[], required: string): z.ZodString {
  return z
    .string()
    .max(200)
    .refine(
      (text) => [...text.matchAll(PLACEHOLDER)].every(([, name = '']) => known.includes(name.replace(LOWER, ''))),
      `may use only ${known.map((name) => `{${name}}`).join(', ')}`,
    )
    .refine(
      (text) => text.includes(`{${required}}`) || text.includes(`{${required}:lower}`),
      `must contain {${required}}`,
    );
}

export function fillPattern(template: string, values: Record<string, string | number>): string {
  return template.replace(PLACEHOLDER, (_whole, name: string) => {
    const value = String(values[name.replace(LOWER, '')]);
    return LOWER.test(name) ? value.replace(/^\p{Lu}+/u, (letters) => letters.toLowerCase()) : value;
  });
}

/** Where a forge counts pull requests apart, `#{number}` would name an unrelated issue, and perhaps close it. */
export const withPullSign = (template: string, sign: string): string =>
  template.replaceAll('#{number}', `${sign}{number}`);

export function slugOf(title: string): string {
  const words = redact(title)
    .normalize('NFKD')
    .replace(/[\p{M}'’]/gu, '')
    .toLowerCase()
    .match(/[a-z0-9]+/g);
  const whole = words?.join('-') ?? 'issue';
  if (whole.length <= MAX_SLUG) return whole;
  return whole
    .slice(0, MAX_SLUG + 1)
    .replace(/-[^-]*$/, '')
    .slice(0, MAX_SLUG);
}
