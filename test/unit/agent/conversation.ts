// An agent that talks to a model's test double, for one test.
import { expect, onTestFinished } from 'vitest';
import { z } from 'zod';
import type { ModelAccess } from '../../../src/agent/access.ts';
import { openAgent } from '../../../src/agent/agent.ts';
import type { Task } from '../../../src/agent/loop.ts';
import { ToolError, tool } from '../../../src/agent/tools/tool.ts';
import { Config } from '../../../src/core/config/config.ts';
import type { Charge } from '../../../src/core/ledger/spend.ts';
import type { Answer, Messages, RequestBody } from '../../support/messages/index.ts';
import { configFor, keysFor, type ModelServer, startModels } from '../../support/models.ts';

export const KEY = 'dummy-model-key-for-tests';
export const SUBMIT = [{ tool: 'submit', input: { answer: 42 } }];
export const RESULT = { answer: 42 };
export const echo = (words: string) => [{ tool: 'echo', input: { words } }];

export interface Options extends ModelServer {
  allowance?: number;
  margin?: number;
  config?: object;
  unavailable?: string[];
  key?: string;
  /** For Responses and Chat Completions. */
  wantsNoKey?: boolean;
  idleTimeoutMs?: number;
  signal?: AbortSignal;
  /** Puts a provider in front of the test double. */
  through?(models: Messages): Promise<Partial<ModelAccess> & { config?: object }>;
}

/** A list of answers is played in order, and its last answer is repeated. */
export async function agentOn(answers: Answer[] | ((body: RequestBody) => Answer), options: Options = {}) {
  let played = 0;
  const answer = Array.isArray(answers) ? () => answers[Math.min(played++, answers.length - 1)] as Answer : answers;
  const { protocol = 'messages', dialect, unavailable } = options;
  const models = await startModels({ key: options.wantsNoKey ? null : KEY, answer, unavailable, protocol, dialect });
  onTestFinished(async () => {
    await models.close();
    expect(models.violations).toEqual([]);
  });

  const charges: Omit<Charge, 'stage'>[] = [];
  const notes: string[] = [];
  const { config, ...elsewhere } = (await options.through?.(models)) ?? {};
  const agent = await openAgent(
    {
      key: options.key ?? KEY,
      baseUrl: models.url,
      keyName: 'the secret',
      keys: keysFor(options.key ?? KEY),
      idleTimeoutMs: options.idleTimeoutMs,
      ...elsewhere,
    },
    {
      config: Config.parse({
        ...(protocol !== 'messages' && configFor(models, protocol)),
        ...options.config,
        ...config,
      }),
      roles: ['planner'],
      allowance: options.allowance ?? 10,
      margin: options.margin,
      deadline: 'plan',
      signal: options.signal ?? new AbortController().signal,
      report: (charge) => charges.push(charge),
      note: (line) => notes.push(line),
    },
  );

  const echoed: string[] = [];
  const echoTool = tool({
    name: 'echo',
    description: 'Says the words back, or fails if they start with "fail".',
    input: z.object({ words: z.string() }),
    async run({ words }) {
      echoed.push(words);
      if (words.startsWith('fail')) throw new ToolError(`It failed after ${echoed.length}.5 ms.`);
      return words;
    },
  });
  const task: Task<unknown> = {
    role: 'planner',
    system: 'You answer questions.',
    tools: [echoTool],
    result: z.object({ answer: z.int() }),
    briefing: 'A question.',
    instruction: 'Answer it.',
  };

  return {
    requests: models.requests,
    /** The bodies as they were sent, for Responses and Chat Completions. */
    sent: models.sent ?? [],
    charges,
    notes,
    echoed,
    run: (more: Partial<Task<unknown>> = {}) => agent.run({ ...task, ...more }),
    spent: () => charges.reduce((sum, { usd }) => sum + usd, 0),
    /** The last turn of a request, as JSON. */
    told: (request: number) => JSON.stringify(models.requests.at(request)?.body.messages.at(-1)),
  };
}
