// Passes a stage's result from one job to the next: in the output itself, or in an artifact that the output points to.
import { loadJson, type Services, storeJson } from '../context/context.js';
import type { StageName } from '../core/ledger/sequence.js';
import { pack, parseJson, unpack } from '../core/packing.js';
import { type Result, resultSchema } from '../core/results/index.js';
import { Stop } from '../core/stop.js';
import { Stored } from '../core/store.js';
import { redactDeep } from '../text/redact.js';

const INLINE = 'v1.';
const STORED = 'v1-stored.';
/** An input becomes an environment variable, and Linux refuses to start a process with one of 128 KiB. */
const MAX_INLINE = 64 * 1024;

export async function encodeResult<N extends StageName>(
  services: Services,
  stage: N,
  result: Result<N>,
): Promise<string> {
  // Redact first, since the runner's secret masker cannot see into compressed text.
  const packed = pack(JSON.stringify(redactDeep(result)));
  if (packed.length <= MAX_INLINE) return INLINE + packed;
  return STORED + pack(JSON.stringify(await storeJson(services, `${stage}-result`, result)));
}

/** If a step gave no result, the workflow passes its outcome instead. Of those, only `skipped` matters. */
export async function decodeResult<N extends StageName>(
  services: Services,
  stage: N,
  text: string | undefined,
): Promise<Result<N> | 'skipped' | undefined> {
  if (text === 'skipped') return text;
  if (!text || ['success', 'failure', 'cancelled'].includes(text)) return undefined;
  const payload = (prefix: string): unknown =>
    text.startsWith(prefix) ? parseJson(unpack(text.slice(prefix.length))) : undefined;
  const stored = Stored.safeParse(payload(STORED)).data;
  const schema = resultSchema(stage);
  const result = stored ? await loadJson(services, stored, schema) : schema.safeParse(payload(INLINE)).data;
  if (result) return result;
  const remedy = `Pass the \`result\` output of the ${stage} action as it is, and use one release for all the actions.`;
  throw new Stop('usage', `The \`${stage}\` input is damaged, has expired, or is something else.`, remedy);
}
