import { execFileSync } from 'node:child_process';
import { existsSync, readFileSync, realpathSync } from 'node:fs';
import { join, relative } from 'node:path';
import { expect, test } from 'vitest';
import { GIT_ONLY, PRODUCT, temporaryFolder } from '../unit/workspace/clone.ts';
import { fixIssue, localProject, pathOf } from './terminal.ts';

// A git URL gets the files that `npm pack` does, and the registry cannot be reached from here.
test('installed from a git URL, the package runs `run`, and `demo` even without the sandbox', async () => {
  const [repository, prefix] = [temporaryFolder(), temporaryFolder()];
  const env = { ...GIT_ONLY, HOME: temporaryFolder() };
  const run = (program: string, ...args: string[]) => execFileSync(program, args, { cwd: prefix, env, stdio: 'pipe' });
  const git = (...args: string[]) =>
    run('git', '-C', PRODUCT, '--git-dir', repository, '--work-tree', PRODUCT, ...args);
  run('git', 'init', '--bare', repository);
  // Packing the bundle would take most of this test's time.
  git('config', 'core.compression', '0');
  git('config', 'pack.window', '0');
  git('add', '--', '.', ':!test', ':!src', ':!docs', ':!.tool[s]');
  git('-c', 'user.name=Test', '-c', 'user.email=test@example.com', 'commit', '-m', 'The working tree');
  run('npm', 'install', '--global', '--allow-git=all', '--offline', '--prefix', prefix, `git+file://${repository}`);

  const home = join(prefix, 'lib/node_modules/fix-issue');
  const needed = [
    'LICENSE',
    'dist/licenses.txt',
    'config.schema.json',
    'examples/fix-issue.yml',
    '.github/workflows/fix-issue.yml',
  ];
  expect(needed.filter((file) => !existsSync(join(home, file)))).toEqual([]);
  const script = relative(PRODUCT, realpathSync(join(prefix, 'bin/fix-issue')));
  const demo = await fixIssue(['demo'], { script, env: { PATH: pathOf('git', 'bash', 'sh', 'env', 'node', 'npm') } });
  expect(demo.code, demo.said).toBe(0);
  expect(demo.said).toMatch(/replies are scripted.*runs without the sandbox.*the change is ready/);
  // The demo has been through every stage, so the plan is enough here.
  const planned = await (await localProject()).run([], { script });
  expect(planned.stdout, planned.said).toContain('Plan: Fix the mean');
});

test('package.json has no script for which npm would build a git dependency', () => {
  const { scripts } = JSON.parse(readFileSync(join(PRODUCT, 'package.json'), 'utf8'));
  expect(Object.keys(scripts).filter((name) => /^(build|prepare|prepack|(pre|post)?install)$/.test(name))).toEqual([]);
});
