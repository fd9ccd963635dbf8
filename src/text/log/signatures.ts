import { randomUUID } from 'node:crypto';
import type { LogLine } from './line-kinds.js';
import { detachedCopy } from './lines.js';
import { messageSignature, nameSignature } from './normalise.js';

const MAX_SIGNATURES = 2000;
const FAILURE_COUNT =
  /(?<=^|[\s(])(\d+) (?:failed|failing|failures?|errors?)\b|(?:^[#ℹ] (?:fail|cancelled) |\b(?:[Ff]ailures|[Ee]rrors|Failed)(?:: +|=))(\d+)/g;
const COUNTED = 'a failure counted in the summary';

/**
 * Collects the signatures of what failed. Two such lists are compared to excuse a check that was failing already. So in
 * doubt a line is listed, and a log in which nothing is recognised gives an empty list.
 */
export class Signatures {
  private readonly recognised: string[] = [];
  /** Mostly noise, whose amount varies between runs. But a new kind of line may be a failure in an unknown form. */
  private readonly suspects = new Set<string>();
  /** The runner's own count catches a failure whose line we missed. */
  private counted = 0;
  private file = '';
  private previous: LogLine | undefined;

  add(line: LogLine): void {
    if (line.body === '' || this.overflowed()) return;
    if (line.kind === 'file') this.file = line.body;
    else if (line.kind === 'summary') this.counted += failuresCountedIn(line.body);
    else if (line.kind === 'suspect') {
      if (this.suspects.size <= MAX_SIGNATURES) this.suspects.add(detachedCopy(messageSignature(line.body)));
    } else {
      const signature = this.signatureOf(line);
      if (signature) this.recognised.push(detachedCopy(signature));
    }
    this.previous = line;
  }

  list(): string[] {
    if (this.recognised.length === 0) return [];
    const counted = Array.from({ length: Math.min(this.counted, MAX_SIGNATURES + 1) }, () => COUNTED);
    const all = [...this.recognised, ...this.suspects, ...counted];
    if (all.length <= MAX_SIGNATURES) return all;
    return [...all.slice(0, MAX_SIGNATURES - 1), `too many failures to compare (${randomUUID()})`];
  }

  private overflowed(): boolean {
    return this.recognised.length > 0 && this.recognised.length + this.suspects.size > MAX_SIGNATURES;
  }

  private signatureOf({ kind, body }: LogLine): string | undefined {
    if (kind === 'test') return nameSignature(body);
    if (kind === 'message') return messageSignature(body);
    if (kind === 'diagnostic' && /^\d+:\d+ /.test(body))
      return `${nameSignature(this.file)}: ${messageSignature(body)}`;
    if (kind === 'diagnostic') return messageSignature(body);
    // Rust and Ruff give the file on the line after the error.
    if (body.startsWith('--> ') && this.previous?.kind === 'diagnostic')
      return nameSignature(`${this.previous.body} ${body}`);
    return undefined;
  }
}

function failuresCountedIn(summary: string): number {
  return [...summary.matchAll(FAILURE_COUNT)].reduce((sum, [, before, after]) => sum + Number(before ?? after), 0);
}
