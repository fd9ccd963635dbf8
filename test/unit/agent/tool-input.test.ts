import { expect, test } from 'vitest';
import { tool } from '../../../src/agent/tools/tool.ts';
import { Submission } from '../../../src/core/results/index.ts';

const submit = tool({
  name: 'submit',
  description: '',
  input: Submission,
  run: async (input) => JSON.stringify(input),
});
const REPORT = { summary: 'Done.', rootCause: null, leftOut: null };

test('an unknown parameter is refused at any depth, with the right ones', async () => {
  await expect(submit.call({ ...REPORT, is_partial: true })).rejects.toThrow(
    /Unknown parameter: is_partial\. The parameters are: summary, .*partial/,
  );
  await expect(submit.call({ ...REPORT, addedChecks: [{ name: 'a', run: 'b', dir: 'c' }] })).rejects.toThrow(
    /in addedChecks\[0]: dir\. The parameters are: name, run, .*cwd/,
  );
  await expect(submit.call({ text: 'Done.', rootCause: null, leftOut: null })).rejects.toThrow(/: text\..*at summary/s);
  expect(JSON.parse(await submit.call({ ...REPORT, partial: true }))).toEqual({ ...REPORT, partial: true });
});

test('null is absent for an optional parameter, and refused for a required one', async () => {
  const given = { ...REPORT, partial: null, setup: null, addedChecks: [{ name: 'a', run: 'b', cwd: null }] };
  expect(JSON.parse(await submit.call(given))).toEqual({ ...REPORT, addedChecks: [{ name: 'a', run: 'b' }] });
  await expect(submit.call({ ...REPORT, summary: null })).rejects.toThrow(/at summary/);
});
