/** One row of a table. */
export interface Figure {
  table: 'targets' | 'scale' | 'detail';
  name: string;
  target: string;
  measured: string;
  /** Computed from `numbers`. Undefined where there is no target. */
  holds: boolean | undefined;
  numbers: Record<string, number>;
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
  /** Tells of progress. */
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
