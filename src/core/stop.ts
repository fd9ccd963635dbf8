import { z } from 'zod';
import { reasonOf, StopCode, StopReason } from './stop-codes.js';
import { GITHUB_WORDING, type Phrase, PhrasePart, thenResume, toText, type Wording } from './wording.js';

/**
 * A stop as it is stored and passed between jobs. A code or remedy that only a newer release knows is read as missing.
 */
export const StopRecord = z.object({
  reason: StopReason,
  /** Read it with `codeOf`, since older records have none. */
  code: StopCode.optional().catch(undefined),
  message: z.string(),
  /** The remedy as a sentence, worded for GitHub. Read it with `remedyOf`, and change it with `withRemedy`. */
  mend: z.string(),
  /** The remedy as data, unless it is plain text. */
  remedy: z.array(PhrasePart).optional().catch(undefined),
  /** Output that explains the stop, such as a log digest. */
  detail: z.string().optional(),
  /** For `plan-rejected`: who rejected it. */
  by: z.string().optional(),
  /** In a record with no code, this means `model-refused`. */
  refused: z.boolean().optional(),
});
export type StopRecord = z.infer<typeof StopRecord>;

/** An expected failure. People see its message and its remedy, and never a stack trace. */
export class Stop extends Error {
  readonly reason: StopReason;

  constructor(
    readonly code: StopCode,
    message: string,
    readonly remedy: Phrase,
    readonly detail?: string,
  ) {
    super(message);
    this.name = 'Stop';
    this.reason = reasonOf(code);
  }
}

export const codeOf = ({ code, refused, reason }: StopRecord): StopCode => code ?? (refused ? 'model-refused' : reason);

/** A model has asked a question, or the issue is one. The work goes no further, but nothing has failed. */
export const endsInQuestion = (stop: StopRecord | undefined): boolean =>
  stop?.code === 'question' || stop?.code === 'only-a-question';

export const remedyOf = ({ remedy, mend }: StopRecord): Phrase => remedy ?? mend;

/** Whether two stops would tell a person the same thing. It compares messages, because a code alone is too coarse. */
export const isSameStop = (one: StopRecord | null, other: StopRecord | null): boolean =>
  one?.reason === other?.reason && one?.message === other?.message;

/** Sets both stored forms of the remedy: the sentence and the data. */
export function withRemedy({ remedy: _old, ...stop }: Omit<StopRecord, 'mend'>, remedy: Phrase): StopRecord {
  return { ...stop, mend: toText(remedy, GITHUB_WORDING), ...(typeof remedy !== 'string' && { remedy }) };
}

/** Makes a stop record directly, for rules that return a stop instead of throwing it. */
export function newStopRecord(code: StopCode, message: string, remedy: Phrase): StopRecord {
  return withRemedy({ reason: reasonOf(code), code, message }, remedy);
}

/** Turns anything that was thrown into a stop record. */
export function stopRecord(error: unknown): StopRecord {
  if (error instanceof Stop) return { ...newStopRecord(error.code, error.message, error.remedy), detail: error.detail };
  const { code, message } = error instanceof Error ? (error as NodeJS.ErrnoException) : { code: '', message: '' };
  if (code === 'ENOSPC' || code === 'EDQUOT') {
    const remedy = thenResume('Make room, or point TMPDIR at another disk');
    return newStopRecord('disk-full', `The disk is full (${message}).`, remedy);
  }
  return newStopRecord(
    'fault',
    `Unexpected error: ${error instanceof Error ? error.message : String(error)}`,
    'Try again. If it comes back, report it to the fix-issue project with the log.',
  );
}

/** Turns a record back into a `Stop` that can be thrown. */
export const stopFrom = (stop: StopRecord): Stop => new Stop(codeOf(stop), stop.message, remedyOf(stop), stop.detail);

/** The message and the remedy on one line, for a log. */
export function stopLine(stop: StopRecord, wording: Wording): string {
  return `${stop.message} ${toText(remedyOf(stop), wording)}`.trim();
}
