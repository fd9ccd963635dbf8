// Finds the parts of a build file that define a check, so that a change to them can be shown to people.

import { posix } from 'node:path';
import { z } from 'zod';
import { parseJson } from '../packing.js';

/** Extracts the parts of a build file that define checks. Changing the rest, such as dependencies, is ordinary work. */
type Reader = (text: string) => string;

const CHECK_KEYWORDS =
  /test|lint|check|verify|spec|cover|\bci\b|fmt|format|clippy|ruff|mypy|flake8|pyright|tox|jest|mocha|\bava\b/i;
const JsonObject = z.record(z.string(), z.unknown()).catch({});

/** Reads a JSON manifest. Every script counts, since one can call another. */
const jsonKeys: Reader = (text) =>
  JSON.stringify(
    Object.entries(JsonObject.parse(parseJson(text))).filter(
      ([key]) => /^(scripts|tasks)$/.test(key) || CHECK_KEYWORDS.test(key),
    ),
  );

/** Reads the blocks that begin at `start`, and whose first line mentions tests, linting or the like. */
const blocksFrom =
  (start: RegExp): Reader =>
  (text) =>
    text
      .split(start)
      .filter((block) => CHECK_KEYWORDS.test(block.split('\n', 1)[0] ?? '') && !/^.*dependenc/i.test(block))
      .map((block) => block.trim())
      .join('\n');

const linesWith =
  (pattern: RegExp): Reader =>
  (text) =>
    text
      .split('\n')
      .filter((line) => pattern.test(line))
      .join('\n');

const READERS: [RegExp, Reader][] = [
  [/^(package|composer|deno)\.json$/, jsonKeys],
  [/^(pyproject\.toml|setup\.cfg|Cargo\.toml)$/, blocksFrom(/^(?=\[)/m)],
  [/^((GNU)?makefile|\.?justfile|.*\.mk|.*\.gradle(\.kts)?)$/i, blocksFrom(/^(?=[\w.])/m)],
  [/^(CMakeLists\.txt|meson\.build)$/, linesWith(/test/i)],
  [/^pom\.xml$/, linesWith(/skip|exclude|include|surefire|failsafe|FailureIgnore/i)],
];

/** For a build file that may define checks among other things: a function that picks those parts out. */
export function checkPartsOf(path: string): Reader | undefined {
  return READERS.find(([name]) => name.test(posix.basename(path)))?.[1];
}

/** Whether a command runs this very file, as `./scripts/check.sh` or `sh ci/run` do. */
export function isRunBy(path: string, { run, cwd = '.' }: { run: string; cwd?: string | undefined }): boolean {
  const programs = run.matchAll(/(?:^|[;&|(]\s*)(?:(?:ba|z)?sh +|node +|python3? +|ruby +|perl +)?([\w./-]+)/g);
  return [...programs].some(([, program = '']) => posix.join(cwd, program) === path);
}
