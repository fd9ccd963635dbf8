import { expect, test, vi } from 'vitest';
import { registerLocalPaths } from '../../../src/cli/project/local-paths.ts';
import { ledgerJson } from '../../../src/core/ledger/format.ts';
import type { Forge } from '../../../src/forge/forge.ts';
import { withLocalPathsRemoved } from '../../../src/forge/without-local-paths.ts';
import { codeBlock, commitText, inline, prose } from '../../../src/text/escape.ts';
import { registerLocalPath, withoutLocalPaths } from '../../../src/text/local-paths.ts';
import { toolsOn } from '../agent/tools-on.ts';

const HOME = '/home/_zoë @work';
const CLONE = '/srv/secret-client/linked';
const temporary = process.env.TMPDIR;
vi.stubEnv('TMPDIR', '/tmp');
registerLocalPaths({ clone: CLONE, stateFolder: '/srv/secret-client/main/.git/fix-issue' }, { HOME });
vi.stubEnv('TMPDIR', temporary);

test.each([
  [`at f (${CLONE}/src/a.js:1:2)`, 'at f (./src/a.js:1:2)'],
  ['/srv/secret-client/main/.git/fix-issue/store/x.log', '.git/fix-issue/store/x.log'],
  ['see /srv/secret-client/main.', 'see ..'],
  [`cc -I${HOME}/include`, 'cc -I~/include'],
  [`file://${encodeURI(HOME)}/a.mjs`, 'file://~/a.mjs'],
  ['/tmp/fix-issue-0a1b2c3d/tree/a.js', '$TMPDIR/tree/a.js'],
])('%s is posted as %s', (text, posted) => {
  expect(withoutLocalPaths(text)).toBe(posted);
});

test('a path is found however it has been escaped', () => {
  const text = `one\n${HOME}/a and ${CLONE}`;
  for (const written of [inline(text), prose(text), codeBlock(text), ledgerJson({ text })]) {
    expect(withoutLocalPaths(written)).not.toMatch(/home|work|secret/);
  }
  expect(commitText(text)).toBe('one\n~/a and .');
});

test('other paths and addresses stay', () => {
  const text = `/tmp/cache /tmp/.X99-lock /usr/lib/x ${CLONE}-2/a https://example.com${CLONE} docs${CLONE}`;
  expect(withoutLocalPaths(text)).toBe(text);
});

test("a person's own text in a pull request stays", async () => {
  const theirs = `I ran it in ${CLONE}.`;
  const bodies: string[] = [];
  const forge = {
    readPull: async () => ({ body: `${theirs}\nold` }),
    editPull: async (_number: number, body: string) => void bodies.push(body),
  } as Forge;
  await withLocalPathsRemoved(forge).editPull(2, `${theirs}\n${CLONE}/a failed`);
  expect(bodies).toEqual([`${theirs}\n./a failed`]);
});

test("every part of a forge is covered, except the file to which CI's log is saved", async () => {
  const sent: unknown[] = [];
  const send = async (...given: unknown[]) => void sent.push(...given);
  const forge = withLocalPathsRemoved({ tracker: { openIssue: send }, ci: { saveLog: send } } as Forge);
  await forge.tracker.openIssue({ title: `${CLONE}/a failed` });
  await forge.ci.saveLog({ run: 1 }, `${CLONE}/ci.log`);
  expect(sent).toEqual([{ title: './a failed' }, { run: 1 }, `${CLONE}/ci.log`]);
});

test('a file that gains a path of the machine is not committed', async () => {
  const { write, use } = await toolsOn({ snapshot: 'a\n' });
  const commit = () => use('commit', { message: 'Update it', paths: ['snapshot'] });
  write({ snapshot: `at ${CLONE}/a.js\n` });
  expect(await commit()).toContain('A path of this machine was added to snapshot');
  write({ snapshot: 'at /usr/lib/a.js\n' });
  expect(await commit()).toContain('Committed');
});

test("a path that names nobody, and a file's own name, do not hold up a commit", async () => {
  registerLocalPath('/home/user', '~');
  const path = `${CLONE.slice(1)}/a.test.js`;
  const { write, use } = await toolsOn({ snapshot: 'a\n' });
  write({ [path]: "expand('~/a', '/home/user'); isHidden('/tmp/.a');\n" });
  expect(await use('commit', { message: 'Test it', paths: [path] })).toContain('Committed');
});
