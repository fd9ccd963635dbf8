// A remote may reach GitLab under a name that only this machine knows: a `Host` in SSH's settings, or git's `insteadOf`.

import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import type { Git } from '../../workspace/git/git.js';
import { parseRemotes, toUrl } from './remotes.js';
import type { Sites } from './site.js';

const SSH_TIMEOUT_MS = 5000;

/** The remote's real URL, if it is an alias for the GitLab site that the token is for. Any other is returned as it is. */
export async function resolveGitLabAlias(
  remote: string,
  { clone, sites, environment }: { clone: Git; sites: Sites; environment: NodeJS.ProcessEnv },
): Promise<string> {
  const siteOf = (url: string) => parseRemotes([url], sites)[0]?.site;
  if (!toUrl(remote) || [sites.github, sites.gitlab].some((site) => site === siteOf(remote))) return remote;
  const expanded = (await clone.tryRun(['ls-remote', '--get-url', '--', remote])) ?? remote;
  if (siteOf(expanded) === sites.gitlab) return expanded;
  const url = toUrl(expanded);
  const host = url?.protocol.includes('ssh') && (await readSshHostName(url.hostname, environment));
  const real = url && host && `ssh://${host}${url.pathname}`;
  return real && siteOf(real) === sites.gitlab ? real : remote;
}

/** `ssh -G` prints the settings for a host, and does not connect to it. */
async function readSshHostName(alias: string, env: NodeJS.ProcessEnv): Promise<string | undefined> {
  const run = promisify(execFile)('ssh', ['-G', '--', alias], { env, timeout: SSH_TIMEOUT_MS });
  const settings = await run.catch(() => undefined);
  return /^hostname (\S+)$/m.exec(settings?.stdout ?? '')?.[1];
}
