// Tells which site and project each git remote names, and which of them a command works on.

import { GITLAB_COM, type ProjectAddress, pathOnSite, type Sites, unnamedGitLab } from './site.js';

const NAME = String.raw`[\w-][\w.-]*`;
export const GITHUB_PATH = `${NAME}/${NAME}`;
/** Groups nest, and a name may begin with a dot. */
export const GITLAB_PATH = String.raw`\.?\w[\w.-]*(?:/\.?\w[\w.-]*)+`;

const withoutSuffix = (remote: string): string => remote.trim().replace(/(\.git)?\/?$/, '');

/** The `owner/name` in a remote's URL. Undefined unless it is on this GitHub server. */
export function parseGitHubRemote(remote: string, serverUrl: string): string | undefined {
  const address = new RegExp(`^(?:[\\w+]+://)?(?:[^@/]+@)?([^:/]+)(?::\\d+/|[:/])(${GITHUB_PATH})$`);
  const [, host, path] = address.exec(withoutSuffix(remote)) ?? [];
  return host?.toLowerCase().replace(/^(ssh|www)\./, '') === new URL(serverUrl).hostname ? path : undefined;
}

/** A remote as a URL, which the scp form `git@host:path` is not. Undefined for a folder. */
export function toUrl(remote: string): URL | undefined {
  const text = withoutSuffix(remote);
  const address = text.includes('://') ? text : text.replace(/^((?:[^@/]+@)?[^:/]{2,}):\/?/, 'ssh://$1/');
  return URL.canParse(address) && new URL(address).hostname ? new URL(address) : undefined;
}

/** `isGitLabHost` says whether a host that GITLAB_HOST does not name looks like GitLab. */
function parseGitLabRemote(
  remote: string,
  sites: Sites,
  isGitLabHost: (host: string) => boolean,
): ProjectAddress | undefined {
  const url = toUrl(remote);
  if (!url) return undefined;
  const isWeb = /^https?:$/.test(url.protocol);
  const hostname = url.hostname.toLowerCase();
  const webHost = isWeb ? url.host : hostname.replace(/^(?:alt)?ssh\./, '');
  // SSH has its own port, and no path prefix.
  const isOwnSshHost = [hostname, webHost].includes(new URL(sites.gitlab.serverUrl).hostname);
  const ownPath = isWeb ? pathOnSite(url, sites.gitlab) : isOwnSshHost ? url.pathname.slice(1) : undefined;
  const path = ownPath ?? url.pathname.slice(1);
  if (!new RegExp(`^${GITLAB_PATH}$`).test(path)) return undefined;
  if (ownPath) return { site: sites.gitlab, path };
  return isGitLabHost(webHost) ? { site: unnamedGitLab(sites, webHost, { isSsh: !isWeb }), path } : undefined;
}

/**
 * The remotes that are on GitHub or GitLab, in the given order. With `hasGitLabFiles`, and no remote on GitHub, a host of
 * any name is taken for GitLab.
 */
export function parseRemotes(urls: string[], sites: Sites, hasGitLabFiles = false): ProjectAddress[] {
  const onGitHub = urls.map((url) => parseGitHubRemote(url, sites.github.serverUrl));
  const isGitLabHost = (host: string): boolean =>
    host.includes('gitlab') || (hasGitLabFiles && !onGitHub.some(Boolean) && !/github|bitbucket/.test(host));
  return urls.flatMap((url, index) => {
    const [path, onGitLab] = [onGitHub[index], parseGitLabRemote(url, sites, isGitLabHost)];
    return path && !onGitLab?.site.token ? { site: sites.github, path } : (onGitLab ?? []);
  });
}

/**
 * The remote that a bare number or a description is about: the first, unless that is on GitLab and has no token. Then
 * another will do, but not one on gitlab.com, since the token is more likely meant for the first.
 */
export function chooseRemote(remotes: ProjectAddress[]): ProjectAddress | undefined {
  const [first] = remotes;
  if (first?.site.kind !== 'gitlab' || first.site.token) return first;
  return remotes.find(({ site }) => site.token && site.serverUrl !== GITLAB_COM) ?? first;
}
