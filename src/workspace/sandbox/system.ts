import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { isToolchain } from './installations.js';
import { entriesOf, pathsIn, statOf, words } from './paths.js';

const LINUX = process.platform === 'linux';

const ON_LINUX = words(`
  /usr /bin /sbin /lib /lib32 /lib64 /libx32 /etc /sys /snap /nix/store /nix/var/nix/profiles /gnu/store /run/current-system
  /var/cache/fontconfig /var/lib/ca-certificates /var/lib/dpkg /var/lib/rpm /var/lib/gems /var/lib/ghc /var/lib/texmf
`);
const ON_MACOS = words(`
  /usr /bin /sbin /dev /System /Library /Applications /opt/local /opt/X11 /nix/store /nix/var/nix/profiles
  /private/etc /private/var/db /private/var/run /private/var/select
`);

/** The folders of the operating system, which every command sees. */
export const SYSTEM_FOLDERS = LINUX ? ON_LINUX : ON_MACOS;

/** Where people and container images keep projects, though they lie in the system's folders. */
const SOURCE_FOLDERS = ['/usr/src', '/usr/local/src'];
const PACKAGED_SOURCES = /^(googletest|gtest|gmock|kernels|linux-.*|rustc-.*)$/;

/** The parts of the system's folders that belong to somebody: projects, and settings that not every user may read. */
export function privateSystemPlaces(): string[] {
  const projects = SOURCE_FOLDERS.flatMap((folder) =>
    entriesOf(folder).flatMap(({ name }) => (PACKAGED_SOURCES.test(name) ? [] : join(folder, name))),
  );
  const checkouts = ['/usr', '/usr/local', '/usr/share']
    .flatMap(pathsIn)
    .filter((path) => existsSync(join(path, '.git')) && !isToolchain(path) && !existsSync(join(path, 'bin')));
  return [
    ...projects,
    ...checkouts,
    '/usr/home',
    '/usr/local/var',
    '/etc/environment',
    ...(LINUX ? unreadableByOthers('/etc') : []),
  ];
}

/** Root, which a container often runs as, could read these. They hold keys and passwords. */
export function unreadableByOthers(folder: string): string[] {
  return pathsIn(folder).flatMap((path) => {
    const found = statOf(path);
    if (!found || found.isSymbolicLink()) return [];
    if ((found.mode & 0o005) === 0 || (found.isFile() && (found.mode & 0o004) === 0)) {
      // What we cannot read ourselves needs no hiding.
      return process.getuid?.() === 0 || found.uid === process.getuid?.() || isOurGroup(found.gid) ? [path] : [];
    }
    return found.isDirectory() ? unreadableByOthers(path) : [];
  });
}

function isOurGroup(gid: number): boolean {
  return process.getgroups?.().includes(gid) ?? false;
}
