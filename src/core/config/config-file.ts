import { closest } from 'fastest-levenshtein';
import {
  type Document,
  isMap,
  isNode,
  isSeq,
  LineCounter,
  parseDocument,
  type Scalar,
  visit,
  type YAMLError,
} from 'yaml';
import type { z } from 'zod';
import { TESTER } from '../review/lenses.js';
import { Stop } from '../stop.js';
import { Config } from './config.js';
import { normaliseSpelling } from './config-spelling.js';
import { type ConfigPaths, isOnGitLab } from './locations.js';

type Issue = z.core.$ZodIssue;

const MAX_BYTES = 64 * 1024;

/** Only GitLab has nested groups, and dots in an owner's name. */
const GITHUB_REPOSITORY = /^[\w-]+\/[^/]+$/;

/**
 * Reads a configuration file. A mistake gives one error, with the file, the line and what would be right. With the
 * project's `configPaths`, it also refuses what is valid only on the other forge.
 */
export function parseConfig(text: string, file: string, configPaths?: ConfigPaths): Config {
  const configError = (line: number, cause: string): Stop =>
    new Stop('config-invalid', `${file}, line ${line}: ${cause}.`, 'Correct the file and try again.');
  if (Buffer.byteLength(text) > MAX_BYTES) throw configError(1, `the file is larger than ${MAX_BYTES / 1024} KiB`);

  const lines = new LineCounter();
  const document = parseDocument(withPlainSpacing(text), {
    lineCounter: lines,
    prettyErrors: false,
    logLevel: 'error',
  });
  const [syntax] = document.errors;
  const fence = syntax ? text.split(/\r\n?|\n/).findIndex((line) => line.startsWith('```')) : -1;
  if (fence >= 0) throw configError(fence + 1, "the backticks are Markdown's, and do not belong in the file");
  if (syntax) throw configError(lines.linePos(syntax.pos[0]).line, describeSyntaxError(syntax));

  const garbled = offsetOfValue(document, ({ value }) => String(value).includes('\ufffd'));
  if (garbled !== undefined)
    throw configError(lines.linePos(garbled).line, 'a value has letters that are not UTF-8. Save the file as UTF-8');

  const curlyQuoted = offsetOfValue(document, ({ type, value }) => type === 'PLAIN' && /^[“”„‘’]/.test(String(value)));
  if (curlyQuoted !== undefined)
    throw configError(
      lines.linePos(curlyQuoted).line,
      'a value is in typographic quotes, which YAML treats as part of it. Use " or none',
    );

  let values: unknown;
  try {
    values = withoutNulls(document.toJS());
  } catch (error) {
    throw configError(1, `this is not valid YAML: ${(error as Error).message}`);
  }
  const settings = normaliseSpelling(Config, values ?? {});
  const parsed = Config.safeParse(settings, { error: describeIssue });
  const errorAt = (path: PropertyKey[], message: string): Stop =>
    configError(lines.linePos(offsetOf(document.contents, path) ?? 0).line, `${settingName(path)} ${message}`);
  if (parsed.success) {
    const misfit = configPaths && !isOnGitLab(configPaths) && findGitLabRepository(parsed.data);
    if (misfit) throw errorAt(misfit, 'must be a repository, such as octo/parser');
    return withListedTester(parsed.data, settings as Partial<Config>);
  }

  // A misspelt key often causes the other complaints, so it goes first.
  const { issues } = parsed.error;
  const issue = issues.find(({ code }) => code === 'unrecognized_keys') ?? (issues[0] as Issue);
  const path = issue.code === 'unrecognized_keys' ? [...issue.path, issue.keys[0] ?? ''] : issue.path;
  throw errorAt(path, issue.message);
}

/** The path of the first setting that names a repository which GitHub cannot have. */
function findGitLabRepository({ triage, retro }: Config): PropertyKey[] | undefined {
  const find = (names: string[], ...setting: string[]): PropertyKey[] | undefined => {
    const index = names.findIndex((name) => !GITHUB_REPOSITORY.test(name));
    return index < 0 ? undefined : [...setting, index];
  };
  return find(triage.upstream, 'triage', 'upstream') ?? find(retro.repositories, 'retro', 'repositories');
}

/** A tester that the file lists works on all pull requests, like any listed lens, unless `tester` says otherwise. */
function withListedTester(config: Config, given: Partial<Config>): Config {
  return given.review && !given.tester && config.review.includes(TESTER) ? { ...config, tester: 'all' } : config;
}

/** Replaces lone carriage returns, and the no-break spaces in text copied from a web page. YAML accepts neither. */
function withPlainSpacing(text: string): string {
  return text.replace(/\r\n?/g, '\n').replace(/[\u00a0\u202f]/g, ' ');
}

/** The offset of the first key or value that matches. */
function offsetOfValue(document: Document, matches: (scalar: Scalar) => boolean): number | undefined {
  let offset: number | undefined;
  visit(document, {
    Scalar(_key, scalar) {
      if (matches(scalar)) offset ??= scalar.range?.[0];
    },
  });
  return offset;
}

/** A key without case and separators, for comparing its spellings. */
const normaliseKey = (key: unknown): string =>
  String(key)
    .toLowerCase()
    .replace(/[\s._-]/g, '');

function describeSyntaxError({ code, message }: YAMLError): string {
  if (code === 'MULTIPLE_DOCS') return 'a second document starts here, and there may be only one';
  return code === 'DUPLICATE_KEY' ? 'this key is given twice' : `this is not valid YAML: ${message}`;
}

/**
 * Turns nulls into undefined, so that a key with no value gets its default. The key stays, so that one without a
 * default is reported instead of dropped.
 */
function withoutNulls(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(withoutNulls);
  if (typeof value !== 'object' || value === null) return value ?? undefined;
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, withoutNulls(item)]));
}

/** How an error message names the setting at this path. */
function settingName(path: PropertyKey[]): string {
  return path.length > 0
    ? `"${path
        .map((key) => (typeof key === 'number' ? `[${key}]` : `.${String(key)}`))
        .join('')
        .slice(1)}"`
    : 'the file';
}

const TYPE_NAMES: Record<string, string> = {
  object: 'a set of "key: value" lines',
  record: 'a set of "key: value" lines',
  array: 'a list',
  string: 'text (put it in quotes)',
  number: 'a number',
  int: 'a whole number',
  boolean: 'true or false',
};

/** A plain message for a zod issue. Undefined keeps zod's own. */
function describeIssue(issue: z.core.$ZodRawIssue): string | undefined {
  switch (issue.code) {
    case 'unrecognized_keys': {
      const known = Object.keys((issue.inst as z.ZodObject).shape);
      const [key = ''] = issue.keys;
      const nearest = closest(key.toLowerCase().split('.')[0] ?? '', known);
      const isRepeated =
        normaliseKey(key.split('.')[0]) === normaliseKey(nearest) && Object.hasOwn(issue.input as object, nearest);
      return isRepeated ? `is given twice: see "${nearest}"` : `is not a setting. The nearest is "${nearest}"`;
    }
    case 'invalid_value':
      return `is ${JSON.stringify(issue.input)}, but must be one of ${issue.values.join(', ')}`;
    case 'invalid_type':
      return issue.input === undefined ? 'needs a value' : `must be ${TYPE_NAMES[issue.expected] ?? issue.expected}`;
    case 'too_small':
      return issue.origin === 'number' ? `must be at least ${issue.minimum}` : 'must not be empty';
    case 'too_big':
      return `must be at most ${issue.maximum}${{ string: ' characters', array: ' items' }[issue.origin as string] ?? ''}`;
    default:
      return undefined;
  }
}

/** The offset of the deepest part of the path that is in the file, however its keys are spelt or dotted. */
function offsetOf(node: unknown, path: PropertyKey[]): number | undefined {
  if (isSeq(node) && path.length > 0) {
    const item = node.items[Number(path[0])];
    return offsetOf(item, path.slice(1)) ?? (isNode(item) ? item.range?.[0] : undefined);
  }
  const pairs = isMap(node) ? node.items : [];
  for (let depth = path.length; depth > 0; depth--) {
    const name = path.slice(0, depth).join('.');
    const pair =
      pairs.find(({ key }) => String(key) === name) ??
      pairs.find(({ key }) => normaliseKey(key) === normaliseKey(name));
    if (pair && isNode(pair.key)) return offsetOf(pair.value, path.slice(depth)) ?? pair.key.range?.[0];
  }
  return undefined;
}
