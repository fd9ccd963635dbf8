/**
 * Settings as people type them. Nothing here knows a key: what the schema takes is left alone, and where it objects,
 * other spellings of the same thing are put to it. So a new setting is as tolerant as the rest.
 */
import type { z } from 'zod';

type Path = PropertyKey[];
type Holder = Record<PropertyKey, unknown>;

interface Objection {
  path: Path;
  isKey: boolean;
  code: z.core.$ZodIssue['code'];
}

/** Each mend parses the file again, and no file that a person typed needs more. */
const MAX_MENDS = 200;

const isHolder = (value: unknown): value is Holder => typeof value === 'object' && value !== null;
const isMap = (value: unknown): value is Holder => isHolder(value) && !Array.isArray(value);
const isWithin = (path: Path, outer: Path): boolean => outer.every((key, depth) => path[depth] === key);

const dashed = (text: string): string =>
  text
    .trim()
    .replace(/(?<=[a-z])(?=[A-Z])/g, '-')
    .toLowerCase()
    .replace(/[\s._]+/g, '-');

const isName = (value: unknown): value is string => typeof value === 'string' && /^\w+(?:[ .-]\w+)*$/.test(value);

/** A comma inside a glob's braces parts nothing. */
const itemsOf = (text: string): string[] => text.split(/,(?![^{]*\})/).map((item) => item.trim());

/**
 * Only spellings that cannot mean anything else. "no" is never taken for `none`, which would turn the gate off, and
 * free text such as a path or a pattern is not altered until it happens to pass.
 */
function spellingsOf(text: string, code: Objection['code']): unknown[] {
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

/** The same map with one key spelt otherwise, or, for `ci.wait`, moved inside. None that would replace another. */
function withKeyRespelt(map: Holder, key: string): Holder[] {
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

function alternativesTo(value: unknown, code: Objection['code']): unknown[] {
  if (typeof value === 'string') return spellingsOf(value, code);
  // A rule about a whole map, such as a role's, may be about any name in it.
  return Object.entries(isMap(value) && code === 'custom' ? value : {})
    .slice(0, 10)
    .flatMap(([key, item]) => (isName(item) ? { ...(value as Holder), [key]: dashed(item) } : []));
}

/** The deepest part of the path that is in the file. A short form's expansion is not. */
function locate(root: unknown, path: Path): { at: Path; value: unknown } {
  const [key, ...rest] = path;
  if (key === undefined || !isHolder(root) || !Object.hasOwn(root, key)) return { at: [], value: root };
  const { at, value } = locate(root[key], rest);
  return { at: [key, ...at], value };
}

function replaced(root: unknown, [key, ...rest]: Path, value: unknown): unknown {
  if (key === undefined) return value;
  const inner = replaced((root as Holder)[key], rest, value);
  return Array.isArray(root) ? root.with(key as number, inner) : { ...(root as Holder), [key]: inner };
}

/** Each key or value that is objected to, by its path. Keys come first, since a wrong one causes other complaints. */
function objections(schema: z.ZodType, values: unknown): Objection[] {
  const found = (schema.safeParse(values).error?.issues ?? []).flatMap((issue): Objection | Objection[] =>
    issue.code === 'unrecognized_keys'
      ? issue.keys.map((key) => ({ path: [...issue.path, key], isKey: true, code: issue.code }))
      : { path: issue.path, isKey: issue.code === 'invalid_key', code: issue.code },
  );
  return found.sort((a, b) => Number(b.isKey) - Number(a.isKey));
}

/** The values with one objection met, or undefined if no spelling meets it. */
function mended(schema: z.ZodType, values: unknown, { path, isKey, code }: Objection): unknown {
  const { at, value } = locate(values, isKey ? path.slice(0, -1) : path);
  const others = isKey && isMap(value) ? withKeyRespelt(value, String(path.at(-1))) : alternativesTo(value, code);
  const isStillWrong = (left: Objection): boolean =>
    isWithin(left.path, at) &&
    (!isKey || (left.isKey && left.path.length === path.length && locate(values, left.path).at.length < path.length));
  return others
    .map((other) => replaced(values, at, other))
    .find((tried) => !objections(schema, tried).some(isStillWrong));
}

/** The values with every slip of spelling mended, up to the first real mistake, which is left as it was typed. */
export function respelt(schema: z.ZodType, typed: unknown): unknown {
  let values = typed;
  for (let mends = 0; mends < MAX_MENDS; mends++) {
    const [first] = objections(schema, values);
    const better = first && mended(schema, values, first);
    if (better === undefined) break;
    values = better;
  }
  return values;
}
