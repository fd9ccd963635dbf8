import { z } from 'zod';

/** The kind of a stop. It decides the exit code, and what happens to the work. */
export const StopReason = z.enum([
  // A mistake in the command, the configuration or a credential.
  'usage',
  // No approval covers the work.
  'gate',
  'budget',
  // A stage ran out of time.
  'deadline',
  // The model API failed, or a model gave no result.
  'model',
  // The forge or the git remote failed, or refused.
  'forge',
  // The sandbox cannot start.
  'sandbox',
  // The change fails its checks, its proof or the rules for commits.
  'checks',
  // The work cannot go on as it was planned.
  'blocked',
  // Only a person knows what is missing.
  'context',
  // A model suspects a vulnerability, and the repository is public.
  'vulnerability',
  'cancelled',
  // Something changed while the stage ran, so the next pass must survey again.
  'overtaken',
  // One of the configured `caps` was reached.
  'cap',
  // An unexpected error.
  'fault',
]);
export type StopReason = z.infer<typeof StopReason>;

/**
 * Codes that are more specific than a reason, for causes that our rules or a user's script must tell apart. Each maps
 * to its reason.
 */
const SPECIFIC_CODES = {
  /** The configuration file cannot be read, or has a wrong setting. */
  'config-invalid': 'usage',
  /** A model provider has no key. */
  'key-missing': 'usage',
  /** A newer release wrote the status comment, the plan, the triage or the journal. */
  'newer-format': 'usage',
  /** The configured environment would not wait for an approval, or nobody could give one. */
  'gate-unusable': 'gate',
  /** A maintainer rejected the plan. */
  'plan-rejected': 'gate',
  /** The plan or the issue changed after the plan was posted. */
  'plan-void': 'gate',
  /** The model declined the work. This is an answer, not an outage. */
  'model-refused': 'model',
  /** The model API would not take an attached image. */
  'image-refused': 'model',
  /** The forge's rate limit lasted longer than a job can wait. */
  'rate-limited': 'forge',
  /** The configured `setup` fails, so the change is not to blame. */
  'setup-failed': 'checks',
  /** The planner or the implementer has asked a maintainer, and the work waits for the answer. */
  question: 'context',
  /** The issue asks a question, and for no change. */
  'only-a-question': 'blocked',
  /** The fixer has had all its rounds or tries, and must-fix findings are still open. */
  'findings-remain': 'cap',
  'disk-full': 'fault',
} as const satisfies Record<string, StopReason>;

type SpecificCode = keyof typeof SPECIFIC_CODES;

/**
 * Every code. A stop with no specific code has its reason as its code. Codes are stored and printed, so never rename
 * one.
 */
export const StopCode = z.enum([...StopReason.options, ...(Object.keys(SPECIFIC_CODES) as SpecificCode[])]);
export type StopCode = z.infer<typeof StopCode>;

const isSpecific = (code: StopCode): code is SpecificCode => code in SPECIFIC_CODES;

export const reasonOf = (code: StopCode): StopReason => (isSpecific(code) ? SPECIFIC_CODES[code] : code);
