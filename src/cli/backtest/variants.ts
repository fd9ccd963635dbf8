// Reads the configurations that a backtest tries.
import { readFileSync, statSync } from 'node:fs';
import { resolve } from 'node:path';
import { withProviders } from '../../agent/access.js';
import type { Config } from '../../core/config/config.js';
import { parseConfig } from '../../core/config/config-file.js';
import { besideConfig } from '../../core/config/locations.js';
import { parseLens } from '../../core/review/lens-file.js';
import { lensNamed } from '../../core/review/lenses.js';
import { Stop } from '../../core/stop.js';
import type { ProjectFiles } from '../../features/doctor/project-files.js';
import { decodeText } from '../../text/decode.js';
import { readModelAccess } from '../project/model-access.js';
import type { BacktestContext, BacktestRequest, Variant } from './context.js';
import { resetIgnoredSettings, systemName } from './names.js';

/** Reads a file that a flag names, up to a size limit. */
export function readNamedFile(cwd: string, path: string, limit: { flag: string; megabytes: number }): string {
  const found = statSync(resolve(cwd, path), { throwIfNoEntry: false });
  const remedy = `Check the path given to \`${limit.flag}\`.`;
  if (!found?.isFile()) throw new Stop('usage', `${path} ${found ? 'is not a file' : 'does not exist'}.`, remedy);
  if (found.size > limit.megabytes * 1e6)
    throw new Stop('usage', `${path} is larger than ${limit.megabytes} MB.`, remedy);
  return decodeText(readFileSync(resolve(cwd, path)));
}

/** Reads the repository's own lenses. A review uses all of them, whether or not `review` names them. */
function readOwnLenses({ review }: Config, files: ProjectFiles): Variant['lenses'] {
  if (review.length === 0) return {};
  const folders = besideConfig(files.configPaths, 'lenses');
  const folder = files.find(...folders) ?? folders[0];
  const present = files.list(folder).filter((file) => /\.md$/i.test(file) && !/^readme\.md$/i.test(file));
  const lenses = Object.fromEntries(present.map((file) => [file, files.read(`${folder}/${file}`) ?? '']));
  const names = Object.entries(lenses).map(([file, text]) => parseLens(file, text, folder).name);
  const missing = review.find((entry) => entry.endsWith('.md') && !names.includes(lensNamed(entry)));
  if (!missing) return lenses;
  throw new Stop('usage', `The lens ${missing} is not in ${folder}.`, 'Add it, or take it out of `review`.');
}

/** Reads the configurations from the checkout and the flags. A past commit's own configuration is never used. */
export function readVariants(request: BacktestRequest, files: ProjectFiles): BacktestContext['variants'] {
  const read = (flag: string, path: string | undefined): Variant => {
    const configured =
      path === undefined ? files.config() : parseConfig(readNamedFile(request.cwd, path, { flag, megabytes: 1 }), path);
    const { sandbox = configured.sandbox, caseBudget: budget = configured.budget, setup } = request;
    const config: Config = {
      ...resetIgnoredSettings(withProviders(readModelAccess(request.environment), configured)),
      sandbox,
      budget,
      setup: setup === undefined ? configured.setup : setup === 'none' ? [] : [setup],
    };
    return {
      name: path ?? files.configPath() ?? 'the defaults',
      config,
      lenses: readOwnLenses(config, files),
    };
  };
  const first = read('--config', request.config);
  if (request.compare === undefined) return [first];
  const second = read('--compare', request.compare);
  if (systemName(first) !== systemName(second)) return [first, second];
  const cause = `There is nothing to compare: ${second.name} has the same settings as ${first.name}, as far as a backtest uses them.`;
  throw new Stop('usage', cause, 'Change a setting in it, such as a model.');
}
