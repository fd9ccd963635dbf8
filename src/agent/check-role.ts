import type { Config } from '../core/config/config.js';
import type { RoleName } from '../core/config/models.js';
import { providerOf } from '../core/config/providers.js';
import { modelsForRole } from '../core/config/role-models.js';
import { Stop } from '../core/stop.js';
import type { Phrase } from '../core/wording.js';
import { redact } from '../text/redact.js';
import type { ModelAccess } from './access.js';
import { Meter } from './meter.js';
import { ModelClient } from './model-client.js';
import { briefingTool, openingTranscript } from './opening.js';
import { createConnector } from './providers/index.js';

export type RoleCheck = { role: RoleName; provider: string; model: string; usd: number } & (
  | { ok: true /** The first choice, when the account cannot use it. */; insteadOf?: string }
  | { ok: false; cause: string; remedy: Phrase }
);

const TIMEOUT_MS = 90_000;

/** A tiny request that opens as a real conversation does, since a server may refuse any part of that. */
const PROBE = { system: 'This is a test of the connection.', briefing: 'There is no task.', instruction: 'Say OK.' };

/**
 * Tests a role's provider and model with one call of a few tokens. The Models API would be free, but only Anthropic has
 * it, and it says nothing about credit or data retention rules.
 */
export async function checkRole(
  access: ModelAccess,
  config: Config,
  role: RoleName,
  cancelled: AbortSignal,
): Promise<RoleCheck> {
  const provider = providerOf(config, role);
  const first = modelsForRole(role, config).models[0] as string;
  const facts = { role, provider: provider.name, model: first, usd: 0 };
  const meter = new Meter({ allowance: Number.POSITIVE_INFINITY }, ({ usd }) => {
    facts.usd += usd;
  });
  const timeout = AbortSignal.timeout(TIMEOUT_MS);
  const signal = AbortSignal.any([cancelled, timeout]);
  const deadline = Date.now() + TIMEOUT_MS;
  const context = { connect: createConnector(access), config, meter, signal, deadline, note: () => undefined };
  const modelClient = new ModelClient(context, role, { maxTokens: 16, tries: 2 });
  try {
    await modelClient.reply(openingTranscript(PROBE, [briefingTool], '5m'));
    return { ...facts, ok: true, model: modelClient.model, ...(modelClient.model !== first && { insteadOf: first }) };
  } catch (error) {
    cancelled.throwIfAborted();
    const timeoutMessage = `${modelClient.model} gave no answer in ${TIMEOUT_MS / 1000} seconds.`;
    const stop = timeout.aborted ? new Stop('model', timeoutMessage, 'Check the network, or try again later.') : error;
    if (!(stop instanceof Stop)) throw stop;
    return { ...facts, ok: false, model: modelClient.model, cause: redact(stop.message), remedy: stop.remedy };
  }
}
