// Puts a pipeline's configuration together as GitLab does: inputs, `include`, `extends`, `!reference` and `default`.

import { z } from 'zod';
import { isMapping, type Mapping, parseCiFile, REFERENCE } from '../../../../core/gitlab-ci/file.js';
import { type Include, includeMatcher, readIncludes } from '../../../../core/gitlab-ci/includes.js';
import type { ProjectFiles } from '../../../../features/doctor/project-files.js';
import { isKnown, UNKNOWN } from '../job.js';
import { GitLabJob, Globals, Inherit, Rules } from './keywords.js';
import { firstMatch, type Situation } from './rules.js';
import { expand, namesUsedIn } from './variables.js';

/** GitLab's limits. */
const MAX_INCLUDES = 150;
const MAX_NESTING = 11;
/** These may also stand at the top of a file, in place of `default`. */
const TOP_LEVEL_DEFAULTS = ['image', 'services', 'before_script', 'after_script', 'cache'];
const NOT_JOBS = ['default', 'include', 'stages', 'types', 'variables', 'workflow', ...TOP_LEVEL_DEFAULTS];
const INPUT = /\$\[\[ *inputs\.([\w-]+)(.*?)\]\](?!\])/g;

const Inputs = z.record(z.string(), z.object({ default: z.unknown().optional() }).catch({})).catch({});

export interface Reading {
  files: ProjectFiles;
  /** What is in another repository. */
  unreadable: Set<string>;
  /** Those that GitLab provides. */
  templates: Set<string>;
  /** Sentences about the other things that were not read. */
  notRead: Set<string>;
}

export interface Pipeline extends z.infer<typeof Globals> {
  jobs: { id: string; file: string; job: GitLabJob }[];
  /** The variables that the files use anywhere. */
  used: Set<string>;
}

/** Mappings merge at any depth. Anything else is replaced. */
function merged(base: unknown, over: unknown): unknown {
  if (!isMapping(base) || !isMapping(over) || REFERENCE in base || REFERENCE in over) return over;
  return {
    ...base,
    ...Object.fromEntries(Object.entries(over).map(([key, value]) => [key, merged(base[key], value)])),
  };
}

/** An input that is a whole value keeps its type. */
function withInputs(value: unknown, inputs: Mapping): unknown {
  if (Array.isArray(value)) return value.map((item) => withInputs(item, inputs));
  if (isMapping(value))
    return Object.fromEntries(Object.entries(value).map((entry) => entry.map((part) => withInputs(part, inputs))));
  if (typeof value !== 'string') return value;
  const inputFor = (name = '', rest = ''): unknown => (/^[[.]/.test(rest) ? undefined : inputs[name]) ?? UNKNOWN;
  const [first] = value.matchAll(INPUT);
  return first?.[0] === value
    ? inputFor(first[1], first[2])
    : value.replace(INPUT, (_whole, name: string, rest: string) => `${inputFor(name, rest)}`);
}

/** The files' contents in the order in which they are merged: each after what it includes. */
function readFiles(reading: Reading, root: unknown, situation: Situation): [path: string, body: Mapping][] {
  const read: [string, Mapping][] = [];
  let count = 0;

  function pathsOf({ kind, path, name, entry }: Include): string[] {
    if (kind === 'template') reading.templates.add(name);
    else if (kind === 'artifact') reading.notRead.add(`\`${name}\` is made by a job, and was not read.`);
    else if (kind !== 'local') reading.unreadable.add(name);
    if (kind !== 'local') return [];
    const pattern = expand(path, situation.variables);
    const paths = pattern.includes('*')
      ? situation.paths.filter(includeMatcher([pattern]))
      : [pattern].filter((each) => reading.files.has(each));
    // A component is in one of two places.
    if (paths.length === 0 && !entry.component && !pattern.includes('*'))
      reading.notRead.add(
        `CI includes \`${path}\`, which ${isKnown(pattern) ? 'is missing' : 'depends on a variable'}.`,
      );
    return paths;
  }

  function include(value: unknown, chain: string[]): void {
    for (const each of readIncludes(value)) {
      const rules = Rules.parse(each.entry.rules);
      if (rules && (firstMatch(rules, situation) ?? { when: 'never' }).when === 'never') continue;
      for (const path of pathsOf(each)) {
        if (chain.includes(path) || ++count > MAX_INCLUDES) continue;
        const { spec, body, error } = parseCiFile(reading.files.read(path) ?? '');
        if (error) {
          reading.notRead.add(`\`${path}\` is not valid YAML, and was not read. ${error}.`);
          continue;
        }
        const defaults = Object.entries(Inputs.parse(spec.inputs)).map(([name, input]) => [name, input.default]);
        const given = isMapping(each.entry.inputs) ? each.entry.inputs : {};
        const filled = withInputs(body, { ...Object.fromEntries(defaults), ...given }) as Mapping;
        include(filled.include, [...chain, path]);
        read.push([path, filled]);
      }
    }
  }
  include(root, []);
  return read;
}

/** A parent that is missing is in a file that could not be read. */
function withParents(all: Mapping, id: string, chain: string[] = []): unknown {
  const own = all[id];
  if (!isMapping(own) || chain.includes(id) || chain.length > MAX_NESTING) return own;
  const parents = [own.extends ?? []].flat().map((parent) => withParents(all, `${parent}`, [...chain, id]) ?? {});
  return [...parents, own].reduce<unknown>(merged, {});
}

function withReferences(value: unknown, all: Mapping, chain: string[] = []): unknown {
  if (Array.isArray(value)) return value.map((item) => withReferences(item, all, chain));
  if (!isMapping(value)) return value;
  const path = value[REFERENCE];
  if (!Array.isArray(path))
    return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, withReferences(item, all, chain)]));
  if (chain.includes(`${path}`) || chain.length > MAX_NESTING) return undefined;
  const target = path.reduce((parent, key) => (isMapping(parent) ? parent[key] : undefined), all);
  return withReferences(target, all, [...chain, `${path}`]);
}

export const inherited = <T>(values: Record<string, T>, which: boolean | string[]): Record<string, T> =>
  Object.fromEntries(Object.entries(values).filter(([key]) => (Array.isArray(which) ? which.includes(key) : which)));

/** `root` is the value of an `include`: the main file's path, or what a `trigger` names. */
export function readPipeline(reading: Reading, root: unknown, situation: Situation): Pipeline {
  const parts = readFiles(reading, root, situation);
  const written = parts.map(([, body]) => body).reduce(merged, {}) as Mapping;
  const extended = Object.fromEntries(Object.keys(written).map((id) => [id, withParents(written, id)]));
  const all = withReferences(extended, extended) as Mapping;
  const defaults = { ...inherited(all, TOP_LEVEL_DEFAULTS), ...(isMapping(all.default) ? all.default : {}) };

  const jobs = Object.entries(all).flatMap(([id, own]) => {
    if (id.startsWith('.') || NOT_JOBS.includes(id) || !isMapping(own)) return [];
    const given = Object.fromEntries(Object.entries(own).filter(([, value]) => value !== null));
    const job = GitLabJob.parse({ ...inherited(defaults, Inherit.parse(own.inherit).default), ...given });
    const defining = parts.filter(([, body]) => id in body);
    const [file = ''] = defining.findLast(([, body]) => isMapping(body[id]) && body[id].script) ?? defining[0] ?? [];
    return { id, file, job };
  });
  return { ...Globals.parse(all), jobs, used: new Set(namesUsedIn(JSON.stringify(written))) };
}
