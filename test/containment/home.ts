// A user's home with real toolchains copied into it, in which the built command line proves a fix in the sandbox.
import { execFileSync, spawnSync } from 'node:child_process';
import { cpSync, mkdirSync, realpathSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { expect } from 'vitest';
import { findProgram } from '../../src/workspace/sandbox/prerequisites.ts';
import { checkoutAt, type Files, GIT_ONLY, newRepository, PRODUCT, temporaryFolder } from '../unit/workspace/clone.ts';

const NOBODY = 65534;
/** Root of a user namespace cannot become anybody else, and is not root on the machine in the first place. */
const canSwitchUser = () => spawnSync('true', { uid: NOBODY, gid: NOBODY }).status === 0;
export const USERS = ['the current user', ...(canSwitchUser() ? ['a user who is not root'] : [])];

export function programOnPath(name: string): string {
  const found = findProgram(name, process.env);
  if (!found) throw new Error(`This test needs ${name} on the PATH.`);
  return realpathSync(found);
}

export interface Fix {
  base: Files;
  /** The fix with its test. */
  change: Files;
  test: string;
  /** Folders of the home that go first on the PATH. */
  path: string[];
  variables?: Record<string, string>;
}

export function makeHome(user: string) {
  const disk = temporaryFolder();
  const home = checkoutAt(join(disk, 'home'));
  const at = (path: string) => join(home.root, path);
  home.write({ 'Documents/notes.txt': 'dummy-secret', 'code/other/.env': 'dummy-secret' });

  function copy(from: string, to: string, leftOut = /^$/) {
    cpSync(from, at(to), { recursive: true, dereference: true, filter: (path) => !leftOut.test(path) });
  }

  /** Copies a program into a prefix, with the libraries of its own that it loads. */
  function install(program: string, prefix: string, name = basename(program)) {
    copy(program, `${prefix}/bin/${name}`);
    const libraries = spawnSync('ldd', [program], { encoding: 'utf8' }).stdout?.match(/(?<==> )\/\S+/g) ?? [];
    for (const library of libraries.filter((path) => !/^\/(usr\/)?lib/.test(path))) {
      copy(library, `${prefix}/lib/${basename(library)}`);
    }
  }

  function prove({ base, change, test, path, variables }: Fix) {
    const repository = newRepository(base);
    repository.git('switch', '--quiet', '--create', 'topic');
    repository.commit(change);
    cpSync(repository.root, at('code/project'), { recursive: true });
    // Another user may not be able to read this checkout.
    for (const part of ['bin', 'dist', 'package.json']) copy(join(PRODUCT, part), `fix-issue/${part}`);
    for (const name of ['bwrap', 'socat']) install(programOnPath(name), 'tools', name);
    install(process.execPath, '.nvm/versions/node/current', 'node');
    mkdirSync(join(disk, 'tmp'));
    const ids = user === USERS[0] ? {} : { uid: NOBODY, gid: NOBODY };
    if (ids.uid) execFileSync('chown', ['-hR', `${NOBODY}:${NOBODY}`, disk]);

    const inside = `test "$(id -u)" = ${ids.uid ?? process.getuid?.()} -a ! -e ~/Documents -a ! -e ~/code/other || exit 127`;
    const PATH = [...path.map(at), at('tools/bin'), dirname(programOnPath('git')), '/usr/bin', '/bin'].join(':');
    const ran = spawnSync(
      at('.nvm/versions/node/current/bin/node'),
      [at('fix-issue/bin/fix-issue.js'), 'prove', '--base', 'main', '--json', '--test', `${inside}; ${test}`],
      {
        ...ids,
        cwd: at('code/project'),
        env: { ...GIT_ONLY, PATH, HOME: home.root, TMPDIR: join(disk, 'tmp'), ...variables },
        encoding: 'utf8',
      },
    );
    expect(ran.stdout, ran.stderr).toMatch(/^\{/);
    return JSON.parse(ran.stdout);
  }

  return { at, write: home.write, copy, install, prove };
}
