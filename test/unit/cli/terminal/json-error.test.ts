import { expect, test } from 'vitest';
import { Terminal } from '../../../../src/cli/terminal/index.ts';
import { jsonWithoutResult } from '../../../../src/cli/terminal/json-error.ts';
import { Stop, stopRecord } from '../../../../src/core/stop.ts';

test.each([
  ['prove', { verdict: 'not-proven' }],
  ['review', { complete: false, clean: false, findings: [], cost: 0 }],
  ['doctor', { healthy: false, lines: [] }],
  ['init', {}],
])('a mistake in `%s --json` has the shape of that command', (command, shape) => {
  const stop = stopRecord(new Stop('usage', 'There is no such flag.', 'See `--help`.'));
  expect(jsonWithoutResult(new Terminal({}, true), command, stop)).toEqual({
    ...shape,
    error: expect.objectContaining({ reason: 'usage' }),
  });
});
