import { existsSync, readFileSync, statSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { Stop } from '../../core/stop.js';
import { decodeText } from '../../text/decode.js';
import { writeWhole } from '../../workspace/write-whole.js';
import { readNamedFile } from './contenders.js';
import { attemptName, systemName } from './names.js';
import type { Case } from './record.js';
import type { BacktestRequest, Contender, Setting } from './request.js';
import { casesIn, type Prediction, predictionsIn, predictionsText } from './swe-bench.js';

/** SWE-bench's instances in, and its predictions out. */

const MAX_MEGABYTES = 250;

export function readInstances({ cwd, case: named, cases: most }: BacktestRequest, file: string): Case[] {
  const all = casesIn(readNamedFile(cwd, file, { flag: '--swe-bench', megabytes: MAX_MEGABYTES }), file);
  const unknown = named?.find((name) => !all.some(({ id }) => id === name));
  if (unknown) throw new Stop('usage', `${file} has no instance ${unknown}.`, '`--list` shows those that it has.');
  return all.filter(({ id }) => !named || named.includes(id)).slice(0, most);
}

/** The benchmark takes one prediction for an instance, so a second configuration has a file of its own. */
export function predictionFiles({ cwd, predictions, compare }: BacktestRequest): string[] {
  if (!predictions) return [];
  const first = resolve(cwd, predictions);
  return compare ? [first, first.replace(/\.jsonl?$/, '.compare$&')] : [first];
}

/** What a file holds already. It is refused if writing there would lose somebody else's, or mix two configurations'. */
function predictionsAt(file: string, contender: Contender): Prediction[] {
  if (!/\.jsonl?$/.test(file))
    throw new Stop(
      'usage',
      "SWE-bench's harness reads only .jsonl and .json files.",
      'Rename what follows `--predictions`.',
    );
  if (!statSync(dirname(file), { throwIfNoEntry: false })?.isDirectory())
    throw new Stop('usage', `There is no folder ${dirname(file)}.`, 'Make it, or give `--predictions` another path.');
  if (!existsSync(file)) return [];
  const found = statSync(file).isFile() ? predictionsIn(decodeText(readFileSync(file))) : undefined;
  if (found?.every(({ model_name_or_path: system }) => system === systemName(contender))) return found;
  const cause = `${file} holds something other than our predictions with these settings.`;
  throw new Stop('usage', cause, 'Give `--predictions` another name.');
}

export function checkPredictions(request: BacktestRequest, contenders: Contender[]): void {
  const files = predictionFiles(request);
  for (const [side, contender] of contenders.entries()) if (files[side]) predictionsAt(files[side], contender);
}

/** An instance that ended without a change gets an empty patch, so that the harness counts it as tried. */
export function writePredictions({ request, contenders, shelf }: Setting, cases: Case[]): void {
  const files = predictionFiles(request);
  for (const [side, contender] of contenders.entries()) {
    const file = files[side];
    if (!file) return;
    const predictions = new Map(predictionsAt(file, contender).map((each) => [each.instance_id, each]));
    for (const subject of cases) {
      const name = attemptName(subject, contender);
      const attempt = shelf.record.attempts[name];
      if (attempt?.state !== 'ended') continue;
      const model_patch = attempt.hasPatch ? readFileSync(shelf.patchOf(name), 'utf8') : '';
      predictions.set(subject.id, { instance_id: subject.id, model_name_or_path: systemName(contender), model_patch });
    }
    if (predictions.size > 0) writeWhole(file, predictionsText([...predictions.values()], file));
  }
}
