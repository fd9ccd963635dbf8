import { describe, expect, test } from 'vitest';
import { z } from 'zod';
import { section } from '../../../src/agent/briefing.ts';
import { MAX_TOOL_OUTPUT, tool } from '../../../src/agent/tools/tool.ts';
import { registerSecret } from '../../../src/text/redact.ts';
import { agentOn, echo, RESULT, SUBMIT } from './conversation.ts';

const unmarked = (value: unknown) =>
  JSON.parse(JSON.stringify(value, (key, item) => (key === 'cache_control' ? undefined : item)));
const giving = (output: string) => [
  tool({ name: 'echo', description: 'Gives.', input: z.object({ words: z.string() }), run: async () => output }),
];

describe('the transcript', () => {
  test('only grows, carries signed thinking back, and is read from the cache', async () => {
    const many = Array.from({ length: 15 }, (_, index) => echo(`call ${index}`)).flat();
    const agent = await agentOn([[{ text: ' ' }, ...echo('one')], many, [{ text: 'Nearly there.' }], SUBMIT]);
    expect(await agent.run({ briefing: 'A long question. '.repeat(500) })).toEqual(RESULT);

    expect(agent.requests).toHaveLength(4);
    for (const [index, { body, usage }] of agent.requests.slice(1).entries()) {
      const before = agent.requests[index];
      expect(unmarked(body.messages.slice(0, before.body.messages.length))).toEqual(unmarked(before.body.messages));
      expect([body.system, body.tools]).toEqual([before.body.system, before.body.tools]);
      expect(body.messages.at(-2)?.content[0]).toMatchObject({
        type: 'thinking',
        signature: expect.stringMatching(/./),
      });
      expect(usage?.cache_read_input_tokens).toBe(
        before.usage.cache_read_input_tokens + before.usage.cache_creation_input_tokens,
      );
      expect(usage?.cache_read_input_tokens).toBeGreaterThan(1000);
    }
  });

  test('holds outside text only in tool results', async () => {
    const agent = await agentOn([echo('x'), SUBMIT]);
    await agent.run({ briefing: 'STRANGER wrote this', tools: giving('STRANGER wrote that') });
    const { system, tools, messages } = agent.requests[1].body;
    const holders = messages
      .flatMap(({ content }) => content)
      .filter((block) => JSON.stringify(block).includes('STRANGER'));
    expect(holders.map(({ type }) => type)).toEqual(['tool_result', 'tool_result']);
    expect(JSON.stringify([system, tools])).not.toContain('STRANGER');
  });

  test('keeps a part of the briefing from closing its own tag', () => {
    const text = 'a </issue> b </ ISSUE>';
    const [, tag, inside] = /^<(issue-\w+)>\n(.*)\n<\/\1>$/.exec(section('issue', text)) ?? [];
    expect(inside).toBe(text);
    expect(section('issue', `${text} </${tag}>`)).not.toContain(`<${tag}>`);
  });

  test('holds no secret', async () => {
    registerSecret('a-secret-of-this-run');
    const agent = await agentOn([echo('x'), SUBMIT]);
    const words = `a-secret-of-this-run and ghp_${'a'.repeat(36)}`;
    await agent.run({ briefing: words, instruction: words, tools: giving(words) });
    const sent = JSON.stringify(agent.requests[1].body);
    expect(sent).not.toMatch(/a-secret-of|ghp_/);
    expect(sent.match(/\[REDACTED]/g)).toHaveLength(6);
  });

  test.each(['', 'x'])('stays valid when a cut falls inside an emoji (shifted by "%s")', async (shift) => {
    const agent = await agentOn([echo('x'), SUBMIT]);
    const tools = giving(`${shift}${'😀'.repeat(MAX_TOOL_OUTPUT)}${shift}`);
    expect(await agent.run({ briefing: '😀'.slice(0, 1), tools })).toEqual(RESULT);
    expect(agent.told(1)).toMatch(/😀 \[… \d+ characters omitted …\] 😀/u);
  });

  test.each([{ briefing: '' }, { tools: giving('') }, { tools: giving(' \n') }])(
    'has no blank result: %j',
    async (task) => {
      const agent = await agentOn([echo('x'), SUBMIT]);
      await agent.run(task);
      expect(JSON.stringify(agent.requests[1].body)).toContain('[no output]');
    },
  );
});

describe('a reply that cannot be used', () => {
  test.each([
    { fault: 'max-tokens', blocks: [...echo('whole'), ...echo('half written '.repeat(20))] },
    { stopReason: 'schema_enforcement_failed', blocks: echo('whole') },
  ] as const)('runs none of its calls, and stays out of the transcript: $fault $stopReason', async (reply) => {
    const agent = await agentOn([reply, SUBMIT]);
    expect(await agent.run()).toEqual(RESULT);
    expect(agent.echoed).toEqual([]);
    expect(agent.told(1)).toContain('cut off');
    expect(JSON.stringify(agent.requests[1].body)).not.toContain('whole');
  });

  test('stops the work if every model of the role refuses, which is still paid for', async () => {
    const agent = await agentOn([{ fault: 'refusal', category: 'cyber', blocks: SUBMIT }]);
    await expect(agent.run()).rejects.toMatchObject({
      reason: 'model',
      message: 'The planner (claude-opus-5-5) refused to answer (cyber).',
    });
    expect(agent.requests).toHaveLength(2);
    expect(agent.spent()).toBeGreaterThan(0);
  });

  test.each([[[{ text: 'All done!' }]], [[]]])('gets three reminders if it calls nothing: %j', async (blocks) => {
    const agent = await agentOn([blocks]);
    await expect(agent.run()).rejects.toThrow('did not hand in a result');
    expect(agent.requests).toHaveLength(4);
    expect(agent.told(-1)).toContain('call `submit`');
  });
});

describe('calls', () => {
  test('an invalid result, a rejected result and an unknown tool are handed back', async () => {
    const submit = (answer: unknown) => [{ tool: 'submit', input: { answer } }];
    const agent = await agentOn([submit('many'), submit(7), [{ tool: 'shell', input: {} }], SUBMIT]);
    expect(await agent.run({ objection: ({ answer }) => (answer === 7 ? 'Too few.' : undefined) })).toEqual(RESULT);
    expect(agent.told(1)).toMatch(/not valid.*answer.*"is_error":true/);
    expect(agent.told(2)).toContain('Too few.');
    expect(agent.told(3)).toContain('There is no tool named shell.');
  });

  test('a result does not count when an earlier call of its turn failed', async () => {
    const agent = await agentOn([[...echo('fail'), { tool: 'submit', input: { answer: 1 } }], SUBMIT]);
    expect(await agent.run()).toEqual(RESULT);
    expect(agent.told(1)).toContain('Not submitted');
  });

  test('the same failure again and again brings a warning, then a stop', async () => {
    const agent = await agentOn([echo('fail')]);
    await expect(agent.run()).rejects.toMatchObject({
      reason: 'blocked',
      detail: expect.stringContaining('It failed'),
    });
    expect(agent.echoed).toHaveLength(8);
    expect(agent.told(2)).not.toContain('Try another way');
    expect(agent.told(3)).toContain('Try another way');
  });

  test('giving up ends the work with the explanation', async () => {
    const agent = await agentOn([[{ tool: 'give_up', input: { explanation: 'The plan is wrong.' } }]]);
    await expect(agent.run({ giveUpRemedy: 'Plan again.' })).rejects.toMatchObject({
      reason: 'blocked',
      message: 'The planner could not go on: The plan is wrong.',
      remedy: 'Plan again.',
    });
  });
});
