// Finds the hidden paths that a command needed. To a command a hidden file does not exist, so its error messages are
// the only evidence.

import { closeSync, existsSync, fstatSync, openSync, readSync } from 'node:fs';
import { relative, resolve } from 'node:path';
import { type Denial, mergeDenials } from '../../core/checks/denial.js';
import type { FileRules } from './file-rules.js';
import { contains, toRealPath } from './paths.js';

const ERROR_MESSAGE =
  /no such file|ENOENT|EACCES|not ?found|not exist|n't exist|can(?:not|'t)|could(?: not|n't)|unable|failed to|missing|denied|not permitted/i;
const START = String.raw`(?:~|\.\.)?/`;
const PATH_PATTERNS = [
  new RegExp(String.raw`(?<=['"‘\`])${START}[^'"’\`]+`, 'g'),
  new RegExp(String.raw`(?<=^|\s)${START}[^:(]+?(?=:| \(|$)`, 'g'),
  new RegExp(String.raw`(?<=^|[\s(=[])${START}[^\s:'"(),\]]*[^\s:'"(),.\]]`, 'g'),
];
const KERNEL_PATH = /^\/(proc|dev|sys)\//;
const LOG_END_BYTES = 64 * 1024;
const MAX_LINE = 1000;
const MAX_PATH = 300;
const MAX_CANDIDATES = 200;

/** The paths that a command's errors mention, and that exist on the machine but are not visible in the sandbox. */
export function findDeniedPaths(view: FileRules, logFile: string, cwd: string): Denial[] {
  const lines = readHeadAndTail(logFile)
    .split('\n')
    .map((line) => line.slice(0, MAX_LINE))
    .filter((line) => ERROR_MESSAGE.test(line));
  const mentioned = lines.flatMap((line) => PATH_PATTERNS.flatMap((pattern) => line.match(pattern) ?? []));
  const paths = [...new Set(mentioned)]
    .slice(-MAX_CANDIDATES)
    .map((path) =>
      resolve(
        cwd,
        path.replace(/^~/, () => view.home),
      ),
    )
    .filter((path) => path.length <= MAX_PATH && !KERNEL_PATH.test(path) && existsSync(path))
    .flatMap((path) => {
      const real = toRealPath(path);
      if (!isDenied(view, real)) return [];
      // For a symlink in the checkout, the user has to allow its target.
      return contains(view.root, path) ? real : path;
    });
  const shortened = paths.map((path) => (contains(view.home, path) ? `~/${relative(view.home, path)}` : path));
  return mergeDenials(shortened.map((value) => ({ kind: 'path', value: value.slice(0, MAX_PATH) })));
}

function isDenied(view: FileRules, real: string): boolean {
  const holdsVisiblePath = [...view.rules].some(([path, { kind }]) => kind !== 'hidden' && contains(real, path));
  const isSecret = view.secret.some((secretPath) => contains(secretPath, real));
  const rule = view.at(real)?.rule;
  const isCopied = rule?.kind === 'private' && rule.files?.includes(real);
  return !view.shows(real) && !isCopied && !holdsVisiblePath && !isSecret && !contains(view.root, real);
}

function readHeadAndTail(logFile: string): string {
  const descriptor = openSync(logFile, 'r');
  try {
    const { size } = fstatSync(descriptor);
    const read = (position: number): string => {
      const buffer = Buffer.alloc(Math.min(size, LOG_END_BYTES));
      return buffer.toString('utf8', 0, readSync(descriptor, buffer, 0, buffer.length, position));
    };
    return size > LOG_END_BYTES ? `${read(0)}\n${read(size - LOG_END_BYTES)}` : read(0);
  } finally {
    closeSync(descriptor);
  }
}
