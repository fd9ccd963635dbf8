import { z } from 'zod';

/**
 * Why work ended early. `usage` is the caller's mistake, `overtaken` means that the next pass must look again,
 * `context` that only a person knows what is missing, and `fault` is anything that nobody foresaw.
 */
export const StopReason = z.enum([
  'usage',
  'gate',
  'budget',
  'deadline',
  'model',
  'forge',
  'sandbox',
  'checks',
  'blocked',
  'context',
  'vulnerability',
  'cancelled',
  'overtaken',
  'cap',
  'fault',
]);
export type StopReason = z.infer<typeof StopReason>;

export const StopRecord = z.object({
  reason: StopReason,
  message: z.string(),
  mend: z.string(),
  /** Output that explains the stop, such as a log digest. */
  detail: z.string().optional(),
  /** The model declined the work, which is its answer and no outage. */
  refused: z.boolean().optional(),
});
export type StopRecord = z.infer<typeof StopRecord>;

/** A foreseen end: one sentence for the cause, one for the mend, and never a stack trace. */
export class Stop extends Error {
  constructor(
    readonly reason: StopReason,
    message: string,
    readonly mend: string,
    readonly detail?: string,
  ) {
    super(message);
    this.name = 'Stop';
  }
}

export class ModelRefusal extends Stop {}

export function stopRecord(error: unknown): StopRecord {
  if (error instanceof Stop) {
    const { reason, message, mend, detail } = error;
    return { reason, message, mend, detail, ...(error instanceof ModelRefusal && { refused: true }) };
  }
  const { code, message } = error instanceof Error ? (error as NodeJS.ErrnoException) : { code: '', message: '' };
  if (code === 'ENOSPC' || code === 'EDQUOT') {
    const mend = 'Make room, or point TMPDIR at another disk, then comment `/fix-issue continue`.';
    return { reason: 'fault', message: `The disk is full (${message}).`, mend };
  }
  return {
    reason: 'fault',
    message: `Unexpected error: ${error instanceof Error ? error.message : String(error)}`,
    mend: 'Try again. If it comes back, report it to the fix-issue project with the log.',
  };
}
