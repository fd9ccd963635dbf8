// What the bundle holds in place of libraries that would slow every start. `import()` cannot put them off, since their
// callers are synchronous or not ours.
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

/** Each is a file of its own in dist/, which is read when one of its exports is first used. undici is for proxies. */
export const LOADED_ON_FIRST_USE = ['smol-toml', 'undici', 'unzip-stream', 'yaml'];

/**
 * The sandbox runtime imports node-forge for TLS interception, which we never turn on. The others serve the artifact
 * library's archiver for folders, globs and tar, and we give it one file to zip.
 */
const LEFT_OUT = ['node-forge', 'glob', 'readdir-glob', 'tar-stream'];

/** Copies of Node's own modules, made for browsers and older releases. */
const IN_NODE = { 'readable-stream': 'node:stream' };

export const fileOf = (library) => `${library}.cjs`;

const loading = (library) => `module.exports = new Proxy({}, {
  get: (_, name) => (name === '__esModule' ? undefined : require('first-use:${library}')[name]),
});
`;

/** It can be taken apart, as its importer does on loading, but nothing of it can be called. */
const refusing = (library) => `module.exports = new Proxy(() => {}, {
  get: (_, name) => (name === '__esModule' ? undefined : module.exports),
  apply() {
    throw new Error('${library} is left out of the bundle.');
  },
});
`;

/** Writes the stubs. ncc has no aliases, but follows the `paths` of the tsconfig that is returned. */
export function writeStubs(folder) {
  mkdirSync(folder, { recursive: true });
  const paths = {};
  for (const library of [...LOADED_ON_FIRST_USE, ...LEFT_OUT]) {
    writeFileSync(join(folder, fileOf(library)), (LEFT_OUT.includes(library) ? refusing : loading)(library));
    paths[library] = [fileOf(library)];
  }
  const tsconfig = join(folder, 'tsconfig.json');
  writeFileSync(tsconfig, JSON.stringify({ compilerOptions: { baseUrl: '.', paths } }));
  const externals = LOADED_ON_FIRST_USE.map((library) => [`first-use:${library}`, `./${fileOf(library)}`]);
  return { tsconfig, externals: { ...Object.fromEntries(externals), ...IN_NODE } };
}
