import { cutBytes } from './cut.js';
import { Excerpt } from './log/excerpt.js';
import { classify } from './log/line-kinds.js';
import { type LogSource, readLines } from './log/lines.js';
import { Signatures } from './log/signatures.js';
import { redact } from './redact.js';

export interface LogDigest {
  /** Redacted and without colour codes: the whole log if it fits, else the lines that say most about what failed. */
  digest: string;
  /**
   * Signatures of what failed, which are the same from run to run. A failure that occurs twice is listed twice. Empty
   * if no failure was recognised, so that two unreadable logs never count as the same failure.
   */
  failures: string[];
}

const MAX_LINE_LENGTH = 16_384;

/** Summarises a log of any size, in bounded memory. The summary is centred on the `symptom`, if the log has it. */
export async function digestLog(source: LogSource, maxBytes = 4096, symptom?: string | null): Promise<LogDigest> {
  const excerpt = new Excerpt(maxBytes, symptom);
  const signatures = new Signatures();
  let whole: string | undefined = '';
  await readLines(source, Math.max(MAX_LINE_LENGTH, 2 * maxBytes), (text) => {
    // Keeps twice the limit, since redaction may still shorten it.
    whole = whole !== undefined && whole.length <= 2 * maxBytes ? `${whole}${text}\n` : undefined;
    const line = classify(text);
    excerpt.add(line);
    signatures.add(line);
  });
  const complete = whole === undefined ? undefined : redact(whole).trimEnd();
  const fits = complete !== undefined && Buffer.byteLength(complete) <= maxBytes;
  return { digest: fits ? complete : cutBytes(redact(excerpt.text()), maxBytes), failures: signatures.list() };
}
