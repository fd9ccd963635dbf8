// The servers that the environment names, and the token for each. A token belongs to one site, and no other gets it.

import { CONFIG_PATHS } from '../../core/config/config.js';
import { CONFIG_PATHS_ON_GITLAB, type ConfigPaths } from '../../core/config/locations.js';
import { GITHUB_WORDING, type Wording } from '../../core/wording.js';
import { GITLAB_WORDING } from '../../forge/gitlab/wording.js';
import { registerSecret } from '../../text/redact.js';

export const GITLAB_COM = 'https://gitlab.com';

export interface Site {
  kind: 'github' | 'gitlab';
  /** With its path prefix, if it has one, and without a slash at the end. */
  serverUrl: string;
  /** Undefined if none is set, or if there is an obstacle. */
  token: string | undefined;
  /** Why no token may be sent here. It stops only a command that needs this site. */
  obstacle?: { cause: string; remedy: string };
  tokenName: string;
  /** How to get a token. */
  setToken: string;
  wording: Wording;
  configPaths: ConfigPaths;
}

export interface Sites {
  github: Site;
  /** The one that GITLAB_HOST names, or else gitlab.com. */
  gitlab: Site;
}

/** A repository on a site. On GitLab its path may have any number of parts. */
export interface ProjectAddress {
  site: Site;
  path: string;
}

const LOOPBACK = /^(?:localhost|127(?:\.\d{1,3}){3}|\[::1\])$/;
const GITHUB_TOKEN = /^(?:gh[pousr]|github_pat)_/;
const GITLAB_TOKEN = /^glpat-/;

const blocked = (site: Site, cause: string, remedy: string): Site => ({
  ...site,
  token: undefined,
  obstacle: { cause, remedy },
});

function readToken(value: string | undefined): string | undefined {
  registerSecret(value);
  return value?.trim() || undefined;
}

function readGitHub(environment: NodeJS.ProcessEnv): Site {
  const site: Site = {
    kind: 'github',
    serverUrl: (environment.GITHUB_SERVER_URL || 'https://github.com').replace(/\/$/, ''),
    token: readToken(environment.GH_TOKEN || environment.GITHUB_TOKEN),
    tokenName: 'GH_TOKEN',
    setToken: 'Set GH_TOKEN, for example to "$(gh auth token)".',
    wording: GITHUB_WORDING,
    configPaths: CONFIG_PATHS,
  };
  if (!GITLAB_TOKEN.test(site.token ?? '')) return site;
  return blocked(site, "The token for GitHub is one of GitLab's, so it is not sent.", site.setToken);
}

/** Undefined unless it is a host's name, or the URL of a site with nothing after its path. */
function parseHost(text: string): URL | undefined {
  const address = text.includes('://') ? text : `https://${text}`;
  const url = URL.canParse(address) ? new URL(address) : undefined;
  return url && /^https?:$/.test(url.protocol) && url.href === url.origin + url.pathname ? url : undefined;
}

function readGitLab(environment: NodeJS.ProcessEnv, github: Site): Site {
  const url = parseHost(environment.GITLAB_HOST?.trim() || GITLAB_COM);
  const site: Site = {
    kind: 'gitlab',
    serverUrl: url ? url.href.replace(/(?:\/api\/v4)?\/*$/, '') : GITLAB_COM,
    token: readToken(environment.GITLAB_TOKEN),
    tokenName: 'GITLAB_TOKEN',
    setToken: 'Set GITLAB_TOKEN to an access token with the `api` scope.',
    wording: GITLAB_WORDING,
    configPaths: CONFIG_PATHS_ON_GITLAB,
  };
  const nameHost = 'Set it to a name or a URL, such as gitlab.example.com or https://example.com:8443/gitlab.';
  if (!url) return blocked(site, 'GITLAB_HOST is neither the name nor the URL of a server.', nameHost);
  if (url.protocol === 'http:' && !LOOPBACK.test(url.hostname)) {
    const cause = 'GITLAB_HOST begins with http://, so the token would cross the network unencrypted.';
    return blocked(site, cause, 'Use https://, or a tunnel to localhost.');
  }
  if (['github.com', new URL(github.serverUrl).host].includes(url.host))
    return blocked(site, `GITLAB_HOST is ${url.host}, which is not a GitLab server.`, nameHost);
  if (GITHUB_TOKEN.test(site.token ?? ''))
    return blocked(site, "GITLAB_TOKEN holds one of GitHub's tokens, so it is not sent.", site.setToken);
  // Such a token cannot be sent in a header, and the resulting error would quote it.
  if (/[^\x21-\x7e]/.test(site.token ?? ''))
    return blocked(site, 'GITLAB_TOKEN holds a space, a line break or a stray character.', 'Put only the token in it.');
  return site;
}

/** Reads both sites, and registers their tokens for redaction. */
export function readSites(environment: NodeJS.ProcessEnv): Sites {
  const github = readGitHub(environment);
  return { github, gitlab: readGitLab(environment, github) };
}

/** A server that looks like GitLab, but is not the one that the token is for. */
export function unnamedGitLab({ gitlab }: Sites, host: string, { isSsh = false } = {}): Site {
  const site = { ...gitlab, serverUrl: `https://${host}` };
  if (gitlab.obstacle) return site;
  const named = gitlab.serverUrl.replace('https://', '');
  const ifOnlyForSsh =
    isSsh && site.serverUrl !== GITLAB_COM
      ? " If that name is only for SSH, set the site's web address instead, and add a remote with the project's HTTPS URL."
      : '';
  return blocked(
    site,
    `This is on ${host}, which looks like GitLab, but GITLAB_TOKEN is sent only to ${named}.`,
    `If you trust that server, set GITLAB_HOST=${host}, or its whole URL if it has a port or a path prefix, and set GITLAB_TOKEN to a token from there.${ifOnlyForSsh}`,
  );
}

export const isSameProject = (a: ProjectAddress, b: ProjectAddress): boolean =>
  a.site.kind === b.site.kind && a.site.serverUrl === b.site.serverUrl && a.path.toLowerCase() === b.path.toLowerCase();

/** The part of a URL's path below the site. Undefined if the URL is not on that site. */
export function pathOnSite({ host, pathname }: URL, { serverUrl }: Site): string | undefined {
  const server = new URL(`${serverUrl}/`);
  const isOnSite = [host, host.replace(/^www\./, '')].includes(server.host) && pathname.startsWith(server.pathname);
  return isOnSite ? pathname.slice(server.pathname.length) : undefined;
}
