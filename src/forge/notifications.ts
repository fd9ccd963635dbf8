/** What makes the work pleasant to follow. Nothing depends on it. */
export interface Notifications {
  /** Folds away, as outdated, comments that were read from that issue. Their text stays as it is. */
  foldComments(number: number, ids: number[]): Promise<void>;
  /** A reviewer is a login or `organisation/team`. Returns those whom the forge would not ask. */
  requestReviews(pull: number, reviewers: string[]): Promise<string[]>;
}

export const NO_COURTESIES: Notifications = { foldComments: async () => undefined, requestReviews: async () => [] };
