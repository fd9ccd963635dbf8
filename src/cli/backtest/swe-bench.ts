// SWE-bench's file formats.
import { z } from 'zod';
import { ObjectId } from '../../core/digest.js';
import { parseJson } from '../../core/packing.js';
import { Stop } from '../../core/stop.js';
import type { Case } from './record.js';

/** The only fields that are read. An instance's hints, patch and tests would give the answer away. */
const Instance = z.object({
  instance_id: z.string().regex(/^\w[\w.-]{0,199}$/),
  repo: z.string().regex(/^[\w-]+\/(?!\.+$)[\w.-]+$/),
  base_commit: ObjectId,
  problem_statement: z.string().trim().min(1),
});

const Prediction = z.object({ instance_id: z.string(), model_name_or_path: z.string(), model_patch: z.string() });
export type Prediction = z.infer<typeof Prediction>;

const FORMAT_HINT =
  'Give a JSON list of instances, or one on each line, as `to_json` of Hugging Face datasets writes them.';

/** Parses a JSON list or JSON Lines. Each entry comes with its position, for error messages. */
function parseEntries(text: string): { position: string; value: unknown }[] | undefined {
  if (text.trimStart().startsWith('[')) {
    const list = z.array(z.unknown()).safeParse(parseJson(text)).data;
    return list?.map((value, index) => ({ position: `entry ${index + 1}`, value }));
  }
  return text.split('\n').flatMap((line, index) => {
    return line.trim() ? { position: `line ${index + 1}`, value: parseJson(line) } : [];
  });
}

export function parseInstances(text: string, file: string): Case[] {
  const entries = parseEntries(text);
  if (!entries) throw new Stop('usage', `${file} is not valid JSON.`, FORMAT_HINT);
  if (entries.length === 0) throw new Stop('usage', `${file} holds no instance.`, FORMAT_HINT);
  const seen = new Set<string>();
  return entries.map(({ position, value }): Case => {
    const { data, error } = Instance.safeParse(value);
    if (!data) {
      const [field] = error.issues[0]?.path ?? [];
      const fault = field ? `has no valid "${String(field)}"` : 'is not a JSON object';
      throw new Stop('usage', `${file}, ${position} ${fault}.`, FORMAT_HINT);
    }
    const { instance_id: id, repo: repository, base_commit: base, problem_statement: statement } = data;
    if (seen.has(id)) throw new Stop('usage', `${file}, ${position} repeats ${id}.`, 'Keep one of the two.');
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
export function parsePredictions(text: string): Prediction[] | undefined {
  return z.array(Prediction).safeParse(parseEntries(text)?.map(({ value }) => value)).data;
}

/** Writes JSON or JSON Lines according to the file's extension, as SWE-bench's harness expects. */
export function formatPredictions(predictions: Prediction[], file: string): string {
  if (file.endsWith('.json')) return `${JSON.stringify(predictions, null, 2)}\n`;
  return predictions.map((prediction) => `${JSON.stringify(prediction)}\n`).join('');
}
