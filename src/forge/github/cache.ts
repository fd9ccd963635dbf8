import type { Code } from '../forge.js';

/** What one reply showed in passing, and spares a later request. It lasts as long as one step does. */
export class ResponseCache {
  /** The node ids of comments that may have been edited. */
  readonly touched = new Map<number, string>();
  /** The node ids of comments that are not folded away. */
  readonly unfolded = new Map<number, string>();
  /** Each pull request as the last glance showed it. */
  readonly pulls = new Map<number, { node_id: string; draft: boolean }>();
  /** Files of the default branch. Undefined for one that is not there. */
  readonly files = new Map<string, string | undefined>();
  /** Some of the repository's labels, by name. */
  readonly labels = new Map<string, { description: string }>();
  /** The labels that this token was not allowed to create. */
  readonly refusedLabels = new Set<string>();
  repository: ReturnType<Code['repository']> | undefined;

  noteComment(id: number, node: string, { touched, folded }: { touched: boolean; folded: boolean }): void {
    if (touched) this.touched.set(id, node);
    if (folded) this.unfolded.delete(id);
    else this.unfolded.set(id, node);
  }
}
