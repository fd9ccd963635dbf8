import { cutAround, looselySpaced } from '../cut.js';
import { redact } from '../redact.js';
import type { Kind, LogLine } from './line-kinds.js';
import { detachedCopy } from './lines.js';

/**
 * Every line gets a rank, and the lowest ranks that fit are shown. The first failure of each form ranks best and each
 * later one a step worse, so a few failures are shown in full rather than many by name alone.
 */
const FIRST_RANK: Partial<Record<Kind, number>> = { test: 0, diagnostic: 0, message: 4, summary: 12, suspect: 24 };
const STEP = 6;
const TAIL_RANK = 30;
const LINES_BEFORE = 4;
const LINES_AFTER = 60;
const TAIL_LINES = 80;
const MAX_SHOWN_LENGTH = 320;
const GAP = '…';
/** The symptom can be in a test's name or in quoted code before it is in the failure itself. */
const SYMPTOMS_SHOWN = 3;
const AROUND_SYMPTOM = 8;

const LOCATION = /[\w-]\.[a-z]\w{0,5}(?::\d|\(\d+,\d+\)|", line \d|:line \d)/i;
const FOREIGN_FRAME =
  /node_modules[\\/]|\bnode:[a-z_/]+:\d|site-packages[\\/]|[\\/]rustc[\\/]|\/go\/src\/|\bat (?:java\.|org\.junit\.)/;
const COMPARISON = /\b(?:expected|received|actual|left|right|want|got)\b|!==?|^[>E] /i;

/** A class for the same reason as `LogLine`. */
class Numbered {
  constructor(
    readonly number: number,
    readonly line: LogLine,
  ) {}
}

/** Chooses the lines of a long log that say most about what failed. */
export class Excerpt {
  private kept = new Map<number, { text: string; rank: number }>();
  private worstUseful = Number.POSITIVE_INFINITY;
  private readonly recent: Numbered[] = [];
  private readonly countByForm = new Map<RegExp | undefined, number>();
  private readonly seen = new Set<string>();
  private failure: { rank: number; distance: number; located: boolean } | undefined;
  private file: Numbered | undefined;
  private count = 0;

  private readonly symptomPattern: RegExp | undefined;
  private readonly symptomLines: number[] = [];

  /** If a line has the `symptom`, it and its neighbours come before all else. */
  constructor(
    private readonly maxBytes: number,
    private readonly symptom?: string | null,
  ) {
    this.symptomPattern = symptom ? looselySpaced(symptom) : undefined;
  }

  add(line: LogLine): void {
    if (line.body === '') return;
    const entry = new Numbered(this.count++, line);
    if (line.kind === 'file') this.file = entry;
    if (line.kind === 'routine') this.failure = undefined;
    else this.rank(entry);
    this.recent[entry.number % TAIL_LINES] = entry;
    if (this.symptomPattern) this.keepNearSymptom(entry, this.symptomPattern);
  }

  private keepNearSymptom(entry: Numbered, pattern: RegExp): void {
    const { symptomLines } = this;
    const rankAt = (distance: number): number => distance - AROUND_SYMPTOM / 2 + symptomLines.length / 10;
    // Passing tests' names must not use up the room.
    const isWanted = symptomLines.length < (entry.line.kind === 'routine' ? 1 : SYMPTOMS_SHOWN);
    if (isWanted && pattern.test(entry.line.text)) {
      symptomLines.push(entry.number);
      for (const before of this.recent) {
        if (entry.number - before.number <= AROUND_SYMPTOM) this.keep(before, rankAt(entry.number - before.number));
      }
    }
    const distance = entry.number - (symptomLines.at(-1) ?? Number.NEGATIVE_INFINITY);
    if (distance <= AROUND_SYMPTOM) this.keep(entry, rankAt(distance));
  }

  text(): string {
    for (const entry of this.recent) {
      const fromEnd = this.count - 1 - entry.number;
      const isNoise =
        entry.line.kind === 'routine' || entry.line.kind === 'file' || FOREIGN_FRAME.test(entry.line.body);
      // If no failure was recognised, the end of the log is all that there is to show.
      const isUseful = this.countByForm.size === 0 || fromEnd < 3 || (!isNoise && !this.isRepeat(entry.line));
      if (isUseful) this.keep(entry, TAIL_RANK + fromEnd * 2);
    }
    const shown = new Map<number, string>();
    let room = this.maxBytes - Buffer.byteLength(`\n${GAP}`);
    for (const [number, { text }] of this.byRank()) {
      const gapsAdded = 1 - Number(shown.has(number - 1)) - Number(shown.has(number + 1));
      const cost = Buffer.byteLength(text) + 1 + gapsAdded * Buffer.byteLength(`\n${GAP}`);
      if (cost > room && shown.size > 0) break;
      shown.set(number, text);
      room -= cost;
    }
    const lines = [...shown]
      .sort(([a], [b]) => a - b)
      .flatMap(([number, text]) => (number === 0 || shown.has(number - 1) ? [text] : [GAP, text]));
    return [...lines, ...(shown.has(this.count - 1) ? [] : [GAP])].join('\n');
  }

  private rank(entry: Numbered): void {
    const { line } = entry;
    const asContext = this.contextRank(line);
    const first = FIRST_RANK[line.kind];
    if (first === undefined || (line.kind !== 'test' && line.kind !== 'diagnostic' && this.isRepeat(line))) {
      if (first === undefined || line.kind === 'message') this.keep(entry, asContext);
      return;
    }
    const earlier = this.countByForm.get(line.form) ?? 0;
    this.countByForm.set(line.form, earlier + 1);
    const own = first + earlier * STEP;
    const startsAnother = line.kind === 'test' || (line.kind === 'diagnostic' && !/^error: [|'"]/.test(line.body));
    this.keep(entry, startsAnother ? own : Math.min(own, asContext));
    if (line.kind === 'summary' || (!startsAnother && asContext <= own + STEP)) return;
    this.failure = { rank: own, distance: 0, located: LOCATION.test(line.body) };
    if (own < this.worstUseful) this.keepLeadUp(entry, own);
  }

  /** Ranks a line by how much it says about the failure above it. */
  private contextRank(line: LogLine): number {
    const { failure } = this;
    if (!failure || failure.rank >= this.worstUseful || line.kind === 'file') return Number.POSITIVE_INFINITY;
    if (FOREIGN_FRAME.test(line.body) && line.kind === 'other') return Number.POSITIVE_INFINITY;
    failure.distance++;
    if (line.kind === 'message' && failure.distance <= LINES_AFTER) return failure.rank + 1 + failure.distance / 10;
    // The failure's location is worth showing, even after a long diff.
    if (!failure.located && failure.distance <= 10 * LINES_AFTER && LOCATION.test(line.body)) {
      failure.located = true;
      return failure.rank + 2;
    }
    if (failure.distance > LINES_AFTER) return Number.POSITIVE_INFINITY;
    const isInformative = COMPARISON.test(line.body) || LOCATION.test(line.body);
    return failure.rank + 2 + failure.distance * (isInformative ? 0.5 : 1.5);
  }

  /**
   * Keeps the lines before a failure: Go prints the message before the test's name, Python the stack before the
   * exception, and ESLint the file before its errors.
   */
  private keepLeadUp({ number, line }: Numbered, rank: number): void {
    if (this.file && /^\d+:\d+ /.test(line.body)) this.keep(this.file, rank);
    for (let distance = 1; distance <= LINES_BEFORE; distance++) {
      const before = this.recent[(number - distance) % TAIL_LINES];
      if (before?.line.kind !== 'other') return;
      if (FOREIGN_FRAME.test(before.line.body)) continue;
      this.keep(before, rank + distance * (LOCATION.test(before.line.body) ? 2 : 12));
    }
  }

  private isRepeat(line: LogLine): boolean {
    const shape = line.body.slice(0, MAX_SHOWN_LENGTH).replace(/\d+/g, '0');
    if (this.seen.has(shape)) return true;
    if (this.seen.size < 2000) this.seen.add(detachedCopy(shape));
    return false;
  }

  private keep({ number, line }: Numbered, rank: number): void {
    if (rank >= Math.min(this.worstUseful, this.kept.get(number)?.rank ?? Number.POSITIVE_INFINITY)) return;
    this.kept.set(number, {
      rank,
      text: detachedCopy(cutAround(redact(line.text.trimEnd()), this.symptom, MAX_SHOWN_LENGTH)),
    });
    const maxLines = Math.ceil(this.maxBytes / 8);
    if (this.kept.size <= 2 * maxLines) return;
    const best = this.byRank().slice(0, maxLines);
    this.kept = new Map(best);
    this.worstUseful = best.at(-1)?.[1].rank ?? 0;
  }

  private byRank(): [number, { text: string; rank: number }][] {
    return [...this.kept].sort(([a, first], [b, second]) => first.rank - second.rank || a - b);
  }
}
