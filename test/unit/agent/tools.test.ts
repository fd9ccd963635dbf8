import { existsSync, readdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { MAX_TOOL_OUTPUT } from '../../../src/agent/tools/tool.ts';
import { cutMiddle } from '../../../src/text/cut.ts';
import { png } from '../../support/png.ts';
import { checkoutAt, temporaryFolder } from '../workspace/clone.ts';
import { agentOn, RESULT, SUBMIT } from './conversation.ts';
import { toolsOn } from './tools-on.ts';

describe('confinement', () => {
  test('no path leads out of the checkout or into .git', async () => {
    const { root, use } = await toolsOn({ 'src/a.txt': 'inside\n' });
    const outside = checkoutAt(temporaryFolder());
    outside.write({ 'private.txt': 'OUTSIDE\n' });
    const links = {
      folder: outside.root,
      file: join(outside.root, 'private.txt'),
      dangling: join(outside.root, 'new'),
      g: '.git',
    };
    for (const [name, target] of Object.entries(links)) symlinkSync(target, join(root, name));

    const upward = `src/../../${outside.root.split('/').at(-1)}/private.txt`;
    const paths = [upward, links.file, 'folder/private.txt', 'folder/new/deep.txt', 'file', 'dangling'];
    for (const path of [...paths, '.git/config', 'src/../.GIT/config', 'g/config', 'src/.git/hooks/x', 'a\0b']) {
      expect(await use('read', { path }), path).toMatch(/^refused/);
      expect(await use('write', { path, content: 'x' }), path).toMatch(/^refused/);
      expect(await use('edit', { path, old: 'OUTSIDE', new: 'x' }), path).toMatch(/^refused/);
    }
    for (const path of [undefined, ...paths, 'folder', '.git', '.git/config', 'g/config', '../*/private.txt']) {
      expect(await use('grep', { pattern: 'OUTSID.|filemod.', path }), path).not.toMatch(/OUTSIDE|filemode/);
    }
    expect(await use('glob', { pattern: '**' })).not.toMatch(/private|config/);
    expect([readdirSync(outside.root), outside.read('private.txt')]).toEqual([['private.txt'], 'OUTSIDE\n']);
    expect(await use('read', { path: join(root, 'src/a.txt') })).toBe('1\tinside');
  });

  test('protected files can be read but not written, even through a link', async () => {
    const { root, use } = await toolsOn({ '.github/workflows/ci.yml': 'on: push\n' });
    symlinkSync('.github/workflows', join(root, 'flows'));
    for (const path of [
      '.github/workflows/ci.yml',
      'flows/new.yml',
      '.GitHub/fix-issue.yml',
      '.github/actions/fix-issue-setup/action.yml',
    ]) {
      expect(await use('write', { path, content: 'x' }), path).toContain('is protected');
    }
    expect(await use('read', { path: '.github/workflows/ci.yml' })).toBe('1\ton: push');
    expect(await use('write', { path: '.github/FUNDING.yml', content: 'x' })).toBe('Written.');
  });

  test('$TMPDIR is one place for every tool, and logs are only for reading', async () => {
    const { root, use, logs } = await toolsOn({ a: '' });
    await use('write', { path: '$TMPDIR/try.txt', content: 'tried\n' });
    expect(await use('read', { path: '$TMPDIR/try.txt' })).toBe('1\ttried');
    expect(await use('shell', { command: 'cat "$TMPDIR/try.txt"' })).toBe('tried\n[exit 0]');
    expect(existsSync(join(root, '$TMPDIR'))).toBe(false);
    expect(await use('write', { path: join(logs, 'x.log'), content: '' })).toContain('outside the checkout');
  });

  test('system errors go back to the model', async () => {
    const { tools } = await toolsOn({ a: '' });
    const calls = [
      { tool: 'write', input: { path: 'a/b', content: '' } },
      { tool: 'grep', input: { pattern: '(' } },
      { tool: 'grep', input: { pattern: 'a\0' } },
      { tool: 'commit', input: { message: 'x', paths: ['a\0'] } },
      { tool: 'read', input: { path: 'x'.repeat(5000) } },
    ];
    const agent = await agentOn([calls, SUBMIT]);
    expect(await agent.run({ tools })).toEqual(RESULT);
    expect(agent.told(1).match(/"is_error":true/g)).toHaveLength(calls.length);
  });
});

describe('editing', () => {
  test('a file keeps its line endings', async () => {
    const { use, read } = await toolsOn({ dos: 'one\r\ntwo\r\nthree', mixed: 'a\r\nb\nc\n', whole: 'x\r\n' });
    expect(await use('read', { path: 'dos' })).toBe('1\tone\n2\ttwo\n3\tthree');
    await use('edit', { path: 'dos', old: 'one\ntwo', new: '1\n2' });
    await use('edit', { path: 'dos', old: 'three', new: '3\n$&' });
    await use('edit', { path: 'mixed', old: 'b\nc', new: 'B\nC' });
    await use('write', { path: 'whole', content: 'y\nz\n' });
    expect(['dos', 'mixed', 'whole'].map(read)).toEqual(['1\r\n2\r\n3\r\n$&', 'a\r\nB\nC\n', 'y\r\nz\r\n']);
  });

  test('an edit that is absent, ambiguous or would damage the file is refused', async () => {
    const { use, read } = await toolsOn({ a: 'x x\n', latin: Buffer.from('caf\xe9 x', 'latin1') });
    expect(await use('edit', { path: 'a', old: 'y', new: 'z' })).toContain('is not in the file');
    expect(await use('edit', { path: 'a', old: 'x', new: 'z' })).toContain('is there 2 times');
    expect(await use('edit', { path: 'latin', old: 'x', new: 'ß' })).toContain('is not UTF-8');
    await use('edit', { path: 'a', old: 'x', new: 'z', all: true });
    expect(read('a')).toBe('z z\n');
  });

  test('a failed edit shows the nearest match, without secrets', async () => {
    const source =
      'const url = "postgres://app:letmein@db/app";\nfunction mean(values) {\n\treturn sum(values) / values.length;\n}\n';
    const { use } = await toolsOn({ a: `${'const other = sum(rest);\n'.repeat(100)}${source}` });
    const edit = (old: string) => use('edit', { path: 'a', old, new: '' });
    expect(await edit('function mean(values) {\n  return sum(values)')).toMatch(
      /only in white space:\n102\tfunction mean\(values\) {\n103\t\treturn sum[^\n]*$/,
    );
    expect(await edit('values.lenght')).toMatch(/The nearest match:\n103\t[^\n]*$/);
    expect(await edit('let url = "postgres://app:')).toContain('101\tconst url = "postgres://app:[REDACTED]@db/app";');
    expect(await edit('class Histogram')).toContain('Nothing in it is like that');
  });

  test('the placeholder for a hidden password is never written over it', async () => {
    const { use, read } = await toolsOn({ env: 'DB=postgres://app:letmein@db/app\nPOOL=1\n' });
    const seen = 'DB=postgres://app:[REDACTED]@db/app';
    expect(await use('read', { path: 'env' })).toContain(seen);
    expect(await use('write', { path: 'env', content: `${seen}\nPOOL=2\n` })).toContain('Edit around it');
    expect(await use('edit', { path: 'env', old: `${seen}\nPOOL=1`, new: '' })).toContain('Edit around it');
    await use('edit', { path: 'env', old: 'POOL=1', new: 'POOL=2' });
    expect(read('env')).toBe('DB=postgres://app:letmein@db/app\nPOOL=2\n');
  });
});

test('`read` shows an image, and neither a damaged one nor too many end the conversation', async () => {
  const shot = png(40, 30);
  const { tools } = await toolsOn({ 'shot.dat': shot, 'damaged.png': shot.subarray(0, 60), 'wide.png': png(9000, 1) });
  const read = (path: string) => ({ tool: 'read', input: { path } });
  const turns = [[read('shot.dat'), read('wide.png')], [read('damaged.png')], Array(20).fill(read('shot.dat')), SUBMIT];
  const agent = await agentOn(turns);
  expect(await agent.run({ tools })).toEqual(RESULT);
  expect(agent.told(1)).toContain(`"media_type":"image/png","data":"${shot.toString('base64')}"`);
  expect(agent.told(1)).toContain('wide.png is 9000 by 1 pixels');
  expect(agent.told(3)).toContain('refused an image');
  expect(agent.told(4).match(/no room for that image/g)).toHaveLength(1);
});

describe('much text', () => {
  test('a long file comes in parts, and a long list is cut with a count', async () => {
    const long = Array.from({ length: 5000 }, (_, index) => `line ${index + 1} ${'.'.repeat(60)}\n`).join('');
    const { use } = await toolsOn({ long, wide: 'x'.repeat(100_000), binary: Buffer.from([1, 0, 2]) });
    const first = await use('read', { path: 'long' });
    expect(first.length).toBeLessThan(MAX_TOOL_OUTPUT);
    expect(first).toMatch(/\n(\d+)\tline \1 \.{60}\n\[lines 1-\1 of 5000]$/);
    expect(await use('read', { path: 'long', from: 5000 })).toMatch(/^5000\tline 5000 \.+$/);
    expect(await use('read', { path: 'wide' })).toMatch(/^1\tx{999}…$/);
    expect(await use('read', { path: 'binary' })).toContain('is binary');
    expect(await use('grep', { pattern: 'line \\d+' })).toMatch(/\[47\d\d more matches in long]$/);
  });

  test('a search ends when it has found far more than can be shown, and a huge line hides no later one', async () => {
    const { use } = await toolsOn({ 'a.min.js': `needle${'x'.repeat(3e6)}\n`, b: 'needle\n'.repeat(250_000) });
    const found = await use('grep', { pattern: 'needle' });
    expect(found).toMatch(/^a\.min\.js:1:needlex+…\nb:1:needle\n.*\n\[the search stopped early, .*]$/s);
  });

  test('an output of several pieces is counted, cut and read as one text', async () => {
    const { use } = await toolsOn({ a: '' });
    const whole = Array.from({ length: 300_000 }, (_, index) => index + 1).join('\n');
    const command = `seq -f %.0f 300000 | awk '{ print $0 "\\r" }'; yes '' | head -n 30000; true`;
    const [shown, path] = (await use('shell', { command })).split(/\n\[exit 0; the whole output is in |]$/);
    expect(shown).toBe(cutMiddle(whole, 12_000));
    const read = await use('read', { path, from: 299_999, lines: 3 });
    expect(read).toBe('299999\t299999\n300000\t300000\n300001\t\n[lines 299999-300001 of 330000]');
  });

  test('searches find new files and leave out ignored ones', async () => {
    const { use, write } = await toolsOn({ '.gitignore': 'out/\n', 'src/a.py': 'needle\n', 'b.js': 'needle\n' });
    write({ 'src/new.py': 'needle\n', 'out/c.py': 'needle\n' });
    expect((await use('glob', { pattern: '*.py' })).split('\n').sort()).toEqual(['src/a.py', 'src/new.py']);
    for (const path of ['*.py', 'src', './src/', '*.{py,rb}']) {
      expect(await use('grep', { pattern: 'needle', path }), path).toBe('src/a.py:1:needle\nsrc/new.py:1:needle');
    }
  });

  test("a command's long output keeps its head and tail, and the rest can be read", async () => {
    const { use } = await toolsOn({ a: '' });
    const output = await use('shell', { command: 'seq 20000; exit 3' });
    expect(output).toMatch(/^refused: 1\n2\n.*characters omitted.*\n20000\n\[exit 3; the whole output is in /s);
    const path = /is in (.+)]$/.exec(output)?.[1];
    expect(await use('read', { path, from: 10_000, lines: 1 })).toMatch(/^10000\t10000\n/);
    expect(await use('shell', { command: 'sleep 600', seconds: 1 })).toBe('refused: [timed out]');
  });
});
