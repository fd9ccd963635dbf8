// Applies the file rules on Linux. Commands see one of our folders as `/`. It holds the private folders, the copies of
// settings and the symlinks, each at its usual path. The machine's visible paths are mounted onto it.

import { cpSync, existsSync, mkdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { listBoundSockets } from './credential-paths.js';
import { FileRules, type Rule } from './file-rules.js';
import { contains, toRealPath, tryLstat } from './paths.js';

const SHARED_MEMORY = '/dev/shm';

/** Fills the empty folder that commands see as `/`. No command may be running. */
export function buildRoot(view: FileRules, folder: string): void {
  for (const path of ['/proc', '/run', SHARED_MEMORY, ...view.pathsOf('private')]) {
    mkdirSync(join(folder, path), { recursive: true });
  }
  for (const [path, rule] of view.rules) {
    if (rule.kind === 'copy') makeFile(join(folder, path), rule.content);
    else if (rule.kind === 'private') for (const file of rule.files ?? []) copyInto(folder, file);
    else if (rule.kind !== 'hidden' && !view.shows(dirname(path))) makeEmptyLike(path, folder);
  }
  for (const [link, target] of view.links) {
    if (view.shows(link) || tryLstat(join(folder, link))) continue;
    mkdirSync(dirname(join(folder, link)), { recursive: true });
    symlinkSync(target, join(folder, link));
  }
}

function copyInto(folder: string, file: string): void {
  try {
    cpSync(file, join(folder, file), { verbatimSymlinks: true });
  } catch {
    // Skip it. A version manager may be rewriting its shims, and a shim that we cannot read could not be run either.
  }
}

function makeFile(path: string, content: Buffer | string): void {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, content);
}

/**
 * Creates an empty file or folder at the same path under `folder`, as a mount point or as a cover that hides the real
 * one.
 */
function makeEmptyLike(path: string, folder: string): void {
  if (tryLstat(join(folder, path))) return;
  if (tryLstat(path)?.isDirectory()) mkdirSync(join(folder, path), { recursive: true });
  else makeFile(join(folder, path), '');
}

/** Builds bubblewrap's arguments from the rules and the files that exist now. */
export function mountArguments(view: FileRules, folder: string, ownSockets: string[]): string[] {
  const mounted = new FileRules(view.root, view.home);
  const mounts: string[] = [];
  const sourceOf = (path: string, rule: Rule): string =>
    rule.kind === 'read-only' || rule.kind === 'writable' ? (rule.source ?? path) : join(folder, path);
  const mount = (path: string, rule: Rule): void => {
    mounted.rules.set(path, rule);
    mounts.push(isWritable(rule) ? '--bind' : '--ro-bind', sourceOf(path, rule), path);
  };

  for (const [path, rule] of [...currentRules(view, ownSockets)].sort(([a], [b]) => a.length - b.length)) {
    const above = mounted.above(path);
    if (!needsMount(path, rule, above?.rule)) continue;
    if (rule.kind === 'hidden') makeEmptyLike(path, folder);
    // Also mount the folders in between. Otherwise a command could rename one, mount and all, and put a symlink in its
    // place.
    if (above && isWritable(above.rule)) {
      for (const between of foldersBetween(above.path, path)) {
        const source = join(sourceOf(above.path, above.rule), relative(above.path, between));
        mount(between, above.rule.kind === 'private' ? above.rule : { kind: 'writable', source });
      }
    }
    mount(path, rule);
  }
  const devices = ['--dev', '/dev', '--bind', join(folder, SHARED_MEMORY), SHARED_MEMORY];
  // The devices come first, since a checkout may be in /dev/shm. /dev is read-only, since files there would use memory
  // unnoticed.
  return ['--unshare-ipc', '--ro-bind', folder, '/', ...devices, ...mounts, '--remount-ro', '/dev'];
}

function currentRules(view: FileRules, ownSockets: string[]): Map<string, Rule> {
  const rules = new Map(view.rules);
  for (const path of view.guarded) {
    if (!rules.has(path) && view.shows(path) && existsSync(path) && toRealPath(path) === path) {
      rules.set(path, { kind: 'read-only' });
    }
  }
  for (const path of listBoundSockets()) {
    const isOurs = ownSockets.includes(path) || view.pathsOf('writable').some((folder) => contains(folder, path));
    if (!isOurs && view.shows(path)) rules.set(path, { kind: 'hidden' });
  }
  return rules;
}

function isWritable({ kind }: Rule): boolean {
  return kind === 'writable' || kind === 'private';
}

function needsMount(path: string, { kind }: Rule, above: Rule | undefined): boolean {
  const isOnRealFiles = above?.kind === 'read-only' || above?.kind === 'writable';
  if (kind === 'copy') return isOnRealFiles && (tryLstat(path)?.isFile() ?? false);
  if (kind === 'hidden') return isOnRealFiles && tryLstat(path) !== undefined && toRealPath(path) === path;
  if (kind === 'read-only') return above?.kind !== 'read-only' && existsSync(path);
  return true;
}

/** The folders between `top` and `path`, outermost first and excluding both. */
function foldersBetween(top: string, path: string): string[] {
  const parent = dirname(path);
  return parent === top ? [] : [...foldersBetween(top, parent), parent];
}
