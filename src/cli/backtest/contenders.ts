import { readFileSync, statSync } from 'node:fs';
import { resolve } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import type { Case } from '../../core/backtest/record.js';
import { CONFIG_PATHS, type Config } from '../../core/config.js';
import { parseConfig } from '../../core/config-file.js';
import { digestOf } from '../../core/digest.js';
import { LENS_FOLDER } from '../../core/lenses.js';
import { Stop } from '../../core/stop.js';
import { decodeText } from '../../text/decode.js';
import { ProjectFiles } from '../../workspace/project-files.js';
import type { BacktestRequest, Contender, Setting } from './request.js';

export function readNamedFile(cwd: string, path: string, limit: { flag: string; megabytes: number }): string {
  const found = statSync(resolve(cwd, path), { throwIfNoEntry: false });
  const mend = `Check what follows \`${limit.flag}\`.`;
  if (!found?.isFile()) throw new Stop('usage', `${path} ${found ? 'is not a file' : 'does not exist'}.`, mend);
  if (found.size > limit.megabytes * 1e6)
    throw new Stop('usage', `${path} is larger than ${limit.megabytes} MB.`, mend);
  return decodeText(readFileSync(resolve(cwd, path)));
}

function ownLenses({ review }: Config, files: ProjectFiles): Contender['lenses'] {
  const named = review.filter((entry) => entry.endsWith('.md'));
  const present = files.list(LENS_FOLDER);
  const entries = named.map((name) => {
    const text = files.read(`${LENS_FOLDER}/${present.find((file) => file.toLowerCase() === name.toLowerCase())}`);
    if (text !== undefined) return [name, text];
    throw new Stop('usage', `The lens ${name} is not in ${LENS_FOLDER}.`, 'Add it, or take it out of `review`.');
  });
  return Object.fromEntries(entries);
}

/** Today's configuration is what is measured, not whatever a commit of the past had. */
export function contendersFor(request: BacktestRequest, root: string): Setting['contenders'] {
  const files = new ProjectFiles(root);
  const read = (flag: string, path: string | undefined): Contender => {
    const own =
      path === undefined ? files.config() : parseConfig(readNamedFile(request.cwd, path, { flag, megabytes: 1 }), path);
    const { sandbox = own.sandbox, caseBudget: budget = own.budget, setup } = request;
    const config: Config = {
      ...own,
      sandbox,
      budget,
      base: undefined,
      setup: setup === undefined ? own.setup : setup === 'none' ? [] : [setup],
      retro: { ...own.retro, auto: false },
    };
    return { name: path ?? files.find(...CONFIG_PATHS) ?? 'the defaults', config, lenses: ownLenses(config, files) };
  };
  const first = read('--config', request.config);
  if (request.compare === undefined) return [first];
  const second = read('--compare', request.compare);
  if (!isDeepStrictEqual(first.config, second.config)) return [first, second];
  const cause = `There is nothing to compare: ${second.name} has the same settings as ${first.name}.`;
  throw new Stop('usage', cause, 'Change a setting in it, such as a model.');
}

/** Only what differs from the defaults, so that a release that adds a setting does not orphan what was paid for. */
function departures(value: unknown, usual: unknown): unknown {
  if (isDeepStrictEqual(value, usual)) return undefined;
  if (typeof value !== 'object' || value === null || Array.isArray(value)) return value;
  const defaults = (usual ?? {}) as Record<string, unknown>;
  const entries = Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1));
  return Object.fromEntries(entries.map(([key, item]) => [key, departures(item, defaults[key])]));
}

let defaults: Config | undefined;

/** The same case, words and settings are the same attempt, so running again carries on. */
export function attemptName({ id, base, statement }: Case, { config, lenses }: Contender): string {
  defaults ??= parseConfig('', CONFIG_PATHS[0]);
  const settings = JSON.stringify([departures(config, defaults) ?? {}, lenses]);
  return `${id}-${digestOf(base, statement.text, settings).slice(0, 10)}`;
}
