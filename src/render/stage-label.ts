/** A stage's name for people. To them "triage" means sorting an issue, so the action of that name is shown as "judge". */
export const stageLabel = (stage: string): string => (stage === 'triage' ? 'judge' : stage);
