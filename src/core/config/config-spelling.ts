// Accepts settings as people type them, such as `signOff: Yes`. Where the schema rejects a key or value, other
// spellings of it are tried, and what it accepts is left alone. No key is named here, so a new setting is as tolerant
// as the rest.

import type { z } from 'zod';

type Path = PropertyKey[];
type Container = Record<PropertyKey, unknown>;

interface Problem {
  path: Path;
  isKey: boolean;
  code: z.core.$ZodIssue['code'];
}

/** Limits the work, since each correction validates the settings again. No hand-written file needs more. */
const MAX_CORRECTIONS = 200;

const isContainer = (value: unknown): value is Container => typeof value === 'object' && value !== null;
const isMap = (value: unknown): value is Container => isContainer(value) && !Array.isArray(value);
const isWithin = (path: Path, outer: Path): boolean => outer.every((key, depth) => path[depth] === key);

const dashed = (text: string): string =>
  text
    .trim()
    .replace(/(?<=[a-z])(?=[A-Z])/g, '-')
    .toLowerCase()
    .replace(/[\s._]+/g, '-');

const isName = (value: unknown): value is string => typeof value === 'string' && /^\w+(?:[ .-]\w+)*$/.test(value);

/** Splits a comma-separated list. A comma inside a glob's braces is not a separator. */
const itemsOf = (text: string): string[] => text.split(/,(?![^{]*\})/).map((item) => item.trim());

/**
 * Other spellings of a value, limited to those that cannot mean anything else. "no" never becomes `none`, which would
 * turn the gate off. Free text, such as a path or a pattern, is never altered just to make it pass.
 */
function spellingsOf(text: string, code: Problem['code']): unknown[] {
  const lower = text.normalize('NFKC').trim().toLowerCase();
  const time = /^([\d.]+) ?(?:(s)(?:ec(?:ond)?s?)?|(m)(?:in(?:ute)?s?)?|(h)(?:(?:ou)?rs?)?)$/.exec(lower);
  if (code === 'too_big' || code === 'too_small') return [];
  if (code === 'invalid_format') return [time ? time.slice(1).join('') : itemsOf(text)];
  if (code === 'custom') return [isName(text) ? dashed(text) : itemsOf(text)];
  const [, amount] = /^(?:(?:us)?\$|usd)? ?(\d+(?:\.\d+)?) ?(?:\$|usd|dollars?)?$/.exec(lower) ?? [];
  return [
    lower,
    dashed(text),
    ...(/^(?:y|yes|on|true)$/.test(lower) ? [true] : []),
    ...(/^(?:n|no|off|false)$/.test(lower) ? [false] : []),
    ...(amount ? [Number(amount)] : []),
    [text],
    itemsOf(lower),
  ];
}

/** Copies of the map with one key respelt, or nested if it is dotted like `ci.wait`. No copy overwrites another key. */
function withKeyRespelt(map: Container, key: string): Container[] {
  const { [key]: value, ...rest } = map;
  const [outer = '', inner] = key.split(/\.(.+)/);
  const siblings = rest[outer.toLowerCase()] ?? {};
  const renamed = [key.toLowerCase(), dashed(key)].filter((name) => name !== key && !Object.hasOwn(map, name));
  const fits = inner && isMap(siblings) && !Object.hasOwn(siblings, inner);
  return [
    ...renamed.map((name) => ({ ...rest, [name]: value })),
    ...(fits ? [{ ...rest, [outer.toLowerCase()]: { ...siblings, [inner]: value } }] : []),
  ];
}

function alternativesTo(value: unknown, code: Problem['code']): unknown[] {
  if (typeof value === 'string') return spellingsOf(value, code);
  // An error on a whole map, such as a role's model setting, may be caused by any name in it.
  return Object.entries(isMap(value) && code === 'custom' ? value : {})
    .slice(0, 10)
    .flatMap(([key, item]) => (isName(item) ? { ...(value as Container), [key]: dashed(item) } : []));
}

/** The deepest part of the path that is in the file, and its value. What a short form expands to is not in the file. */
function locate(root: unknown, path: Path): { at: Path; value: unknown } {
  const [key, ...rest] = path;
  if (key === undefined || !isContainer(root) || !Object.hasOwn(root, key)) return { at: [], value: root };
  const { at, value } = locate(root[key], rest);
  return { at: [key, ...at], value };
}

function withValueAt(root: unknown, [key, ...rest]: Path, value: unknown): unknown {
  if (key === undefined) return value;
  const inner = withValueAt((root as Container)[key], rest, value);
  return Array.isArray(root) ? root.with(key as number, inner) : { ...(root as Container), [key]: inner };
}

/** The keys and values that the schema rejects. Keys come first, since a wrong key causes other errors. */
function findProblems(schema: z.ZodType, values: unknown): Problem[] {
  const found = (schema.safeParse(values).error?.issues ?? []).flatMap((issue): Problem | Problem[] =>
    issue.code === 'unrecognized_keys'
      ? issue.keys.map((key) => ({ path: [...issue.path, key], isKey: true, code: issue.code }))
      : { path: issue.path, isKey: issue.code === 'invalid_key', code: issue.code },
  );
  return found.sort((a, b) => Number(b.isKey) - Number(a.isKey));
}

/** The values with one problem corrected, or undefined if no spelling corrects it. */
function withProblemCorrected(schema: z.ZodType, values: unknown, { path, isKey, code }: Problem): unknown {
  const { at, value } = locate(values, isKey ? path.slice(0, -1) : path);
  const others = isKey && isMap(value) ? withKeyRespelt(value, String(path.at(-1))) : alternativesTo(value, code);
  const isStillWrong = (remaining: Problem): boolean =>
    isWithin(remaining.path, at) &&
    (!isKey ||
      (remaining.isKey &&
        remaining.path.length === path.length &&
        locate(values, remaining.path).at.length < path.length));
  return others
    .map((other) => withValueAt(values, at, other))
    .find((tried) => !findProblems(schema, tried).some(isStillWrong));
}

/** Corrects spellings up to the first real mistake, which is left as it was typed. */
export function normaliseSpelling(schema: z.ZodType, typed: unknown): unknown {
  let values = typed;
  for (let corrections = 0; corrections < MAX_CORRECTIONS; corrections++) {
    const [first] = findProblems(schema, values);
    const corrected = first && withProblemCorrected(schema, values, first);
    if (corrected === undefined) break;
    values = corrected;
  }
  return values;
}
