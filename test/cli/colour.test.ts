import { expect, test, vi } from 'vitest';
import { Terminal } from '../../src/cli/terminal/index.ts';

test.each([
  [true, {}, true],
  [true, { NO_COLOR: '1' }, false],
  [true, { TERM: 'dumb' }, false],
  [false, {}, false],
])('a terminal (%s) with %j gets colour: %s', (isTTY, environment, coloured) => {
  let written = '';
  const stream = { isTTY, write: (text: string) => (written += text) } as unknown as typeof process.stdout & { fd: 2 };
  const spy = vi.spyOn(process, 'stderr', 'get').mockReturnValue(stream);
  const terminal = new Terminal(environment, true);
  terminal.progress.warn('Careful.');
  terminal.show('**Bold**');
  spy.mockRestore();
  expect([written.includes('Bold'), written.includes('\x1b[')]).toEqual([true, coloured]);
});
