import type { Moment } from '../../core/clock.js';
import type { RepositoryFacts } from '../code.js';
import type { Pull, PullState } from '../pulls.js';

/** A pull request as the batched query gave it. */
export interface BatchedPull extends Omit<PullState, 'pull'> {
  /** When the query was sent. */
  readAt: Moment;
  /** Undefined while GitHub is still working out whether it has conflicts. */
  pull: Pull | undefined;
}

/** Caches ids, labels and files from GitHub's responses, to save requests. Lives for one action step. */
export class ResponseCache {
  /** The node ids of comments that may have been edited. */
  readonly maybeEdited = new Map<number, string>();
  /** The node ids of comments that are not collapsed. */
  readonly unfolded = new Map<number, string>();
  /** Each pull request's node id and draft state, from the last batched read. */
  readonly pulls = new Map<number, { node_id: string; draft: boolean }>();
  /** Each pull request from the last batched read, until we change it or its reviews. */
  readonly batchedPulls = new Map<number, BatchedPull>();
  /** Files of the default branch. Undefined for one that is not there. */
  readonly files = new Map<string, string | undefined>();
  /** Some of the repository's labels, by name. */
  readonly labels = new Map<string, { description: string }>();
  /** The labels that this token was not allowed to create. */
  readonly refusedLabels = new Set<string>();
  repository: Promise<RepositoryFacts> | undefined;

  recordComment(id: number, node: string, { maybeEdited, folded }: { maybeEdited: boolean; folded: boolean }): void {
    if (maybeEdited) this.maybeEdited.set(id, node);
    if (folded) this.unfolded.delete(id);
    else this.unfolded.set(id, node);
  }
}
