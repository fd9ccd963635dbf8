/**
 * Reads and changes a repository's settings, for `init` and `doctor`. A read gives undefined if the token may not see
 * it.
 */
export interface Administration {
  isAdmin(): Promise<boolean>;
  readActionsPolicy(): Promise<{ enabled: boolean; allowed: string; pinsRequired: boolean } | undefined>;
  actionsMayOpenPulls(): Promise<boolean | undefined>;
  /** The names of the repository's secrets, and of those that its organization shares with it. Never their values. */
  listSecretNames(): Promise<string[] | undefined>;
  /** The types of the ruleset rules that apply. */
  listRules(branch: string): Promise<string[] | undefined>;
  /** Whether classic branch protection, as opposed to a ruleset, requires signed commits. */
  protectionRequiresSignatures(branch: string): Promise<boolean | undefined>;
  /** The commit of a tag or branch in another repository. */
  findCommit(repository: string, ref: string): Promise<string | undefined>;
  /** Whether another repository has this file at this ref. */
  hasFile(repository: string, path: string, ref: string): Promise<boolean | undefined>;
  hasLabel(name: string): Promise<boolean>;
  /**
   * Creates an environment with required reviewers, who may approve their own runs. False if the repository's plan
   * lacks that feature.
   */
  createEnvironment(name: string, reviewers: string[]): Promise<boolean>;
}
