/** What GitLab prints when it refuses a push, and what to do about each. */
const GITLAB_REFUSALS: [RegExp, string][] = [
  [/archived project/, 'Have an Owner unarchive the project'],
  [
    /GitLab: .*protected branch/,
    'Set `patterns.branch` to a name that is not protected, or let Developers push to it under Settings, Repository, Protected branches',
  ],
  [
    /GitLab: .*(does not follow the pattern|forbidden pattern|prohibited by|must be signed|signoff|verified email|not a member)/i,
    "Meet the project's push rules (Settings, Repository) with `patterns`, `sign-off` or git's `user.email`",
  ],
  [
    /not allowed to (push|upload) code|HTTP Basic: Access denied/,
    'Use an unexpired token with the `api` scope, whose user has at least the Developer role',
  ],
];

/** `output` is git's error output. The advice has no full stop. */
export function adviceOnRefusedPush(output: string): string {
  return GITLAB_REFUSALS.find(([pattern]) => pattern.test(output))?.[1] ?? 'Fix the cause';
}
