// Expands a job's matrix, and orders its legs from the most ordinary to the least.

import { isDeepStrictEqual } from 'node:util';

export type Leg = Record<string, unknown>;

/** GitHub's limit. */
const MAX_LEGS = 256;
const UNUSUAL =
  /\b(nightly|beta|alpha|rc|dev|head|edge|tip|canary|next|master|(?!domain)\w*main|preview|ea|lowest|min|minimal|minimum|oldest|oldstable|msrv)\b|pypy|jruby|truffle|graal|musl|\barm|aarch|i[36]86|s390|ppc|powerpc|mips|riscv|wasm|emscripten|mingw|msvc|x86_64-gnu|cuda|intel\b|\bic[cx]\b|qemu|32.?bit|sanitiz|valgrind|fuzz|stdlib=|\/home\/runner|\d\.\d+t\b/i;
/** A key whose values are different work, and not the same work on different versions. */
const TASK_KEY =
  /^(test[-_]?)?(task|script|command|cmd|check|step|session|part|group|suite|package|module|project|crate|component|workspace|dir|(working-)?directory|folder)s?$/i;

/** A value that makes a leg a static check, whatever its key. */
const STATIC_TASK =
  /^(py[\d.]+-)?((py)?lint(ing|ers)?|mypy|pyright|typing|types?|typecheck|flake8|pep8|ruff|style|format|fmt|clippy|rubocop)$/i;

/** Arguments that narrow a leg to a few test files. */
const TEST_FILE = /(^| )[\w/-]*(test|spec)[\w/-]*\.(py|rb|php|[jt]s)( |$)/;

/** A flag by which one leg also runs the static checks. */
const MORE_CHECKS = /analy|lint|static|style|format|typecheck/i;

const isLeg = (row: unknown): row is Leg => typeof row === 'object' && row !== null;
const rowsOf = (rows: unknown): Leg[] => [rows].flat().filter(isLeg);
const textOf = (value: unknown): string =>
  isLeg(value) ? Object.values(value).map(textOf).join(' ') : `${value ?? ''}`;
const byVersion = new Intl.Collator('en', { numeric: true }).compare;

export const isUnusual = (value: unknown): boolean => UNUSUAL.test(textOf(value));

export function taskOf(leg: Leg): string {
  const tasks = Object.entries(leg).map(([key, value]) => {
    if (TASK_KEY.test(key) || (STATIC_TASK.test(textOf(value)) && !MORE_CHECKS.test(key))) return textOf(value);
    return isLeg(value) ? taskOf(value) : '';
  });
  return tasks.filter(Boolean).join(' ');
}

function expand({ include, exclude, ...axes }: Record<string, unknown>): { listed: Leg[]; added: Leg[] } {
  let listed: Leg[] = Object.keys(axes).length > 0 ? [{}] : [];
  for (const [key, values] of Object.entries(axes))
    listed = listed.flatMap((leg) => [values].flat().map((value) => ({ ...leg, [key]: value }))).slice(0, MAX_LEGS);
  const agrees = (leg: Leg, row: Leg): boolean =>
    Object.entries(row).every(([key, value]) => !(key in axes) || isDeepStrictEqual(leg[key], value));
  listed = listed.filter((leg) => !rowsOf(exclude).some((row) => agrees(leg, row)));
  const added = rowsOf(include).filter((row) => {
    const extended = listed.filter((leg) => agrees(leg, row));
    for (const leg of extended) Object.assign(leg, row);
    return extended.length === 0;
  });
  return { listed, added };
}

/** Every combination of the axes' values. */
export const expandMatrix = (axes: Record<string, unknown>): Leg[] => expand(axes).listed;

/**
 * For each task in the matrix, its legs with the most ordinary first: a listed leg before an added one, then a stable
 * release, then the version in `usualVersions` most often, then the newest. `taskKeys` are keys that are known to be tasks.
 */
export function legsByTask(matrix: Record<string, unknown>, usualVersions: string[], taskKeys: string[] = []): Leg[][] {
  const { listed, added } = expand(matrix);
  const legs = [...listed, ...added];
  if (legs.length === 0) return [[{}]];
  for (const leg of legs) for (const key of taskKeys) if (!taskOf(leg)) leg.task = leg[key];
  // A key that most legs set, such as a database's address, is no extra.
  const isExtra = (key: string): boolean => legs.filter((leg) => leg[key]).length <= legs.length / 2;
  const oddness = (leg: Leg): number =>
    (TEST_FILE.test(textOf(leg)) ? 200 : 0) +
    100 * Object.values(leg).filter(isUnusual).length +
    (added.includes(leg) ? 10 : 0) +
    Object.keys(leg).filter((key) => leg[key] && isExtra(key)).length;
  const usage = (value: string): number =>
    value === 'stable' ? 1000 : usualVersions.filter((usual) => value.split(' ').includes(usual)).length;
  const withoutNumbers = (value: string): string => value.replace(/\d+(\.(\d+|x))*/g, '#');

  function compare(a: Leg, b: Leg): number {
    for (const key of Object.keys(a)) {
      const [one, other] = [textOf(a[key]), textOf(b[key])];
      if (one === other) continue;
      const position = (value: string): number =>
        legs.findIndex((leg) => withoutNumbers(textOf(leg[key])) === withoutNumbers(value));
      return usage(other) - usage(one) || position(one) - position(other) || byVersion(other, one);
    }
    return 0;
  }
  const sorted = [...legs].sort((a, b) => oddness(a) - oddness(b) || compare(a, b));
  return [...new Set(legs.map(taskOf))].map((task) => sorted.filter((leg) => taskOf(leg) === task));
}
