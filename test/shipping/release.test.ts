import { execFileSync, spawnSync } from 'node:child_process';
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { GIT_ONLY, PRODUCT, temporaryFolder } from '../unit/workspace/clone.ts';

test('a release moves the lightweight major tag, forwards only', () => {
  const [origin, cwd] = [temporaryFolder(), temporaryFolder()];
  const options = { cwd, env: GIT_ONLY, encoding: 'utf8', stdio: 'pipe' } as const;
  const git = (...args: string[]) =>
    execFileSync('git', ['-c', 'user.name=Test', '-c', 'user.email=test@example.com', ...args], options).trim();
  git('init', '--bare', origin);
  git('clone', origin, '.');
  const publish = (version: string, ...flags: string[]) => {
    writeFileSync(join(cwd, 'package.json'), JSON.stringify({ version }));
    git('add', '.');
    git('commit', '-m', version);
    git('tag', ...flags, `v${version}`);
    git('push', 'origin', `v${version}`);
    return git('rev-parse', 'HEAD');
  };
  const release = (tag: string) => {
    const { status, stdout, stderr } = spawnSync(
      process.execPath,
      [join(PRODUCT, 'scripts/release.mjs'), tag],
      options,
    );
    return `${status} ${status === 0 ? stdout : stderr}`;
  };
  // An annotated tag would give the id of its own object.
  const v1 = () => git('-C', origin, 'rev-parse', 'refs/tags/v1');

  const first = publish('1.9.0');
  git('tag', '-m', 'By hand', 'v1');
  git('push', 'origin', 'v1');
  expect([release('v1.9.0'), v1()]).toEqual(['0 v1 is now v1.9.0.\n', first]);
  const second = publish('1.10.0');
  expect([release('v1.10.0'), v1()]).toEqual(['0 v1 is now v1.10.0.\n', second]);

  publish('1.9.1');
  expect(release('v1.9.1')).toMatch(/^0 v1 stays where it is, since v1.10.0 is newer/);
  expect(release('v1.11.0')).toMatch(/^1 package.json says 1.9.1/);
  expect(release('v1.11.0-rc.1')).toMatch(/^1 .* is no release/);
  publish('1.11.0', '-m', 'Annotated');
  expect(release('v1.11.0')).toMatch(/^1 v1.11.0 is annotated/);
  publish('1.12.0');
  git('commit', '--allow-empty', '-m', 'Later');
  expect(release('v1.12.0')).toMatch(/^1 origin has no tag v1.12.0 at the commit/);
  publish('1.13.0');
  mkdirSync(join(origin, 'hooks'), { recursive: true });
  writeFileSync(join(origin, 'hooks/pre-receive'), '#!/bin/sh\nexit 1\n', { mode: 0o755 });
  expect(release('v1.13.0')).toMatch(/^1 .*v1 could not be moved.*RELEASE_TOKEN/s);
  expect(v1()).toBe(second);
});

test('the example names the tag that this version makes', () => {
  const { version } = JSON.parse(readFileSync(join(PRODUCT, 'package.json'), 'utf8'));
  expect(readFileSync(join(PRODUCT, 'examples/fix-issue.yml'), 'utf8')).toContain(`.yml@v${version.split('.')[0]}\n`);
});

test('the root action has what the Marketplace asks for', () => {
  const { name, author, description, branding } = parse(readFileSync(join(PRODUCT, 'action.yml'), 'utf8'));
  for (const field of [name, author, description, branding.icon, branding.color]) expect(field).toMatch(/\w/);
  expect(description.length).toBeLessThan(125);
});
