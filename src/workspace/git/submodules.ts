import { posix } from 'node:path';
import type { Git, GitOptions } from './git.js';
import type { Remote } from './repository.js';

/** A submodule's entry in the index: its folder, and the commit that belongs there. */
export interface Gitlink {
  path: string;
  commit: string;
}

export async function listGitlinks(git: Git, call: GitOptions = {}): Promise<Gitlink[]> {
  const entries = await git.listWhere(['ls-files', '-z', '--stage'], (entry) => entry.startsWith('160000 '), call);
  return entries.map((entry) => ({ path: entry.slice(entry.indexOf('\t') + 1), commit: entry.split(' ')[1] ?? '' }));
}

/**
 * Lists the submodules' folders from the index. To tell whether a submodule is dirty, git runs itself there and obeys
 * the settings that it finds. So commands may not put a repository there, and we never ask git that question.
 */
export async function listSubmodules(git: Git, call: GitOptions = {}): Promise<string[]> {
  return (await listGitlinks(git, call)).map(({ path }) => path);
}

/** A submodule's section in `.gitmodules`. */
export interface DeclaredSubmodule {
  name: string;
  path?: string;
  url?: string;
  update?: string;
}

export async function readGitmodules(git: Git, commit: string): Promise<DeclaredSubmodule[]> {
  const listed = await git.tryRun(['config', '-z', '--no-includes', '--blob', `${commit}:.gitmodules`, '--list']);
  const byName = new Map<string, DeclaredSubmodule>();
  for (const entry of listed?.split('\0') ?? []) {
    const [, name, key = '', value] = /^submodule\.(.+)\.(path|url|update)\n(.*)$/.exec(entry) ?? [];
    // git refuses such a name too, since it is used as a path.
    if (name && !name.split('/').includes('..')) byName.set(name, { ...byName.get(name), name, [key]: value });
  }
  return [...byName.values()];
}

/** Resolves a submodule's URL, which may be relative to that of the repository that contains it. */
export function resolveSubmoduleUrl(url: string, parent: string): string {
  if (!/^\.\.?\//.test(url)) return url;
  const [, server = '', path = ''] = /^(\w[\w+.-]*:\/\/[^/]*|[^/:]+:)?(.*)$/.exec(parent) ?? [];
  return server + posix.join(path, url);
}

/**
 * If a URL leads to the same server as `remote`, returns the form of it that takes that server's token. A job has no SSH
 * key, so an SSH address is converted.
 */
export function urlOnServer(url: string, remote: Pick<Remote, 'url' | 'server'>): string | undefined {
  if (!/^https?:/.test(remote.url)) return undefined;
  const { origin, hostname } = new URL(remote.url);
  const { server = origin } = remote;
  const [, host, path] = /^(?:ssh:\/\/)?[\w.-]+@([^:/]+)(?::\d+\/|[:/])\/?(.*)$/.exec(url) ?? [];
  const web = host?.toLowerCase() === hostname ? `${server}/${path}` : url;
  const parsed = URL.canParse(web) ? new URL(web) : undefined;
  const plain = parsed && parsed.origin + parsed.pathname;
  return plain?.startsWith(`${server}/`) ? plain : undefined;
}

export function withoutUrlLogin(url: string): string {
  return url.replace(/(?<=^https?:\/\/)[^/]*@/, '');
}
