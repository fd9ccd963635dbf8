// Deletes and rebuilds dist/, or with `--check` only compares. The result depends only on the sources and the lockfile.
import { spawnSync } from 'node:child_process';
import { mkdirSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { minifySync } from 'rolldown/utils';
import { licencesOf } from './licences.mjs';

const LARGEST_BYTES = 8_000_000;

// Points a sandboxed JVM at the proxy. The sandbox looks for it beside its own chunk, and ncc does not see that.
// Its other helpers, the socket filter and the Windows launcher, are never run.
const JAVA_AGENT = 'vendor/java-proxy-agent/srt-proxy-agent.jar';

const require = createRequire(import.meta.url);
const root = fileURLToPath(new URL('..', import.meta.url));
const packageFolder = (name) => join(root, 'node_modules', name);

function fail(message) {
  console.error(message);
  process.exit(1);
}

function compile() {
  rmSync('build', { recursive: true, force: true });
  const tsc = spawnSync(process.execPath, [join(packageFolder('typescript'), 'bin/tsc')], { stdio: 'inherit' });
  if (tsc.status !== 0) fail('The sources do not compile, so dist/ was left as it was.');
}

/** webpack joins some modules into one, which then lists them. */
const sourcesOf = (modules) =>
  [...modules].flatMap((module) =>
    module.modules ? sourcesOf(module.modules) : (module.resource?.split('?')[0] ?? []),
  );

/** The files of dist/, by name. ncc is given JavaScript because it cannot drive TypeScript 7. */
async function bundle() {
  const ncc = require('@vercel/ncc');
  const options = { cache: false, quiet: true, target: 'es2022', esm: true };
  const { code, assets, stats } = await ncc(join(root, 'build/index.js'), options);
  // The code that loads the modules is ncc's own.
  const sources = [join(packageFolder('@vercel/ncc'), 'package.json'), ...sourcesOf(stats.compilation.modules)];
  return new Map([
    ['index.js', code],
    ['licenses.txt', licencesOf(sources)],
    ...Object.entries(assets).map(([name, asset]) => [name, asset.source]),
    [JAVA_AGENT, readFileSync(join(packageFolder('@anthropic-ai/sandbox-runtime'), JAVA_AGENT))],
  ]);
}

/** ncc's own `minify` passes over the on-demand chunks, which are nearly all of the bundle. */
function minify(name, source) {
  const options = {
    module: true,
    compress: { keepNames: { function: true, class: true } },
    // Libraries name their errors after their classes.
    mangle: { keepNames: true },
  };
  const { code, errors } = minifySync(name, String(source), options);
  if (errors.length > 0) fail(`${name} could not be minified: ${errors[0].message}`);
  return code;
}

function check(files) {
  let bytes = 0;
  for (const [name, content] of files) {
    if (content.includes(join(root, 'node_modules')) || content.includes(pathToFileURL(root).href)) {
      fail(`dist/${name} would hold a path on this machine.`);
    }
    bytes += Buffer.byteLength(content);
  }
  const size = `${(bytes / 1e6).toFixed(1)} MB in ${files.size} files`;
  if (bytes > LARGEST_BYTES)
    fail(`dist/ would be ${size}. Every job downloads it: keep it under ${LARGEST_BYTES / 1e6} MB.`);
  return size;
}

// ncc numbers modules by their path from the working directory.
process.chdir(root);
compile();
const files = await bundle();
for (const [name, content] of files) if (name.endsWith('.js')) files.set(name, minify(name, content));
const size = check(files);

if (process.argv.includes('--check')) {
  const present = readdirSync('dist', { recursive: true }).filter((name) => statSync(join('dist', name)).isFile());
  const isFresh = (name) => files.has(name) && readFileSync(join('dist', name)).equals(Buffer.from(files.get(name)));
  const stale = [
    ...present.filter((name) => !isFresh(name)),
    ...[...files.keys()].filter((name) => !present.includes(name)),
  ];
  if (stale.length > 0)
    fail(`Not what the sources build, in dist/: ${stale.join(', ')}. Run \`npm run bundle\` and commit it.`);
  console.log(`dist/ is what the sources build: ${size}.`);
} else {
  rmSync('dist', { recursive: true, force: true });
  for (const [name, content] of files) {
    mkdirSync(dirname(join('dist', name)), { recursive: true });
    writeFileSync(join('dist', name), content);
  }
  console.log(`Built dist/: ${size}.`);
}
