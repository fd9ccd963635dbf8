// The inputs and outputs that only the `review-lens` and `triage` actions have.
import { mkdtemp, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { z } from 'zod';
import type { Services } from '../context/context.js';
import { Effort } from '../core/config/models.js';
import { modelProblems } from '../core/config/role-models.js';
import type { Charge } from '../core/ledger/spend.js';
import type { Route } from '../core/results/index.js';
import { FailOn } from '../core/review/review-check.js';
import type { ReviewRecord } from '../core/review/review-record.js';
import { Stop } from '../core/stop.js';
import { reviewData, reviewSarif } from '../render/review-data.js';
import { jsonText } from '../text/escape.js';
import { booleanInput, input } from './inputs.js';

const OVERRIDE_INPUTS = ['lens', 'lenses', 'model', 'effort'] as const;

function readEnumInput<T extends z.ZodEnum>(name: 'effort' | 'fail-on', choices: T): z.output<T> | undefined {
  const value = input(name)?.toLowerCase();
  const parsed = choices.optional().safeParse(value);
  if (parsed.success) return parsed.data;
  throw new Stop('usage', `The \`${name}\` input is "${value}".`, `Give one of ${choices.options.join(', ')}.`);
}

export const readFailOn = (): FailOn => readEnumInput('fail-on', FailOn) ?? 'none';

/**
 * Applies the step's lens and model inputs to the route. It also validates the other inputs, before any money is spent.
 */
export function applyReviewInputs(stage: 'review-lens' | 'triage', route: Route): Route {
  readFailOn();
  booleanInput('upload');
  const given =
    OVERRIDE_INPUTS.find((name) => input(name)) ?? (booleanInput('from-matrix') ? 'from-matrix' : undefined);
  if (!given) return route;
  if (input('route')) {
    const remedy = 'Set `review` and `models` in the configuration, or leave `route` out.';
    throw new Stop('usage', `The \`${given}\` input is only for an action that runs without \`route\`.`, remedy);
  }
  const role = stage === 'triage' ? 'judge' : 'reviewer';
  const { config, reviewOrder } = route;
  const { model, effort } = config.models[role] ?? {};
  const choice = {
    ...config.models[role],
    model: input('model') ?? model,
    effort: readEnumInput('effort', Effort) ?? effort,
  };
  const models = { ...config.models, [role]: choice };
  const [problem] = [...modelProblems({ ...config, models })].sort(([a], [b]) => +(b === role) - +(a === role));
  if (problem) {
    const subject = problem[0] === role ? 'The `model` input' : `With this \`model\` input, "models.${problem[0]}"`;
    throw new Stop('usage', `${subject} ${problem[1]}.`, 'Change the input, or the configuration.');
  }
  const lenses = input('lenses')?.match(/[^\s,]+/g) ?? undefined;
  return {
    ...route,
    config: { ...config, models },
    reviewOrder: reviewOrder && { ...reviewOrder, lenses, only: input('lens') },
  };
}

/** Writes the judged review as SARIF and as JSON, where later steps of the job can read it. */
export async function writeReviewFiles(
  { store }: Services,
  temporary: string,
  review: ReviewRecord,
  charges: Charge[],
): Promise<Record<string, string>> {
  const folder = await mkdtemp(join(temporary, 'review-'));
  const paths: Record<string, string> = {};
  const formats = { sarif: reviewSarif(review), json: reviewData(review, charges) };
  for (const [format, data] of Object.entries(formats)) {
    const file = join(folder, `review.${format}`);
    await writeFile(file, `${jsonText(data, 2)}\n`);
    if (booleanInput('upload')) await store.put(`review.${format}`, file);
    paths[`${format}-file`] = file;
  }
  return paths;
}
