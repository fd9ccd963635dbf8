import { posix } from 'node:path';
import { CONFIG_PATHS } from '../../core/config/config.js';
import { besideConfig, type ConfigPaths } from '../../core/config/locations.js';
import { type CustomLens, parseLens } from '../../core/review/lens-file.js';
import { Stop } from '../../core/stop.js';
import type { Repository } from '../git/repository.js';

const MAX_LENSES = 20;

/**
 * Reads the repository's own lenses from a base commit, so that a change cannot rewrite or remove those that review it.
 */
export async function readCustomLenses(
  repository: Repository,
  commit: string,
  configPaths: ConfigPaths = CONFIG_PATHS,
): Promise<CustomLens[]> {
  for (const folder of besideConfig(configPaths, 'lenses')) {
    const listed = await repository.git.list(['ls-tree', '-z', '--full-tree', commit, '--', `${folder}/`]);
    if (listed.length > 0) return readFolder(repository, commit, folder, listed);
  }
  return [];
}

/** `listed` are the folder's lines from `git ls-tree`. */
async function readFolder(
  repository: Repository,
  commit: string,
  folder: string,
  listed: string[],
): Promise<CustomLens[]> {
  const entries = listed.filter((entry) => /\.md$/i.test(entry) && !/\/readme\.md$/i.test(entry));
  const refuse = (cause: string): Stop => new Stop('usage', cause, 'Correct that on the base branch and try again.');
  if (entries.length > MAX_LENSES) throw refuse(`${folder} holds more than ${MAX_LENSES} lenses.`);

  const lenses: CustomLens[] = [];
  for (const entry of entries) {
    const path = entry.slice(entry.indexOf('\t') + 1);
    if (!entry.startsWith('100')) throw refuse(`${path} is a link or a folder, and a lens must be a file.`);
    const lens = parseLens(posix.basename(path), (await repository.readFile(commit, path)) ?? '', folder);
    if (lenses.some(({ name }) => name === lens.name)) throw refuse(`${folder} has two files for ${lens.name}.`);
    lenses.push(lens);
  }
  return lenses;
}
