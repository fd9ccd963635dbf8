/** A change to one path in a git tree. */
export interface TreeEdit {
  path: string;
  mode: string;
  /** New bytes, the id of an object that the forge has, or null to delete the path. */
  content: Buffer | string | null;
}

/** Creates commits through the forge's API, so that the forge signs them. */
export interface Signing {
  isRequiredOn(branch: string): Promise<boolean>;
  /** Applies the edits to the tree `from`, and returns the new tree's id. */
  writeTree(from: string, edits: TreeEdit[]): Promise<string>;
  /** Creates a commit that is not on a branch yet. If the forge did not sign it, `unsigned` is the reason. */
  writeCommit(commit: { message: string; tree: string; parents: string[] }): Promise<{ id: string; unsigned?: string }>;
  /** Creates or fast-forwards a branch. It never forces. */
  moveBranch(branch: string, to: string, exists: boolean): Promise<void>;
}
