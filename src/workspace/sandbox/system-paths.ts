// The operating system's folders, which commands can read, and the private paths inside them, which they cannot.

import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { isToolchain } from './installations.js';
import { listEntries, listPaths, splitWords, tryLstat } from './paths.js';

const LINUX = process.platform === 'linux';

const ON_LINUX = splitWords(`
  /usr /bin /sbin /lib /lib32 /lib64 /libx32 /etc /sys /snap /nix/store /nix/var/nix/profiles /gnu/store /run/current-system
  /var/cache/fontconfig /var/lib/ca-certificates /var/lib/dpkg /var/lib/rpm /var/lib/gems /var/lib/ghc /var/lib/texmf
`);
const ON_MACOS = splitWords(`
  /usr /bin /sbin /dev /System /Library /Applications /opt/local /opt/X11 /nix/store /nix/var/nix/profiles
  /private/etc /private/var/db /private/var/run /private/var/select
`);

/** The folders of the operating system, which every command sees. */
export const SYSTEM_FOLDERS = LINUX ? ON_LINUX : ON_MACOS;

/** Folders inside the system's where users and container images keep projects. */
const SOURCE_FOLDERS = ['/usr/src', '/usr/local/src'];
const PACKAGED_SOURCES = /^(googletest|gtest|gmock|kernels|linux-.*|rustc-.*)$/;

/** The private parts of the system's folders: projects, and settings that not every user may read. */
export function findPrivateSystemPaths(): string[] {
  const projects = SOURCE_FOLDERS.flatMap((folder) =>
    listEntries(folder).flatMap(({ name }) => (PACKAGED_SOURCES.test(name) ? [] : join(folder, name))),
  );
  const checkouts = ['/usr', '/usr/local', '/usr/share']
    .flatMap(listPaths)
    .filter((path) => existsSync(join(path, '.git')) && !isToolchain(path) && !existsSync(join(path, 'bin')));
  return [
    ...projects,
    ...checkouts,
    '/usr/home',
    '/usr/local/var',
    '/etc/environment',
    ...(LINUX ? findUnreadableByOthers('/etc') : []),
  ];
}

/**
 * Finds files that other users may not read. They hold keys and passwords, and commands could read them as root in a
 * container.
 */
export function findUnreadableByOthers(folder: string): string[] {
  return listPaths(folder).flatMap((path) => {
    const stats = tryLstat(path);
    if (!stats || stats.isSymbolicLink()) return [];
    if ((stats.mode & 0o005) === 0 || (stats.isFile() && (stats.mode & 0o004) === 0)) {
      // A file that we cannot read ourselves need not be hidden.
      return process.getuid?.() === 0 || stats.uid === process.getuid?.() || isOurGroup(stats.gid) ? [path] : [];
    }
    return stats.isDirectory() ? findUnreadableByOthers(path) : [];
  });
}

function isOurGroup(gid: number): boolean {
  return process.getgroups?.().includes(gid) ?? false;
}
