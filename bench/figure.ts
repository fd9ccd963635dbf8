/** One row of a table. */
export interface Figure {
  /** `targets`, `time` and `scale` go to docs/performance.md, and `detail` to bench/README.md. */
  table: 'targets' | 'time' | 'scale' | 'detail';
  name: string;
  target: string;
  measured: string;
  /** Computed from `numbers`. Undefined where there is no target. */
  holds: boolean | undefined;
  /** What `--json` adds to the row. */
  numbers: Record<string, number>;
}

/** A figure that has no target. */
export function detail(name: string, measured: string, numbers: Figure['numbers']): Figure {
  return { table: 'detail', name, target: '', measured, holds: undefined, numbers };
}

/** What every part is given. */
export interface Kit {
  /** The folder that holds `dist/` and `actions/`. */
  product: string;
  /** The path of Node 24. */
  node: string;
  /** An empty folder of the part's own, which is removed afterwards. */
  scratch: string;
  /** The path of `claude`, if the part that needs it was asked for. */
  peer?: string;
  /** Prints a line of progress. */
  note(line: string): void;
}

export interface Part {
  /** Throws if the run that it measured did not do the work. */
  measure(kit: Kit): Promise<Figure[]>;
}

export function median(values: readonly number[]): number {
  const sorted = values.toSorted((a, b) => a - b);
  const [below, above] = [sorted[(sorted.length - 1) >> 1], sorted[sorted.length >> 1]];
  if (below === undefined || above === undefined) throw new Error('Nothing was measured.');
  return (below + above) / 2;
}
