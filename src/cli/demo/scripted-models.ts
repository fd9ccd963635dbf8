import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { json } from 'node:stream/consumers';
import { z } from 'zod';
import type { Config } from '../../core/config/config.js';
import { ROLES, type RoleName } from '../../core/config/models.js';
import { streamMessage } from './message-stream.js';
import { turnsFor } from './script.js';

const PREFIX = 'scripted-';

const Request = z.object({
  model: z.string(),
  tools: z.array(z.object({ name: z.string(), input_schema: z.object({ properties: z.looseObject({}).optional() }) })),
  messages: z.array(z.object({ role: z.string(), content: z.array(z.object({ text: z.string().optional() })) })),
});

/** Settings with made-up model names, so that the report does not credit scripted text to a real model. */
export const SCRIPTED_CONFIG: Partial<Config> = {
  models: Object.fromEntries(ROLES.map((role) => [role, { model: `${PREFIX}${role}` }])),
  prices: Object.fromEntries(ROLES.map((role) => [`${PREFIX}${role}`, { input: 0, output: 0 }])),
};

/** Starts a Messages API on loopback that plays the script to the real client. */
export async function startScriptedModels(): Promise<{ url: string; close(): void }> {
  const server = createServer(async (request, response) => {
    const { model, tools, messages } = Request.parse(await json(request));
    const instruction = messages.flatMap(({ content }) => content.map(({ text }) => text ?? '')).join('\n');
    // The first assistant turn is the harness's own call for the briefing.
    const turn = messages.filter(({ role }) => role === 'assistant').length - 1;
    const resultKeys = Object.keys(tools.find(({ name }) => name === 'submit')?.input_schema.properties ?? {});
    const calls = turnsFor(model.slice(PREFIX.length) as RoleName, instruction, resultKeys)[turn] ?? [
      ['give_up', { explanation: 'the script has no answer to what happened on this machine.' }],
    ];
    streamMessage(response, {
      id: `msg_${turn}`,
      model,
      content: calls.map(([name, input], index) => ({ type: 'tool_use', id: `toolu_${turn}_${index}`, name, input })),
      stop_reason: 'tool_use',
      usage: { input_tokens: 0, output_tokens: 0 },
    });
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    close: () => server.close().closeAllConnections(),
  };
}
