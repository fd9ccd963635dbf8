import { readFileSync, writeFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { scrub } from '../../../../src/workspace/setup-env/scrub.ts';
import { temporaryFolder } from '../clone.ts';

test('a secret is overwritten in a large file, also where it lies across two pieces', async () => {
  const folder = temporaryFolder();
  const secret = 'dummy-secret-1234';
  const withText = (text: string) => {
    const bytes = Buffer.alloc(65 * 2 ** 20, '.');
    for (const at of [0, 4 * 2 ** 20 - 5, bytes.length - text.length]) bytes.write(text, at);
    return bytes;
  };
  writeFileSync(`${folder}/large`, withText(secret), { mode: 0o444 });
  await scrub({ secrets: [secret], since: 0, folders: [folder] });
  expect(readFileSync(`${folder}/large`).equals(withText('x'.repeat(secret.length)))).toBe(true);
});
