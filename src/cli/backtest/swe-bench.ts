import { z } from 'zod';
import { ObjectId } from '../../core/digest.js';
import { parseJson } from '../../core/packing.js';
import { Stop } from '../../core/stop.js';
import type { Case } from './record.js';

/** Only these are read. An instance's hints, patch and tests would give the answer away. */
const Instance = z.object({
  instance_id: z.string().regex(/^\w[\w.-]{0,199}$/),
  repo: z.string().regex(/^[\w-]+\/(?!\.+$)[\w.-]+$/),
  base_commit: ObjectId,
  problem_statement: z.string().trim().min(1),
});

const Prediction = z.object({ instance_id: z.string(), model_name_or_path: z.string(), model_patch: z.string() });
export type Prediction = z.infer<typeof Prediction>;

const EXPORT = 'Give a JSON list of instances, or one on each line, as `to_json` of Hugging Face datasets writes them.';

/** A JSON list, or JSON Lines. Each comes with the words that say where it stands. */
function entriesIn(text: string): { place: string; value: unknown }[] | undefined {
  if (text.trimStart().startsWith('[')) {
    const list = z.array(z.unknown()).safeParse(parseJson(text)).data;
    return list?.map((value, index) => ({ place: `entry ${index + 1}`, value }));
  }
  return text.split('\n').flatMap((line, index) => {
    return line.trim() ? { place: `line ${index + 1}`, value: parseJson(line) } : [];
  });
}

export function casesIn(text: string, file: string): Case[] {
  const entries = entriesIn(text);
  if (!entries) throw new Stop('usage', `${file} is not valid JSON.`, EXPORT);
  if (entries.length === 0) throw new Stop('usage', `${file} holds no instance.`, EXPORT);
  const seen = new Set<string>();
  return entries.map(({ place, value }): Case => {
    const { data, error } = Instance.safeParse(value);
    if (!data) {
      const [field] = error.issues[0]?.path ?? [];
      const fault = field ? `has no valid "${String(field)}"` : 'is not a JSON object';
      throw new Stop('usage', `${file}, ${place} ${fault}.`, EXPORT);
    }
    const { instance_id: id, repo: repository, base_commit: base, problem_statement: statement } = data;
    if (seen.has(id)) throw new Stop('usage', `${file}, ${place} repeats ${id}.`, 'Keep one of the two.');
    seen.add(id);
    const title = statement.split(/\r?\n/, 1)[0] ?? '';
    return {
      id,
      title,
      base,
      repository,
      statement: { source: 'swe-bench', issue: null, text: statement },
      past: null,
    };
  });
}

/** Undefined if the text is anything but predictions. */
export function predictionsIn(text: string): Prediction[] | undefined {
  return z.array(Prediction).safeParse(entriesIn(text)?.map(({ value }) => value)).data;
}

/** The benchmark's harness tells the two forms apart by the file's name. */
export function predictionsText(predictions: Prediction[], file: string): string {
  if (file.endsWith('.json')) return `${JSON.stringify(predictions, null, 2)}\n`;
  return predictions.map((prediction) => `${JSON.stringify(prediction)}\n`).join('');
}
