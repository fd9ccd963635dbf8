import type { Tree } from '../../workspace/tree/tree.js';

/** `read` truncates lines that are longer than this. */
export const MAX_LINE = 1_000;

interface Shown {
  lineCount: number;
  /** Line numbers, from 1. */
  numbers: Set<number>;
}

/** Remembers which lines of each file `read` has shown, so that `write` does not drop the others. */
export class LinesShown {
  readonly #files = new Map<string, Shown>();

  add(file: string, { from, to, lineCount }: { from: number; to: number; lineCount: number }): void {
    const known = this.#files.get(file);
    if (known && known.numbers.size >= known.lineCount && known.lineCount === lineCount) return;
    // Line numbers from before the file grew or shrank are no longer valid.
    const shown = known?.lineCount === lineCount ? known : { lineCount, numbers: new Set<number>() };
    for (let number = from; number <= to; number++) shown.numbers.add(number);
    this.#files.set(file, shown);
  }

  /**
   * Returns a test for whether `read` left a line out. No line counts if the file was never read, or was shown whole.
   */
  leftOut(file: string, lineCount: number): (number: number) => boolean {
    const shown = this.#files.get(file);
    if (!shown || shown.numbers.size >= shown.lineCount) return () => false;
    return (number) => shown.lineCount !== lineCount || !shown.numbers.has(number);
  }

  /** After `write`, the model knows every line. */
  noteWritten(file: string, lineCount: number): void {
    this.#files.delete(file);
    this.add(file, { from: 1, to: lineCount, lineCount });
  }

  /** If the model had seen the whole file before an `edit`, it still knows all of it. */
  noteEdited(file: string, lineCounts: { before: number; after: number }): void {
    const shown = this.#files.get(file);
    if (shown?.lineCount === lineCounts.before && shown.numbers.size >= shown.lineCount) {
      this.noteWritten(file, lineCounts.after);
    }
  }
}

const byTree = new WeakMap<Tree, LinesShown>();

/**
 * The record shared by one tree's reading and writing tools. Undefined until writing tools are created for the tree.
 */
export const linesShownIn = (tree: Tree): LinesShown | undefined => byTree.get(tree);

/** Starts an empty record, since a new conversation has seen nothing. */
export function trackLinesShown(tree: Tree): LinesShown {
  const record = new LinesShown();
  byTree.set(tree, record);
  return record;
}
