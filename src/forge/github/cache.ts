import type { Code } from '../forge.js';

/** Caches ids, labels and files from GitHub's responses, to save requests. Lives for one action step. */
export class ResponseCache {
  /** The node ids of comments that may have been edited. */
  readonly maybeEdited = new Map<number, string>();
  /** The node ids of comments that are not collapsed. */
  readonly unfolded = new Map<number, string>();
  /** Each pull request's node id and draft state, from the last batched read. */
  readonly pulls = new Map<number, { node_id: string; draft: boolean }>();
  /** Files of the default branch. Undefined for one that is not there. */
  readonly files = new Map<string, string | undefined>();
  /** Some of the repository's labels, by name. */
  readonly labels = new Map<string, { description: string }>();
  /** The labels that this token was not allowed to create. */
  readonly refusedLabels = new Set<string>();
  repository: ReturnType<Code['readRepository']> | undefined;

  recordComment(id: number, node: string, { maybeEdited, folded }: { maybeEdited: boolean; folded: boolean }): void {
    if (maybeEdited) this.maybeEdited.set(id, node);
    if (folded) this.unfolded.delete(id);
    else this.unfolded.set(id, node);
  }
}
