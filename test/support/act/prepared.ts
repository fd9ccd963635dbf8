// What every run under act needs, made once for all of them.
import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, mkdtempSync, renameSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { inject } from 'vitest';
import { SHORT_LIVED } from '../short-lived.ts';
import { copyProduct } from './rewrite.mjs';

/** Node's compile cache holds only what is compiled when a file loads. With `--no-lazy` that is every function. */
const V8_FLAGS = [...SHORT_LIVED, '--no-lazy'];

let shared: string | undefined;

/** Outside vitest, names the folder in which things are prepared. */
export function prepareIn(folder: string): void {
  shared = folder;
}

/** Workers may race to fill the folder. The first to finish wins. */
function prepare(name: string, fill: (draft: string, final: string) => void): string {
  const final = join(shared ?? inject('sharedFolder'), name);
  if (existsSync(final)) return final;
  const draft = mkdtempSync(`${final}-`);
  fill(draft, final);
  try {
    renameSync(draft, final);
  } catch (error) {
    if (!existsSync(final)) throw error;
  }
  return final;
}

/**
 * The product as act gets it. act copies it to a new path for each job, and Node's compile cache goes by path,
 * so `dist` is a link to one copy. That copy is far from node_modules, as the bundle is on a runner.
 */
export function preparedProduct(root: string, adapt: (text: string) => string): string {
  const folder = prepare(root.replace(/\W/g, '-').slice(-200), (draft, final) => {
    const product = join(draft, 'product');
    copyProduct(root, product, adapt);
    if (!existsSync(join(product, 'dist'))) return;
    renameSync(join(product, 'dist'), join(draft, 'dist'));
    symlinkSync(join(final, 'dist'), join(product, 'dist'));
  });
  return join(folder, 'product');
}

/**
 * The words that start Node 24 in a third of the time. conda's build compiles Node's own modules at every start,
 * unless it is given a snapshot, even of an empty script.
 */
export function quickNode(node: string): string[] {
  const folder = prepare('node', (draft) => {
    mkdirSync(join(draft, 'compiled'));
    writeFileSync(join(draft, 'empty.cjs'), '');
    execFileSync(node, [...V8_FLAGS, '--snapshot-blob', 'snapshot', '--build-snapshot', 'empty.cjs'], {
      cwd: draft,
      env: {},
    });
  });
  const cache = `NODE_COMPILE_CACHE=${join(folder, 'compiled')}`;
  return ['env', cache, node, ...V8_FLAGS, '--snapshot-blob', join(folder, 'snapshot')];
}
