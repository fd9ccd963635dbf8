// Runs actionlint and zizmor over the workflows, the example callers and the actions.
// They read a copy without the syntax that they do not know yet. Its lines are those of the originals.
import { spawnSync } from 'node:child_process';
import { cpSync, existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { copyProduct, listWiring, rewrite } from '../test/support/act/rewrite.mjs';
import { describeMissing, findProgram, installTools } from './tools.mjs';

const root = process.argv[2] ?? fileURLToPath(new URL('..', import.meta.url));

// Given a local path, actionlint also checks each call's inputs, secrets and outputs against what it calls.
const forLinters = (text) => rewrite(text, (path) => `.${path || '/'}`);

// A step's `continue-on-error` is evaluated again for its post steps. The setup action's reads the step that follows it.
const LATER_STEP = '^property "(implement|validate)" is not defined in object type \\{\\}$';

function writeCopy(copy) {
  copyProduct(root, copy, forLinters);
  // actionlint finds a project by these two folders, and zizmor knows a workflow by its place.
  for (const folder of ['.git', '.github/workflows']) mkdirSync(join(copy, folder), { recursive: true });
  for (const example of listWiring(root).examples) {
    const text = forLinters(readFileSync(join(root, example), 'utf8'));
    writeFileSync(join(copy, '.github/workflows', `example-${basename(example)}`), text);
  }
  for (const settings of ['.github/actionlint.yaml', '.github/zizmor.yml']) {
    if (existsSync(join(root, settings))) cpSync(join(root, settings), join(copy, settings));
  }
}

const missing = installTools(['actionlint', 'zizmor']);
if (missing.length > 0) {
  console.error(describeMissing(missing));
  process.exit(1);
}

const copy = mkdtempSync(join(tmpdir(), 'lint-workflows-'));
try {
  writeCopy(copy);
  const { workflows, actions } = listWiring(copy);
  const passes = (name, args) => spawnSync(findProgram(name), args, { cwd: copy, stdio: 'inherit' }).status === 0;
  const results = [
    passes('actionlint', ['-ignore', LATER_STEP, ...workflows]),
    passes('zizmor', ['--offline', '--strict-collection', '--no-progress', '--quiet', ...workflows, ...actions]),
  ];
  process.exitCode = results.every(Boolean) ? 0 : 1;
} finally {
  rmSync(copy, { recursive: true, force: true });
}
