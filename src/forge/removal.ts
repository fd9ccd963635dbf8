/** Deletes what we published. It is not an error if something is already gone. */
export interface Removal {
  /** Also deletes its edit history. */
  deleteComment(id: number): Promise<void>;
  deleteArtifacts(run: string): Promise<void>;
  /** Only for a run that has ended. */
  deleteLogs(run: string): Promise<void>;
  /** Only for a run that has ended. This is the only way to remove job summaries. */
  deleteRun(run: string): Promise<void>;
}
