import { cpSync, existsSync, mkdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { FileRules, type Rule } from './file-rules.js';
import { boundSockets } from './hidden-places.js';
import { contains, realLocation, statOf } from './paths.js';

// On Linux, commands see a folder of ours as `/`. It holds the private folders, the copies of settings and the
// symlinks, each at its own path. What is shown of the machine is mounted onto it.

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
    if (view.shows(link) || statOf(join(folder, link))) continue;
    mkdirSync(dirname(join(folder, link)), { recursive: true });
    symlinkSync(target, join(folder, link));
  }
}

function copyInto(folder: string, file: string): void {
  try {
    cpSync(file, join(folder, file), { verbatimSymlinks: true });
  } catch {
    // A version manager may be rewriting its shims, and one that we cannot read could not be run either.
  }
}

function makeFile(path: string, content: Buffer | string): void {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, content);
}

/** Makes an empty file or folder at the same path under ours, to mount the real one on or to hide it with. */
function makeEmptyLike(path: string, folder: string): void {
  if (statOf(join(folder, path))) return;
  if (statOf(path)?.isDirectory()) mkdirSync(join(folder, path), { recursive: true });
  else makeFile(join(folder, path), '');
}

/** bubblewrap's arguments for the rules as they apply at this moment. */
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
    // A mount can be moved aside with a folder above it, and a symlink left in its place. So those are mounted too.
    if (above && isWritable(above.rule)) {
      for (const between of foldersBetween(above.path, path)) {
        const source = join(sourceOf(above.path, above.rule), relative(above.path, between));
        mount(between, above.rule.kind === 'private' ? above.rule : { kind: 'writable', source });
      }
    }
    mount(path, rule);
  }
  const devices = ['--dev', '/dev', '--bind', join(folder, SHARED_MEMORY), SHARED_MEMORY];
  // The devices come first, since a checkout may lie in /dev/shm. Files in /dev would fill memory unseen.
  return ['--unshare-ipc', '--ro-bind', folder, '/', ...devices, ...mounts, '--remount-ro', '/dev'];
}

function currentRules(view: FileRules, ownSockets: string[]): Map<string, Rule> {
  const rules = new Map(view.rules);
  for (const path of view.guarded) {
    if (!rules.has(path) && view.shows(path) && existsSync(path) && realLocation(path) === path) {
      rules.set(path, { kind: 'read-only' });
    }
  }
  for (const path of boundSockets()) {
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
  if (kind === 'copy') return isOnRealFiles && (statOf(path)?.isFile() ?? false);
  if (kind === 'hidden') return isOnRealFiles && statOf(path) !== undefined && realLocation(path) === path;
  if (kind === 'read-only') return above?.kind !== 'read-only' && existsSync(path);
  return true;
}

/** From the top down, without either end. */
function foldersBetween(top: string, path: string): string[] {
  const parent = dirname(path);
  return parent === top ? [] : [...foldersBetween(top, parent), parent];
}
