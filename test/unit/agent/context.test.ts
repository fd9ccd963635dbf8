import { expect, test } from 'vitest';
import type { Answer, RequestBody } from '../../support/messages/index.ts';
import { agentOn, echo, RESULT, SUBMIT } from './conversation.ts';

const TOO_LONG = {
  fault: 'http',
  status: 400,
  message: 'prompt is too long: 1000001 tokens > 1000000 maximum',
} as const;
const NOTES = [{ text: 'I echoed one.' }];
const textOf = (body: RequestBody) => JSON.stringify(body.messages);

test.each<Answer>([TOO_LONG, { stopReason: 'model_context_window_exceeded', blocks: echo('cut') }])(
  'a full context is summarised, and the work carries on from that: %j',
  async (full) => {
    const agent = await agentOn([echo('one'), echo('two'), full, NOTES, echo('three'), SUBMIT]);
    expect(await agent.run()).toEqual(RESULT);
    expect(agent.echoed).toEqual(['one', 'two', 'three']);
    const [asked, afresh] = [agent.requests[3].body, agent.requests[4].body];
    expect(textOf(asked)).toMatch(/"one".*call no tool/);
    expect(textOf(asked)).not.toContain('"two"');
    expect(afresh.messages).toHaveLength(5);
    expect(textOf(afresh)).toMatch(/A question\..*Answer it\./);
    expect(afresh.messages[4].content[0]).toMatchObject({
      type: 'tool_result',
      content: expect.stringMatching(/I echoed one\..*echo {"words":"two"}/s),
    });
    expect(agent.notes).toContain('the context is full; carrying on from a summary');
  },
);

test('more turns are dropped until the summary fits, a second summary sees the first, and calls sent in place of one are not run', async () => {
  const steps = [...'abcdef'].map(echo);
  const agent = await agentOn([
    ...steps,
    TOO_LONG,
    TOO_LONG,
    echo('x'),
    NOTES,
    echo('g'),
    TOO_LONG,
    [{ text: 'Second.' }],
    SUBMIT,
  ]);
  expect(await agent.run()).toEqual(RESULT);
  expect(agent.echoed.join('')).toBe('abcdefg');
  expect(agent.told(10).match(/echo /g)).toHaveLength(4);
  expect(textOf(agent.requests[12].body)).toContain('I echoed one.');
  expect(textOf(agent.requests[13].body)).not.toContain('I echoed one.');
});

test.each<[string, Answer[]]>([
  ['nothing makes room', [echo('one'), echo('two'), TOO_LONG]],
  ['not even the summary fits', [echo('one'), TOO_LONG, NOTES, TOO_LONG]],
])('the work stops with its cause when %s', async (_name, answers) => {
  const agent = await agentOn(answers);
  await expect(agent.run()).rejects.toMatchObject({
    reason: 'model',
    message: expect.stringContaining('has outgrown'),
  });
  expect(agent.requests.length).toBeLessThanOrEqual(5);
});

test('a summary that every model refuses stops the work as a refusal', async () => {
  const agent = await agentOn([echo('one'), TOO_LONG, { fault: 'refusal' }]);
  await expect(agent.run()).rejects.toMatchObject({ code: 'model-refused' });
});
