import { mkdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join, relative } from 'node:path';
import type { SandboxRuntimeConfig } from '@anthropic-ai/sandbox-runtime';
import type { FileRules } from './file-rules.js';
import { contains, pathsIn, realLocation, statOf } from './paths.js';
import { SYSTEM_FOLDERS } from './system.js';

// macOS has no mounts: Seatbelt only allows or denies the machine's own paths. So the private home lies elsewhere,
// with links to the toolchains, and `$HOME` names it. There is no private `/tmp`, only `$TMPDIR`.

/** Fills the empty folder that serves as the home. No command may be running. */
export function buildHome(view: FileRules, folder: string): void {
  const home = realLocation(view.home);
  const reached = [...view.rules.keys(), ...view.links.keys()].filter((path) => path !== home && contains(home, path));
  const linked: string[] = [];
  for (const path of reached.sort((a, b) => a.length - b.length)) {
    const rule = view.at(realLocation(path))?.rule;
    const place = join(folder, relative(home, path));
    if (linked.some((above) => contains(above, path)) || statOf(place)) continue;
    if (rule?.kind !== 'copy' && rule?.kind !== 'read-only') continue;
    mkdirSync(dirname(place), { recursive: true });
    if (rule.kind === 'copy') writeFileSync(place, rule.content);
    else symlinkSync(path, place);
    linked.push(path);
  }
}

/** Points the variables that name the user's settings at the private home. */
export function homeVariables(view: FileRules, folder: string, environment: NodeJS.ProcessEnv): Record<string, string> {
  const moved = ['XDG_CONFIG_HOME', 'XDG_DATA_HOME'].flatMap((name) => {
    const path = environment[name];
    return path && contains(view.home, path) ? [[name, join(folder, relative(view.home, path))]] : [];
  });
  return { HOME: folder, ...Object.fromEntries(moved) };
}

/** A denial beneath an allowed path holds over all that is beneath it, so one that holds a shown path is left out. */
export function seatbeltRules(view: FileRules, home: string): SandboxRuntimeConfig['filesystem'] {
  const writable = [...view.pathsOf('writable'), home];
  const shown = [...writable, ...view.pathsOf('read-only')];
  const denied = [...view.pathsOf('hidden'), ...view.pathsOf('copy')].filter(
    (path) => view.shows(dirname(path)) && !shown.some((inner) => contains(path, inner)),
  );
  // Apple's git and compilers find their real programs through this cache.
  const xcrunCache = join(realLocation(tmpdir()), 'xcrun_db');
  const links = [...view.links.keys()].filter((link) => dirname(link) !== '/');
  return {
    denyRead: literally([...outsideTheSystem('/'), ...denied]),
    allowRead: literally([...shown, ...links, xcrunCache]),
    allowWrite: literally(writable),
    denyWrite: literally([...view.guarded, ...denied]),
  };
}

/** Denying `/` itself would deny the links `/etc`, `/var` and `/tmp`, which the runtime cannot allow by themselves. */
function outsideTheSystem(folder: string): string[] {
  return pathsIn(folder).flatMap((path) => {
    if (SYSTEM_FOLDERS.includes(path) || statOf(path)?.isSymbolicLink()) return [];
    return SYSTEM_FOLDERS.some((system) => contains(path, system)) ? outsideTheSystem(path) : [path];
  });
}

/** Otherwise a folder named `[id]` would be read as a pattern. */
function literally(paths: string[]): { path: string; literal: true }[] {
  return [...new Set(paths)].map((path) => ({ path, literal: true }));
}
