import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { CommandLog } from '../../../../src/workspace/sandbox/command-log.ts';
import { temporaryFolder } from '../clone.ts';

const MB = 2 ** 20;

test.each([0, 10, MB, MB + 1, 2.5 * MB])('of %i bytes past the cap, the last megabyte is kept in order', (size) => {
  const path = `${temporaryFolder()}/log`;
  const rest = Buffer.alloc(size, 'abcdefg');
  const log = new CommandLog(path);
  log.write(Buffer.alloc(15 * MB));
  const reused = Buffer.alloc(50_000);
  for (let from = 0; from < size; from += reused.length) log.write(reused.subarray(0, rest.copy(reused, 0, from)));
  log.close();

  const gap = size > MB ? `\n[${size - MB} bytes of output dropped]\n` : '';
  const expected = Buffer.concat([Buffer.from(gap), rest.subarray(-MB)]);
  expect(
    readFileSync(path)
      .subarray(15 * MB)
      .equals(expected),
  ).toBe(true);
});
