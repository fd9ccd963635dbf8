// Finds every file that GitLab could read as part of a commit's pipelines, whatever the rules say.

import { GITLAB_CI_PATH, isMapping, parseCiFile, REFERENCE } from './file.js';
import { fromRoot, includeMatcher, PLACEHOLDER, readIncludes } from './includes.js';

/** Twice the number of files that GitLab includes in one pipeline. */
const MAX_FILES = 300;
const ANY_FILE = '**';
/** The characters of a path, as far as they can be told from the text around it. */
const PATH_LIKE = /[^\s"'`,:=#[\]]+/g;

/** Paths with the wildcards of `include`, so they also cover files that do not exist yet. */
export interface PipelineFiles {
  included: string[];
  /** Where a path has a variable or is in a project named in full, or where a file could not be parsed. */
  possible: string[];
}

export interface CommitFiles {
  read(path: string): Promise<string | undefined>;
  list(): Promise<string[]>;
}

/** The values of all `include` keys. At any depth, since hidden jobs and headers have them as well as `trigger`. */
function includeValues(value: unknown): unknown[] {
  if (Array.isArray(value)) return value.flatMap(includeValues);
  if (!isMapping(value)) return [];
  return Object.entries(value).flatMap(([key, item]) => (key === 'include' ? [item] : includeValues(item)));
}

const withWildcards = (path: string): string => path.replace(PLACEHOLDER, ANY_FILE);

/** Everything in a text that looks like the path of a YAML file. */
function yamlPathsIn(text: string): string[] {
  const words = withWildcards(text).match(PATH_LIKE) ?? [];
  return words.flatMap((word) => /^[{(]*(.*\.ya?ml)[})]*$/i.exec(word)?.[1] ?? []).map(fromRoot);
}

/** `customPath` is the project's `ci_config_path`. One that names a URL or another project is no file of ours. */
export async function findPipelineFiles(files: CommitFiles, customPath?: string): Promise<PipelineFiles> {
  const found = { included: new Set<string>(), possible: new Set<string>() };
  const texts = new Map<string, string | undefined>();
  let listing: Promise<string[]> | undefined;
  let hasReference = false;

  async function filesMatching(pattern: string): Promise<string[]> {
    listing ??= files.list();
    return (await listing).filter(includeMatcher([pattern]));
  }

  async function add(pattern: string, as: keyof PipelineFiles): Promise<void> {
    if (found.included.has(pattern) || found[as].has(pattern)) return;
    found[as].add(pattern);
    for (const path of pattern.includes('*') ? await filesMatching(pattern) : [pattern]) {
      if (texts.size >= MAX_FILES) found.possible.add(ANY_FILE);
      if (as === 'possible' ? found.possible.has(ANY_FILE) : texts.size >= MAX_FILES) return;
      if (!texts.has(path)) texts.set(path, await files.read(path));
      await follow(texts.get(path) ?? '', as);
    }
  }

  async function follow(text: string, as: keyof PipelineFiles): Promise<void> {
    const { spec, body, error } = parseCiFile(text);
    const values = includeValues([spec, body]);
    hasReference ||= JSON.stringify(values).includes(`{"${REFERENCE}":`);
    for (const { kind, path } of readIncludes(values)) {
      if (kind === 'local') await add(withWildcards(path), withWildcards(path) === path ? as : 'possible');
      if (kind === 'project' && (await filesMatching(path)).length > 0) await add(path, 'possible');
    }
    for (const path of error ? yamlPathsIn(text) : []) await add(path, 'possible');
  }

  await add(GITLAB_CI_PATH, 'included');
  if (customPath && !/@|:\/\//.test(customPath)) await add(fromRoot(customPath), 'included');
  // A `!reference` may take a child pipeline's path from any key of any file.
  for (const text of hasReference ? texts.values() : [])
    for (const path of yamlPathsIn(text ?? '')) await add(path, 'possible');
  return { included: [...found.included], possible: [...found.possible].filter((path) => !found.included.has(path)) };
}
