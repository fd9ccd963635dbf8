import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, writeFileSync } from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { parseDocument, visit } from 'yaml';
import { findProgram, toolsBin } from '../../../scripts/tools.mjs';
import type { WebhookEvent } from '../github/index.ts';
import { requireLoopbackOnly } from './isolation.ts';
import { preparedProduct, quickNode } from './prepared.ts';
import { rewrite } from './rewrite.mjs';

const CHECKOUT = 'actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1';
const RUNNER_LABELS = ['ubuntu-latest', 'ubuntu-24.04', 'ubuntu-26.04', 'ubuntu-slim', 'self-hosted'];
const LONGEST_RUN_MS = 600_000;

const beside = (name: string) => fileURLToPath(new URL(name, import.meta.url));
const refer = (path: string) => `OWNER/fix-issue${path}@v1`;
const quote = (word: string) => `'${word.replaceAll("'", "'\\''")}'`;

/**
 * On GitHub a skipped job's outputs are empty. act leaves the text of their expressions, which counts as true,
 * so each use of an output gets a guard.
 */
function forAct(text: string): string {
  const output = /\bneeds\.([\w-]+)\.outputs\.[\w-]+/g;
  const guard = (use: string, job: string) => `(needs.${job}.result != 'skipped' && ${use} || '')`;
  const document = parseDocument(rewrite(text, refer));
  visit(document, {
    Scalar(_, node) {
      if (typeof node.value === 'string') node.value = node.value.replace(output, guard);
    },
  });
  return document.toString({ lineWidth: 0 });
}

export interface Launch {
  /** An empty folder for everything that act reads and writes. */
  folder: string;
  product: string;
  caller: string;
  event: WebhookEvent;
  actor: string;
  env: Record<string, string>;
  secrets: Record<string, string>;
  /** Folders that stand for other actions, by their `uses`. */
  actions?: Record<string, string>;
  /** Cancels the run as GitHub does: the step is interrupted, and `always()` jobs still run. */
  cancelled: AbortSignal;
}

export async function runAct({ folder, product, caller, event, actor, env, secrets, actions, cancelled }: Launch) {
  requireLoopbackOnly();
  const act = findProgram('act');
  if (!act) throw new Error('act is missing. Run `node scripts/tools.mjs`.');

  const workflow = write(join(folder, 'caller/.github/workflows/caller.yml'), forAct(caller));
  const path = [toolsBin, process.env.PATH].join(delimiter);
  const each = (flag: string, values: object) => Object.entries(values).flatMap((pair) => [flag, pair.join('=')]);
  const args = [
    ...[event.name, '--json', '--actor', actor, '--directory', join(folder, 'caller'), '--workflows', workflow],
    ...['--eventpath', write(join(folder, 'event.json'), JSON.stringify(event.payload))],
    ...['--container-daemon-socket', '-', '--no-cache-server', '--no-skip-checkout', '--action-offline-mode'],
    ...['--action-cache-path', join(folder, 'jobs')],
    ...RUNNER_LABELS.flatMap((label) => ['--platform', `${label}=-self-hosted`]),
    ...each('--local-repository', {
      [refer('')]: preparedProduct(product, forAct),
      [CHECKOUT]: beside('checkout'),
      ...actions,
    }),
    // In a cancelled run act may give up asking for the shim below, and start actions with the ordinary Node.
    ...each('--env', { PATH: path, NODE_OPTIONS: `--import=${pathToFileURL(beside('join-job.mjs'))}`, ...env }),
    ...each('--secret', secrets),
  ];

  // act passes its own environment on to every step, so it gets next to none.
  const home = dirname(write(join(folder, 'home/.actrc'), ''));
  const child = spawn(act, args, {
    cwd: folder,
    env: { HOME: home, PATH: [writeNodeShim(folder), path].join(delimiter), ACT_DISABLE_VERSION_CHECK: '1' },
    stdio: ['ignore', 'pipe', 'pipe'],
    timeout: LONGEST_RUN_MS,
  });
  cancelled.addEventListener('abort', () => child.kill('SIGINT'));
  const streams = [child.stdout, child.stderr].map((stream) => stream.setEncoding('utf8').toArray());
  const [exitCode] = await once(child, 'close');
  const output = (await Promise.all(streams)).map((chunks) => chunks.join('')).join('\n');
  return { output, exitCode: (exitCode ?? 1) as number };
}

/**
 * act asks the `node` on its own PATH where it lives, and runs all actions with the answer.
 * Steps get a PATH without this folder, so a repository's own commands meet the ordinary Node.
 */
function writeNodeShim(folder: string): string {
  const node24 = findProgram('node24');
  const node = (node24 ? quickNode(node24) : [process.execPath]).map(quote).join(' ');
  // Not sh: dash drops variables such as INPUT_GITHUB-TOKEN.
  const script = [
    '#!/usr/bin/env bash',
    `node=(${node})`,
    // Only the product's actions need that version.
    `case "$*" in */checkout.mjs | */hashfiles/*) node=(${quote(process.execPath)}) ;; esac`,
    `exec "\${node[@]}" --import ${quote(beside('join-job.mjs'))} "$@"`,
  ];
  const launcher = write(join(folder, 'shim/action-node'), script.join('\n'));
  return dirname(write(join(folder, 'shim/node'), `#!/bin/sh\necho ${quote(launcher)}\n`));
}

function write(path: string, text: string): string {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, text, { mode: text.startsWith('#!') ? 0o755 : 0o644 });
  return path;
}
