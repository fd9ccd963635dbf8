// Reads the argument that names an issue, a pull request or a merge request.

import { posix } from 'node:path';
import { z } from 'zod';
import { parseJson } from '../../core/packing.js';
import { Stop } from '../../core/stop.js';
import type { Thread } from '../../core/thread.js';
import { chooseRemote, GITHUB_PATH, GITLAB_PATH } from './remotes.js';
import { GITLAB_COM, type ProjectAddress, pathOnSite, type Site, type Sites, unnamedGitLab } from './site.js';

export interface ThreadTarget {
  /** Undefined for a number alone or after `#`. */
  kind?: Thread['kind'];
  number: number;
  /** Undefined if the argument names none, and the clone has no remote for it. */
  project: ProjectAddress | undefined;
  /** The argument is no more than `7` or `#7`. */
  isBareNumber?: true;
}

/** What the user named: a description of a problem, or a thread. */
export type Target = { description: string } | ThreadTarget;

export interface TargetContext {
  sites: Sites;
  remotes: ProjectAddress[];
  onlyOn?: Site['kind'];
}

export const TARGET_HINT = 'Give a number, a URL, owner/repo#N, a plan file, or a description of the problem.';
const GITLAB_FORMS = 'group/project#N or !N';

const NUMBER = String.raw`(\d{1,9})`;
const SHORT_FORM = new RegExp(`^(?:(${GITHUB_PATH}|${GITLAB_PATH})?([#!]))?${NUMBER}$`);
const GITHUB_URL = new RegExp(`^(${GITHUB_PATH})/(issues|pull)/${NUMBER}(?:/|$)`);
/** Older links have no `/-/`. Below `groups/` are a group's own work items, which belong to no project. */
const GITLAB_URL = new RegExp(
  `^(?!groups/)(${GITLAB_PATH})/(?:-/)?(issues(?:/incident)?|work_items|merge_requests)/${NUMBER}(?:[/.]|$)`,
);
const ShownIssue = z.object({ full_path: z.string(), iid: z.string() });

export function parseTarget(argument: string, context: TargetContext): Target {
  const text = argument.trim();
  if (!text) throw new Stop('usage', 'There is nothing to work on.', TARGET_HINT);
  const [, path, sign, digits] = SHORT_FORM.exec(withGroup(text, context)) ?? [];
  if (!digits)
    return /^https?:\/\/\S+$/.test(text) && URL.canParse(text) ? parseUrl(text, context) : { description: text };

  const number = Number(digits);
  const onlyOnGitLab = sign === '!' || (path !== undefined && !new RegExp(`^${GITHUB_PATH}$`).test(path));
  const remotes = context.remotes.filter(({ site }) => !onlyOnGitLab || site.kind === 'gitlab');
  const project = path
    ? { site: findSiteOf(path, { ...context, remotes }, onlyOnGitLab), path }
    : chooseRemote(remotes);
  if (sign === '!') return { kind: 'pull', number, project };
  return path ? { number, project } : { number, project, isBareNumber: true };
}

/** On GitLab, `project#7` and `project!7` name a project in the same group as this one. */
function withGroup(text: string, { remotes }: TargetContext): string {
  const here = chooseRemote(remotes);
  const isSibling = here?.site.kind === 'gitlab' && /^\w[\w.-]*[#!]\d+$/.test(text);
  return isSibling ? `${posix.dirname(here.path)}/${text}` : text;
}

/** The site of a project that is given only by its path. */
function findSiteOf(path: string, { sites, remotes, onlyOn }: TargetContext, onlyOnGitLab: boolean): Site {
  const { github, gitlab } = sites;
  if (onlyOn === 'github' && !onlyOnGitLab) return github;
  const same = chooseRemote(remotes.filter((remote) => remote.path.toLowerCase() === path.toLowerCase()));
  if (same?.site.token) return same.site;
  const here = (same ?? chooseRemote(remotes))?.site;
  if (onlyOnGitLab || onlyOn === 'gitlab') return here && (same || gitlab.serverUrl === GITLAB_COM) ? here : gitlab;
  if (here?.token) return here;
  return github.token ? github : (here ?? (gitlab.token ? gitlab : github));
}

/** GitLab opens an issue in a panel over the list or board that it was clicked in, and names it in `show`. */
function pathOfShownIssue({ searchParams }: URL): string | undefined {
  const shown = ShownIssue.safeParse(parseJson(Buffer.from(searchParams.get('show') ?? '', 'base64').toString())).data;
  return shown && `${shown.full_path}/-/issues/${shown.iid}`;
}

/** Only a site's own URLs lead to it, so that a link cannot make us send a token elsewhere. */
function parseUrl(text: string, { sites }: TargetContext): ThreadTarget {
  const url = new URL(text);
  const read = (pattern: RegExp, site: Site, below = url.pathname.slice(1)): ThreadTarget | undefined => {
    const shown = site.kind === 'gitlab' ? pathOfShownIssue(url) : undefined;
    const [, path, part = '', number] = pattern.exec(below) ?? pattern.exec(shown ?? '') ?? [];
    const kind = ['pull', 'merge_requests'].includes(part) ? 'pull' : 'issue';
    return path ? { kind, number: Number(number), project: { site, path } } : undefined;
  };
  const orRefuse = (target: ThreadTarget | undefined, { kind, wording }: Site): ThreadTarget => {
    if (target) return target;
    const hint = kind === 'gitlab' ? TARGET_HINT.replace('owner/repo#N', GITLAB_FORMS) : TARGET_HINT;
    throw new Stop('usage', `${text} is not the URL of an issue or a ${wording.pullRequest}.`, hint);
  };

  const { github, gitlab } = sites;
  const [onGitHub, onGitLab] = [pathOnSite(url, github), pathOnSite(url, gitlab)];
  if (onGitHub !== undefined) return orRefuse(read(GITHUB_URL, github, onGitHub), github);
  if (onGitLab !== undefined) return orRefuse(read(GITLAB_URL, gitlab, onGitLab), gitlab);
  if (url.host.includes('gitlab') || /\/(?:-|work_items|merge_requests)\//.test(url.pathname))
    return orRefuse(read(GITLAB_URL, unnamedGitLab(sites, url.host)), gitlab);
  orRefuse(read(GITLAB_URL, gitlab) ?? read(GITHUB_URL, github), github);
  throw new Stop(
    'usage',
    `${url.host} is not ${new URL(github.serverUrl).host}.`,
    'For another GitHub host, set GITHUB_SERVER_URL and GITHUB_API_URL. For GitLab, set GITLAB_HOST.',
  );
}

/** For a command that takes no description. `what` is what it does take, such as "an issue". */
export function parseThreadTarget(argument: string, context: TargetContext, what: string): ThreadTarget {
  const target = argument.trim() ? parseTarget(argument, context) : undefined;
  if (target && 'number' in target) return target;
  const sign = chooseRemote(context.remotes)?.site.kind === 'gitlab' ? GITLAB_FORMS : 'owner/repo#N';
  throw new Stop('usage', `"${argument}" does not name ${what}.`, `Give a number, a URL or ${sign}.`);
}
