// The `settings` part of `doctor` on GitLab: the token, the project, its branch rules and its CI.

import type { Config } from '../../core/config/config.js';
import { fillPattern } from '../../core/config/patterns.js';
import { GITLAB_CI_PATH } from '../../core/gitlab-ci/file.js';
import { Stop } from '../../core/stop.js';
import type { Forge } from '../../forge/forge.js';
import type { GitLabSettings, Protection } from '../../forge/gitlab/settings.js';
import { counted } from '../../render/markdown.js';
import { escapeRegExp } from '../../text/regexp.js';
import { type Attempt, type DoctorLine, linesAbout, problemsOr } from './line.js';
import type { ProjectFiles } from './project-files.js';
import { defaultBranchLines } from './repository.js';

const DEVELOPER = 30;
const ROLES: Record<number, string> = {
  10: 'Guest',
  15: 'Planner',
  20: 'Reporter',
  30: 'Developer',
  40: 'Maintainer',
  50: 'Owner',
};
const DAY_MS = 24 * 60 * 60 * 1000;
const EXPIRES_SOON_DAYS = 14;
const UNDER_FEATURES = 'under Settings, General, "Visibility, project features, permissions"';

export interface GitLabAccess {
  forge: Forge;
  settings: GitLabSettings;
}

async function tokenLine({ settings }: GitLabAccess): Promise<DoctorLine> {
  const say = linesAbout('token');
  const token = await settings.readToken();
  if (!token) return say.unknown('It is accepted, but its scopes cannot be read.', 'Make sure that it has `api`.');
  const { scopes, expiresAt } = token;
  if (!scopes.includes('api'))
    return say.fault(`Its scopes (${scopes.join(', ')}) lack \`api\`, so it cannot post.`, 'Create one with `api`.');
  const days = expiresAt ? Math.ceil((Date.parse(expiresAt) - Date.now()) / DAY_MS) : Number.POSITIVE_INFINITY;
  if (days <= EXPIRES_SOON_DAYS)
    return say.warning(`It expires in ${counted(days, 'day')}, on ${expiresAt}.`, 'Rotate it, or create a new one.');
  return say.ok(`It has the \`api\` scope, and ${expiresAt ? `expires on ${expiresAt}` : 'does not expire'}.`);
}

async function roleLine({ settings }: GitLabAccess): Promise<DoctorLine> {
  const say = linesAbout('role');
  const { username, level } = await settings.readMembership();
  const role = level === 0 ? 'is not a member' : `has the ${ROLES[level] ?? `level ${level}`} role`;
  if (level >= DEVELOPER) return say.ok(`${username} ${role}.`);
  return say.fault(`${username} ${role}, and so cannot push.`, 'Give them the Developer role under Manage, Members.');
}

async function featureLines({ settings }: GitLabAccess): Promise<DoctorLine[]> {
  const [say, issues] = [linesAbout('merge requests'), linesAbout('issues')];
  const { isArchived, hasMergeRequests, hasIssues } = await settings.readFeatures();
  if (isArchived) return [say.fault('The project is archived.', 'Unarchive it under Settings, General, Advanced.')];
  return [
    hasMergeRequests
      ? say.ok('They are turned on.')
      : say.fault('They are turned off.', `Turn them on ${UNDER_FEATURES}.`),
    ...(hasIssues
      ? []
      : [issues.warning('They are turned off, so new work can only be local.', `Turn them on ${UNDER_FEATURES}.`)]),
  ];
}

async function protectionLine({ settings }: GitLabAccess, defaultBranch: string): Promise<DoctorLine> {
  const say = linesAbout('protection');
  if (await settings.isProtected(defaultBranch)) return say.ok(`\`${defaultBranch}\` is protected.`);
  const cause = `\`${defaultBranch}\` is not protected, so any Developer can change the commands that fix-issue runs.`;
  return say.warning(cause, 'Protect it under Settings, Repository.');
}

const covers = ({ name }: Protection, branch: string): boolean =>
  new RegExp(`^${name.split('*').map(escapeRegExp).join('.*')}$`).test(branch);

/** Whether the token may push a branch with such a name. Where several rules cover it, the most lenient one holds. */
async function branchLine({ settings }: GitLabAccess, branch: string): Promise<DoctorLine> {
  const say = linesAbout('branch rules');
  const rename = 'Choose other names with `patterns.branch`, or change that under Settings, Repository.';
  const rules = (await settings.listProtections())?.filter((rule) => covers(rule, branch));
  if (!rules)
    return say.unknown(
      "Only a Maintainer's token can read them.",
      `Make sure that no protection or push rule keeps out \`${branch}\`.`,
    );
  if (rules.length === 0) return say.ok(`No protection covers a branch such as \`${branch}\`.`);
  const { level } = await settings.readMembership();
  const covered = `A branch such as \`${branch}\` is protected by \`${rules[0]?.name}\``;
  if (rules.some(({ pushLevels }) => pushLevels.some((least) => least > 0 && least <= level)))
    return say.warning(`${covered}, so its pipelines run a model's unread code with your protected variables.`, rename);
  if (rules.some(({ namesPeople }) => namesPeople))
    return say.unknown(`${covered}, and only certain people or groups may push to it.`, rename);
  return say.fault(`${covered}, and this token may not push to it.`, rename);
}

function branchNameLines(pattern: string | undefined, branch: string): DoctorLine[] {
  const say = linesAbout('branch rules');
  const rule = `A push rule takes only branches that match \`${pattern}\``;
  try {
    if (!pattern || new RegExp(pattern, 'u').test(branch)) return [];
  } catch {
    // GitLab's patterns are RE2's, which has syntax that JavaScript lacks.
    return [say.unknown(`${rule}.`, `Make sure that \`${branch}\` does.`)];
  }
  return [say.fault(`${rule}, and \`${branch}\` does not.`, 'Set `patterns.branch` to match it.')];
}

async function pushLines(access: GitLabAccess, config: Config): Promise<DoctorLine[]> {
  const branch = fillPattern(config.patterns.branch, { number: 1, slug: 'example', type: 'fix' });
  const { branchPattern, needsSignatures } = await access.settings.readPushRules();
  const signing = linesAbout('signing');
  const lines = problemsOr(branchNameLines(branchPattern, branch), await branchLine(access, branch));
  if (needsSignatures) {
    const cause = 'A push rule rejects unsigned commits, and fix-issue cannot sign on GitLab.';
    return [...lines, signing.fault(cause, 'Work with `--local`, and sign and push the branch yourself.')];
  }
  if (config['sign-commits'] !== true) return lines;
  return [...lines, signing.warning('fix-issue cannot sign commits on GitLab.', 'Remove `sign-commits`.')];
}

async function pipelineLine({ forge, settings }: GitLabAccess, { ci }: Config): Promise<DoctorLine> {
  const say = linesAbout('CI');
  if (!ci.gate) return say.ok('The configuration does not wait for it.');
  const stays = 'so a merge request stays a draft unless another service reports on it.';
  const orNone = 'If there is no CI, set `ci: none`.';
  const { hasPipelines, hasAutoDevOps } = await settings.readFeatures();
  if (!hasPipelines)
    return say.warning(`Pipelines are turned off, ${stays}`, `Turn CI/CD on ${UNDER_FEATURES}. ${orNone}`);
  const { defaultBranch, ciConfigPath: path = GITLAB_CI_PATH } = await forge.readRepository();
  const isElsewhere = /@|^https?:/.test(path);
  const hasFile = isElsewhere || (await forge.readFile(path)) !== undefined;
  if (!hasFile && !hasAutoDevOps) return say.warning(`\`${defaultBranch}\` has no ${path}, ${stays}`, orNone);
  if (ci.starts === 'ready')
    return say.warning('Marking a merge request ready starts no pipeline.', 'Remove `ci.starts: ready`.');
  return say.ok(`Pipelines come from ${hasFile ? path : 'Auto DevOps'}.`);
}

export async function checkGitLab(
  access: GitLabAccess | Stop,
  { files, config, defaultBranch }: { files: ProjectFiles; config: Config; defaultBranch: string },
  attempt: Attempt,
): Promise<void> {
  if (access instanceof Stop) {
    const say = linesAbout('GitLab');
    const cause = `${access.message} So the role, the project's settings and its branch rules were not checked.`;
    return attempt('GitLab', () => [(access.reason === 'gate' ? say.unknown : say.fault)(cause, access.remedy)]);
  }
  await attempt('token', async () => [await tokenLine(access)]);
  await attempt('role', async () => [await roleLine(access)]);
  await attempt('default branch', () => defaultBranchLines(access.forge, files, [files.configPath()]));
  await attempt('protection', async () => [await protectionLine(access, defaultBranch)]);
  await attempt('branch rules', () => pushLines(access, config));
  await attempt('merge requests', () => featureLines(access));
  await attempt('CI', async () => [await pipelineLine(access, config)]);
}
