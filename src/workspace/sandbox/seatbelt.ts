// Applies the file rules on macOS. Seatbelt has no mounts, and only allows or denies real paths. So `$HOME` points at a
// private folder with symlinks to the toolchains. There is no private `/tmp`, only `$TMPDIR`.

import { mkdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join, relative } from 'node:path';
import type { SandboxRuntimeConfig } from '@anthropic-ai/sandbox-runtime';
import type { FileRules } from './file-rules.js';
import { contains, listPaths, toRealPath, tryLstat } from './paths.js';
import { SYSTEM_FOLDERS } from './system-paths.js';

/** Fills the empty folder that serves as the home. No command may be running. */
export function buildHome(view: FileRules, folder: string): void {
  const home = toRealPath(view.home);
  const inHome = [...view.rules.keys(), ...view.links.keys()].filter((path) => path !== home && contains(home, path));
  const linked: string[] = [];
  for (const path of inHome.sort((a, b) => a.length - b.length)) {
    const rule = view.at(toRealPath(path))?.rule;
    const target = join(folder, relative(home, path));
    if (linked.some((above) => contains(above, path)) || tryLstat(target)) continue;
    if (rule?.kind !== 'copy' && rule?.kind !== 'read-only') continue;
    mkdirSync(dirname(target), { recursive: true });
    if (rule.kind === 'copy') writeFileSync(target, rule.content);
    else symlinkSync(path, target);
    linked.push(path);
  }
}

/** Variables that point the home and the XDG folders at the private home. */
export function homeVariables(view: FileRules, folder: string, environment: NodeJS.ProcessEnv): Record<string, string> {
  const moved = ['XDG_CONFIG_HOME', 'XDG_DATA_HOME'].flatMap((name) => {
    const path = environment[name];
    return path && contains(view.home, path) ? [[name, join(folder, relative(view.home, path))]] : [];
  });
  return { HOME: folder, ...Object.fromEntries(moved) };
}

/**
 * Converts the rules for Seatbelt. A denial inside an allowed path covers everything under it, so one that contains a
 * visible path is left out.
 */
export function seatbeltRules(view: FileRules, home: string): SandboxRuntimeConfig['filesystem'] {
  const writable = [...view.pathsOf('writable'), home];
  const shown = [...writable, ...view.pathsOf('read-only')];
  const denied = [...view.pathsOf('hidden'), ...view.pathsOf('copy')].filter(
    (path) => view.shows(dirname(path)) && !shown.some((inner) => contains(path, inner)),
  );
  // Apple's git and compilers find their real programs through this cache.
  const xcrunCache = join(toRealPath(tmpdir()), 'xcrun_db');
  const links = [...view.links.keys()].filter((link) => dirname(link) !== '/');
  return {
    denyRead: asLiteralPaths([...listNonSystemPaths('/'), ...denied]),
    allowRead: asLiteralPaths([...shown, ...links, xcrunCache]),
    allowWrite: asLiteralPaths(writable),
    denyWrite: asLiteralPaths([...view.guarded, ...denied]),
  };
}

/**
 * Lists the paths to deny one by one. Denying `/` would also deny the symlinks `/etc`, `/var` and `/tmp`, which the
 * runtime cannot allow on their own.
 */
function listNonSystemPaths(folder: string): string[] {
  return listPaths(folder).flatMap((path) => {
    if (SYSTEM_FOLDERS.includes(path) || tryLstat(path)?.isSymbolicLink()) return [];
    return SYSTEM_FOLDERS.some((system) => contains(path, system)) ? listNonSystemPaths(path) : [path];
  });
}

/** Marks paths as literal. Otherwise a folder named `[id]` would be read as a pattern. */
function asLiteralPaths(paths: string[]): { path: string; literal: true }[] {
  return [...new Set(paths)].map((path) => ({ path, literal: true }));
}
