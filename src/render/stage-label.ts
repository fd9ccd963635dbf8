/** To users, "triage" means sorting an issue, and "pr" is only GitHub's word. */
const LABELS: Record<string, string> = { triage: 'judge', 'finalize-pr': 'finalize' };

/** A stage's name as users see it. */
export const stageLabel = (stage: string): string => LABELS[stage] ?? stage;
