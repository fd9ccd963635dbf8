import { expect, test } from 'vitest';
import { ENCODINGS } from '../support/encodings.ts';
import { newRepository } from '../unit/workspace/clone.ts';
import { fixIssue, scriptedModels } from './terminal.ts';

const encode = ENCODINGS['UTF-16BE'];

test('every command reads a configuration in UTF-16, and finds the same mistake in it', async () => {
  const project = newRepository({ '.github/fix-issue.yml': encode('sandbox: none\r\nbudgét: 3\r\n') });
  project.git('switch', '--quiet', '--create', 'change');
  project.commit({ 'a.test.js': '\n' });
  const commands = [
    ['inspect', 'config', '.github/fix-issue.yml'],
    ['prove', '--base', 'main', '--test', 'true'],
    ['review', '--base', 'main'],
    ['run', 'It is wrong', '--local'],
  ];
  const { env } = await scriptedModels();
  for (const command of commands) {
    const { said } = await fixIssue(command, { cwd: project.root, env });
    expect.soft(said, command[0]).toMatch(/line 2: "budgét" is not a setting/);
  }
});

test('a log in UTF-16 gives the digest of the same log in UTF-8', async () => {
  const log = 'ok 1\r\nFAIL größe.test.js\r\nAssertionError: é is not e\r\n';
  const { root } = newRepository({ wide: encode(log), plain: log });
  const digestOf = async (file: string) => (await fixIssue(['inspect', 'log', file], { cwd: root })).stdout;
  expect(await digestOf('wide')).toBe(await digestOf('plain'));
  expect(await digestOf('plain')).toContain('größe');
});
