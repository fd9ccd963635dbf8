import { closeSync, existsSync, fstatSync, openSync, readSync } from 'node:fs';
import { relative, resolve } from 'node:path';
import { type Denial, mergeDenials } from '../../core/checks/denial.js';
import type { FileRules } from './file-rules.js';
import { contains, realLocation } from './paths.js';

// To a command, a hidden file simply is not there, so nothing tells us that it was wanted but the command's own complaint.

const COMPLAINT =
  /no such file|ENOENT|EACCES|not ?found|not exist|n't exist|can(?:not|'t)|could(?: not|n't)|unable|failed to|missing|denied|not permitted/i;
const START = String.raw`(?:~|\.\.)?/`;
const CANDIDATES = [
  new RegExp(String.raw`(?<=['"‘\`])${START}[^'"’\`]+`, 'g'),
  new RegExp(String.raw`(?<=^|\s)${START}[^:(]+?(?=:| \(|$)`, 'g'),
  new RegExp(String.raw`(?<=^|[\s(=[])${START}[^\s:'"(),\]]*[^\s:'"(),.\]]`, 'g'),
];
const OF_THE_KERNEL = /^\/(proc|dev|sys)\//;
const LOG_END_BYTES = 64 * 1024;
const MAX_LINE = 1000;
const MAX_PATH = 300;
const MAX_CANDIDATES = 200;

/** The paths that a command's output complains of, that exist on the machine, and that the sandbox does not show. */
export function deniedPaths(view: FileRules, logFile: string, cwd: string): Denial[] {
  const lines = endsOf(logFile)
    .split('\n')
    .map((line) => line.slice(0, MAX_LINE))
    .filter((line) => COMPLAINT.test(line));
  const named = lines.flatMap((line) => CANDIDATES.flatMap((pattern) => line.match(pattern) ?? []));
  const paths = [...new Set(named)]
    .slice(-MAX_CANDIDATES)
    .map((path) =>
      resolve(
        cwd,
        path.replace(/^~/, () => view.home),
      ),
    )
    .filter((path) => path.length <= MAX_PATH && !OF_THE_KERNEL.test(path) && existsSync(path))
    .flatMap((path) => {
      const real = realLocation(path);
      if (!isDenied(view, real)) return [];
      // For a link in the checkout, it is the target that has to be allowed.
      return contains(view.root, path) ? real : path;
    });
  const spelled = paths.map((path) => (contains(view.home, path) ? `~/${relative(view.home, path)}` : path));
  return mergeDenials(spelled.map((value) => ({ kind: 'path', value: value.slice(0, MAX_PATH) })));
}

function isDenied(view: FileRules, real: string): boolean {
  const isThere = [...view.rules].some(([path, { kind }]) => kind !== 'hidden' && contains(real, path));
  const isSecret = view.secret.some((place) => contains(place, real));
  const rule = view.at(real)?.rule;
  const isCopied = rule?.kind === 'private' && rule.files?.includes(real);
  return !view.shows(real) && !isCopied && !isThere && !isSecret && !contains(view.root, real);
}

function endsOf(logFile: string): string {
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
