import type { Config } from '../../core/config/config.js';
import type { ConfigPaths } from '../../core/config/locations.js';
import { unmatchedInConfig, unmatchedInLenses } from '../../core/config/unmatched-patterns.js';
import type { Repository } from '../../workspace/git/repository.js';
import { readCustomLenses } from '../../workspace/project/custom-lenses.js';
import { type DoctorLine, linesAbout } from './line.js';

/** A warning for each pattern of the configuration or of a lens that matches no file on the base. */
export async function patternLines(
  repository: Repository,
  commit: string,
  config: Config,
  configPaths: ConfigPaths,
): Promise<DoctorLine[]> {
  const files = await repository.listFiles(commit);
  const lenses = await readCustomLenses(repository, commit, configPaths);
  return [...unmatchedInConfig(config, files), ...unmatchedInLenses(lenses, files)].map((warning) =>
    linesAbout('patterns').warning(warning, 'Correct it, unless it is meant for files that are still to come.'),
  );
}
