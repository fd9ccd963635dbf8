/** Conveniences for the people who follow the work. Nothing depends on them. */
export interface Notifications {
  /** Collapses comments as outdated, without changing their text. They must have been read from that issue first. */
  foldComments(number: number, ids: number[]): Promise<void>;
  /** A reviewer is a login or `organisation/team`. Returns the reviewers that the forge refused. */
  requestReviews(pull: number, reviewers: string[]): Promise<string[]>;
}

export const NO_NOTIFICATIONS: Notifications = { foldComments: async () => undefined, requestReviews: async () => [] };
