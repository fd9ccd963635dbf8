import { detachedCopy } from './log/lines.js';

/** Keeps some lines of a text that arrives in pieces, and counts them all. */
export class LineWindow {
  readonly #kept: string[] = [];
  #ended = 0;
  #open = '';

  /** Lines count from 1. Only the first `maxLineLength` characters of each are kept. */
  constructor(private readonly wanted: { from: number; lines: number; maxLineLength: number }) {}

  add(piece: string): void {
    for (let at = 0; at < piece.length; ) {
      const found = piece.indexOf('\n', at);
      const end = found < 0 ? piece.length : found;
      this.#open += piece.slice(at, Math.min(end, at + this.wanted.maxLineLength - this.#open.length));
      if (found < 0) return;
      if (this.#isWanted()) this.#kept.push(detachedCopy(this.#open));
      this.#open = '';
      this.#ended++;
      at = end + 1;
    }
  }

  get count(): number {
    return this.#ended + Number(this.#open !== '');
  }

  get lines(): string[] {
    return this.#open !== '' && this.#isWanted() ? [...this.#kept, this.#open] : this.#kept;
  }

  #isWanted(): boolean {
    return this.#ended + 1 >= this.wanted.from && this.#kept.length < this.wanted.lines;
  }
}
