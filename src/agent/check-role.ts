import { z } from 'zod';
import type { Config } from '../core/config/config.js';
import type { RoleName } from '../core/config/models.js';
import { providerOf } from '../core/config/providers.js';
import { modelsForRole } from '../core/config/role-models.js';
import { Stop } from '../core/stop.js';
import type { Phrase } from '../core/wording.js';
import { redact } from '../text/redact.js';
import type { ModelAccess } from './access.js';
import { Meter, MIN_REPLY_TOKENS } from './meter.js';
import { ModelClient } from './model-client.js';
import { briefingTool, openingTranscript } from './opening.js';
import { createConnector } from './providers/index.js';
import { tool } from './tools/tool.js';

export type RoleCheck = { role: RoleName; provider: string; model: string; usd: number } & (
  | { ok: true /** The first choice, when the account cannot use it. */; insteadOf?: string }
  | { ok: false; cause: string; remedy: Phrase }
);

const TIMEOUT_MS = 90_000;

/** A tiny request that opens as a real conversation does, since a server may refuse any part of that. */
const PROBE = {
  system: 'This is a test of the connection.',
  briefing: 'There is no task.',
  instruction: 'Call the `submit` tool now.',
};
const submit = tool({ name: 'submit', description: 'Ends the test.', input: z.object({}), run: async () => '' });

/**
 * Tests a role's provider and model by asking for one tool call. The Models API would be free, but it says nothing
 * about credit, data retention rules or tools.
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
  const modelClient = new ModelClient(context, role, { maxTokens: MIN_REPLY_TOKENS, tries: 2 });
  try {
    const { end, turn } = await modelClient.reply(openingTranscript(PROBE, [briefingTool, submit], '5m'));
    // A model that thought until the cap has had no chance to make the call.
    if (end !== 'max-tokens' && (end !== 'finished' || turn.calls.length === 0)) {
      const remedy = `Turn on tool calling at the server, or name a model that has it as \`models.${role}\`.`;
      throw new Stop('model', `${modelClient.model} answers, but did not call a tool when asked to.`, remedy);
    }
    return { ...facts, ok: true, model: modelClient.model, ...(modelClient.model !== first && { insteadOf: first }) };
  } catch (error) {
    cancelled.throwIfAborted();
    const timeoutMessage = `${modelClient.model} gave no answer in ${TIMEOUT_MS / 1000} seconds.`;
    const stop = timeout.aborted ? new Stop('model', timeoutMessage, 'Check the network, or try again later.') : error;
    if (!(stop instanceof Stop)) throw stop;
    return { ...facts, ok: false, model: modelClient.model, cause: redact(stop.message), remedy: stop.remedy };
  }
}
