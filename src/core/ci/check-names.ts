// Matches the names of CI checks, and guesses a check's purpose from its name when it has no workflow file to read.

const withWildcards = (pattern: string): string =>
  pattern
    .split('*')
    .map((part) => part.replace(/[^\w\s]/g, '\\$&'))
    .join('.*');

/**
 * Matches a name against a pattern of `ci.only` or `ci.ignore`. `*` is the only wildcard, since job names are full of
 * brackets.
 */
export function matchesName(pattern: string, name: string): boolean {
  return new RegExp(`^${withWildcards(pattern)}$`, 'i').test(name);
}

/**
 * Matches a check against a job's name. GitHub appends a matrix's values in brackets, and a called workflow's jobs
 * after ` / `.
 */
export function matchesJob(pattern: string, checkName: string): boolean {
  const levels = pattern.split(' / ').map((level) => `${withWildcards(level)}(?: \\(.*)?`);
  return new RegExp(`^${levels.join(' / ')}(?: / .*)?$`, 'i').test(checkName);
}

/**
 * What a check is for, where that is not to test the change. A `chore` is about the pull request and not its code,
 * such as a CLA, a label or an approval.
 */
export type Purpose = 'chore' | 'scan' | 'deployment';

const TESTS = /\b(tests?|lint)\b/i;
const PURPOSES: [Purpose, RegExp][] = [
  [
    'chore',
    /\b(cla|easycla|dco|wip|labeler|pr title|semantic pull request|mergify|pullapprove|policy-bot|code-review|coderabbit)\b/i,
  ],
  // Review bots usually skip drafts, so waiting for one would never end.
  ['chore', /\b(bugbot|greptile|sourcery|(ai|code) review(er)?)\b/i],
  ['scan', /\b(codeql|gitguardian|socket security|snyk)\b/i],
  ['deployment', /\b(deploy|deployment|preview|vercel|netlify|cloudflare|pages)\b/i],
];

/**
 * Guesses a check's purpose. `app` is the App that reports it, which may say more: Mergify calls its check "Summary".
 */
export function purposeByName(name: string, app = ''): Purpose | undefined {
  return TESTS.test(name) ? undefined : PURPOSES.find(([, keywords]) => keywords.test(name) || keywords.test(app))?.[0];
}

/**
 * Whether a job that waits for an environment's approval is a deployment. There, a word such as "staging" is enough.
 */
export function isNamedAsDeployment(name: string): boolean {
  const isStage = /\b(release|publish|staging|prod|production)\b/i.test(name) && !TESTS.test(name);
  return isStage || purposeByName(name) === 'deployment';
}
