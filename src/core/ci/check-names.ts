/** Matching the names of CI checks, and what a name says about a check that has no workflow file to read. */

const withWildcards = (pattern: string): string =>
  pattern
    .split('*')
    .map((part) => part.replace(/[^\w\s]/g, '\\$&'))
    .join('.*');

/** For `ci.only` and `ci.ignore`. `*` is the one wildcard, since job names are full of brackets. */
export function matchesName(pattern: string, name: string): boolean {
  return new RegExp(`^${withWildcards(pattern)}$`, 'i').test(name);
}

/** GitHub adds a matrix's values in brackets to a job's name, and the jobs of a called workflow after ` / `. */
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
  // Review bots pass over drafts as a rule, so waiting for one would never end.
  ['chore', /\b(bugbot|greptile|sourcery|(ai|code) review(er)?)\b/i],
  ['scan', /\b(codeql|gitguardian|socket security|snyk)\b/i],
  ['deployment', /\b(deploy|deployment|preview|vercel|netlify|cloudflare|pages)\b/i],
];

/** `app` is the App that reports the check. It may say more than the name: Mergify calls its check "Summary". */
export function purposeByName(name: string, app = ''): Purpose | undefined {
  return TESTS.test(name) ? undefined : PURPOSES.find(([, words]) => words.test(name) || words.test(app))?.[0];
}

/** For a job that waits at an environment's gate, where the name of a stage is enough. */
export function isNamedAsDeployment(name: string): boolean {
  const isStage = /\b(release|publish|staging|prod|production)\b/i.test(name) && !TESTS.test(name);
  return isStage || purposeByName(name) === 'deployment';
}
