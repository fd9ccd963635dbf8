import { mkdirSync, readdirSync, readlinkSync } from 'node:fs';
import { expect, test } from 'vitest';
import { FileRules } from '../../../../src/workspace/sandbox/file-rules.ts';
import { buildHome, seatbeltRules } from '../../../../src/workspace/sandbox/seatbelt.ts';
import { makeMachine } from './machine.js';

test('for macOS, the home is a folder of links and copies, and all but the system and what is shown is denied', () => {
  const { at, write, read, base } = makeMachine();
  write('home/Documents/notes.txt', 'dummy-secret');
  const view = new FileRules(at('repo'), at('home'));
  view.set(at('repo'), { kind: 'writable' });
  view.set(at('home/.nvm'), { kind: 'read-only' });
  view.set(write('home/.nvm/.env', 'dummy-secret'), { kind: 'hidden' });
  view.set(write('home/.npmrc', 'dummy-secret'), { kind: 'copy', content: Buffer.from('masked') });
  mkdirSync(at('private'));

  buildHome(view, at('private'));
  expect(readdirSync(at('private')).sort()).toEqual(['.npmrc', '.nvm']);
  expect([read('private/.npmrc'), readlinkSync(at('private/.nvm'))]).toEqual(['masked', at('home/.nvm')]);

  const rules = seatbeltRules(view, at('private'));
  const paths = (entries: unknown) => (entries as { path: string }[]).map(({ path }) => path);
  expect(paths(rules.denyRead).filter((path) => base.startsWith(`${path}/`))).toHaveLength(1);
  expect(paths(rules.denyRead)).toContain(at('home/.nvm/.env'));
  expect(paths(rules.denyRead)).not.toContain('/usr');
  expect(paths(rules.allowRead).filter((path) => path.startsWith(base))).toEqual(
    ['repo', 'private', 'home/.nvm'].map(at),
  );
  expect(paths(rules.allowWrite)).toEqual(['repo', 'private'].map(at));
});
