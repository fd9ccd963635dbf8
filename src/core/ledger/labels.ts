import { z } from 'zod';

/** The label that starts the work. People use it as a switch, so we never set or remove it. */
export const START_LABEL = 'fix-issue';

export const TRIAGE_LABELS = ['duplicate', 'blocked', 'needs-info', 'feature', 'triaged', 'ready-to-code'] as const;
/** An issue has at most one of these. A pull request has its own family of labels. */
export const ISSUE_LABELS = [...TRIAGE_LABELS, 'escalation'] as const;
export const PULL_LABELS = ['escalation'] as const;
/** The result of reviewing one head. A pull request has at most one of these. */
export const OUTCOME_LABELS = ['ready-for-merge', 'requires-manual-review'] as const;

export type LabelKey = (typeof ISSUE_LABELS | typeof PULL_LABELS | typeof OUTCOME_LABELS)[number];
export type LabelNames = Record<LabelKey, string>;

export interface LabelStyle {
  color: string;
  description: string;
  /**
   * Text in the description by which a workflow recognises a renamed label, since its `if:` cannot read the
   * configuration.
   */
  mark?: string | undefined;
}

export const LABEL_STYLES: Record<LabelKey, LabelStyle> = {
  duplicate: { color: 'cfd3d7', description: 'Another issue covers this' },
  blocked: { color: 'b60205', description: 'Waits for other work' },
  'needs-info': { color: 'fbca04', description: "Waits for the author's answers", mark: 'asked by fix-issue' },
  feature: { color: 'a2eeef', description: 'A request that a maintainer has to decide on' },
  triaged: { color: 'c5def5', description: 'Waits for a maintainer to look at it' },
  'ready-to-code': { color: '0e8a16', description: 'Clear enough to work on', mark: 'starts fix-issue' },
  'ready-for-merge': { color: '0e8a16', description: 'The review found nothing to fix', mark: 'until the next push' },
  'requires-manual-review': { color: 'fbca04', description: 'A person has to decide', mark: 'until the next push' },
  escalation: { color: 'd93f0b', description: 'fix-issue cannot go on without a person' },
};

const Name = z.string().trim().min(1).max(50);

export const sameLabel = (one: string, other: string): boolean => one.toLowerCase() === other.toLowerCase();

export const includesLabel = (labels: string[], name: string): boolean =>
  labels.some((label) => sameLabel(label, name));

export const LabelSettings = z
  .strictObject({
    duplicate: Name.default('duplicate'),
    blocked: Name.default('blocked'),
    'needs-info': Name.default('needs-info'),
    feature: Name.default('feature'),
    triaged: Name.default('triaged'),
    'ready-to-code': Name.default('ready-to-code'),
    'ready-for-merge': Name.default('ready-for-merge'),
    'requires-manual-review': Name.default('requires-manual-review'),
    escalation: Name.default('needs developer attention'),
  })
  .superRefine((names, context) => {
    const all = Object.entries(names);
    for (const [key, name] of all) {
      // Any name is allowed here, because a repository may have chosen it before the other labels existed.
      if (key === 'escalation') continue;
      const clash = all.find(([other, taken]) => other !== key && other !== 'escalation' && sameLabel(taken, name));
      if (name === key || !(clash || sameLabel(name, START_LABEL))) continue;
      const otherLabel = clash ? `labels.${clash[0]}` : 'the label that starts the work';
      context.addIssue({ code: 'custom', path: [key], message: `must differ from ${otherLabel}` });
    }
  });

/** The fewest changes that leave an issue with the wanted label, if any, and no other label of its family. */
export function labelChanges(
  present: string[],
  names: LabelNames,
  { family, wanted }: { family: readonly LabelKey[]; wanted: LabelKey | null },
): { add: LabelKey | null; remove: string[] } {
  const isWanted = (label: string): boolean => wanted !== null && sameLabel(label, names[wanted]);
  const isOfFamily = (label: string): boolean => family.some((key) => sameLabel(label, names[key]));
  return {
    add: present.some(isWanted) ? null : wanted,
    remove: present.filter((label) => isOfFamily(label) && !isWanted(label)),
  };
}
