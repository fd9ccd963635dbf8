/**
 * A stage's name as users see it. To them "triage" means sorting an issue, so the `triage` action is shown as "judge".
 */
export const stageLabel = (stage: string): string => (stage === 'triage' ? 'judge' : stage);
