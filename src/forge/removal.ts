/** Deletes what we published. Something that is gone already is no error. */
export interface Removal {
  /** Its edit history goes with it. */
  deleteComment(id: number): Promise<void>;
  deleteArtifacts(run: string): Promise<void>;
  /** Only for a run that has ended. */
  deleteLogs(run: string): Promise<void>;
  /** Only for a run that has ended. It is the one way to remove job summaries. */
  deleteRun(run: string): Promise<void>;
}
