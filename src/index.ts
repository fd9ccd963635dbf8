import { setFlagsFromString } from 'node:v8';

/** The bundle's two entry points. Each loads only its own half. `product` is the folder that holds `dist/`. */

export async function runAction(name: string, product: string): Promise<void> {
  // On a large machine V8 collects garbage late. Without this, a stage takes 340 MB among 100,000 files.
  setFlagsFromString('--optimize-for-size');
  const copy = (await import('./action/copy-bundle.js')).copyOutOfCheckout(process.env);
  if (copy) return (await import(/* webpackIgnore: true */ copy)).runAction(name, product);
  await (await import('./action/index.js')).runAction(name, product);
}

export async function runCli(product: string): Promise<void> {
  await (await import('./cli/index.js')).runCli(product);
}
