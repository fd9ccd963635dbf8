import { lstat, realpath } from 'node:fs/promises';
import { basename, dirname, join, relative, resolve, sep } from 'node:path';
import { ToolError } from './tool.js';

/** The checkout first, then any other folders that a tool may use. The last of those is `$TMPDIR`. */
export type Roots = [string, ...string[]];

/** Resolves symbolic links in the part of the path that exists. */
async function resolveExistingPart(path: string): Promise<string> {
  const real = await realpath(path).catch(() => undefined);
  if (real) return real;
  if (await lstat(path).catch(() => undefined)) throw new ToolError(`${basename(path)} is a link that leads nowhere.`);
  return join(await resolveExistingPart(dirname(path)), basename(path));
}

/** Resolves a path to its real location, and refuses it unless that is under one of the roots and outside `.git`. */
export async function confinePath(path: string, roots: Roots): Promise<string> {
  if (path.includes('\0')) throw new ToolError('That is not a path.');
  const [checkout, ...others] = roots;
  const expanded = path.replace(/^\$(?:TMPDIR|\{TMPDIR\})(?=\/|$)/, (name) => others.at(-1) ?? name);
  const real = await resolveExistingPart(resolve(checkout, expanded));
  for (const root of roots) {
    const parts = relative(await realpath(root), real).split(sep);
    if (parts[0] === '..') continue;
    if (parts.some((part) => part.toLowerCase() === '.git')) throw new ToolError('.git is off limits.');
    return real;
  }
  throw new ToolError(`${path} is outside the checkout. Give a path relative to its root.`);
}

export async function requireFile(real: string, shown: string): Promise<void> {
  const found = await lstat(real).catch(() => undefined);
  if (!found) throw new ToolError(`${shown} does not exist.`);
  if (!found.isFile()) throw new ToolError(`${shown} is not a file. To list a folder, use glob.`);
}
