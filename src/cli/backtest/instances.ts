// Reads the file of SWE-bench instances, and writes the predictions files.
import { existsSync, readFileSync, statSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { Stop } from '../../core/stop.js';
import { decodeText } from '../../text/decode.js';
import { writeAtomically } from '../../workspace/storage/atomic-write.js';
import type { BacktestContext, BacktestRequest, Variant } from './context.js';
import { attemptName, systemName } from './names.js';
import type { Case } from './record.js';
import { formatPredictions, type Prediction, parseInstances, parsePredictions } from './swe-bench.js';
import { readNamedFile } from './variants.js';

const MAX_MEGABYTES = 250;

export function readInstances({ cwd, case: named, cases: limit }: BacktestRequest, file: string): Case[] {
  const all = parseInstances(readNamedFile(cwd, file, { flag: '--swe-bench', megabytes: MAX_MEGABYTES }), file);
  const unknown = named?.find((name) => !all.some(({ id }) => id === name));
  if (unknown) throw new Stop('usage', `${file} has no instance ${unknown}.`, '`--list` shows those that it has.');
  return all.filter(({ id }) => !named || named.includes(id)).slice(0, limit);
}

/** SWE-bench takes one prediction per instance, so a second configuration gets its own file. */
export function predictionFiles({ cwd, predictions, compare }: BacktestRequest): string[] {
  if (!predictions) return [];
  const first = resolve(cwd, predictions);
  return compare ? [first, first.replace(/\.jsonl?$/, '.compare$&')] : [first];
}

/**
 * Reads a file's existing predictions. Throws if writing there would overwrite other data, or mix two configurations.
 */
function readOwnPredictions(file: string, variant: Variant): Prediction[] {
  if (!/\.jsonl?$/.test(file))
    throw new Stop(
      'usage',
      "SWE-bench's harness reads only .jsonl and .json files.",
      'Give `--predictions` a name that ends in one of those.',
    );
  if (!statSync(dirname(file), { throwIfNoEntry: false })?.isDirectory())
    throw new Stop('usage', `There is no folder ${dirname(file)}.`, 'Make it, or give `--predictions` another path.');
  if (!existsSync(file)) return [];
  const found = statSync(file).isFile() ? parsePredictions(decodeText(readFileSync(file))) : undefined;
  if (found?.every(({ model_name_or_path: system }) => system === systemName(variant))) return found;
  const cause = `${file} holds something other than our predictions with these settings.`;
  throw new Stop('usage', cause, 'Give `--predictions` another name.');
}

export function checkPredictions(request: BacktestRequest, variants: Variant[]): void {
  const files = predictionFiles(request);
  for (const [index, variant] of variants.entries()) if (files[index]) readOwnPredictions(files[index], variant);
}

/** An instance that ended without a change gets an empty patch, so that the harness counts it as tried. */
export function writePredictions({ request, variants, store }: BacktestContext, cases: Case[]): void {
  const files = predictionFiles(request);
  for (const [index, variant] of variants.entries()) {
    const file = files[index];
    if (!file) return;
    const predictions = new Map(readOwnPredictions(file, variant).map((each) => [each.instance_id, each]));
    for (const testCase of cases) {
      const name = attemptName(testCase, variant);
      const attempt = store.record.attempts[name];
      if (attempt?.state !== 'ended') continue;
      const model_patch = attempt.hasPatch ? readFileSync(store.patchFile(name), 'utf8') : '';
      predictions.set(testCase.id, { instance_id: testCase.id, model_name_or_path: systemName(variant), model_patch });
    }
    if (predictions.size > 0) writeAtomically(file, formatPredictions([...predictions.values()], file));
  }
}
