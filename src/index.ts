import { setFlagsFromString } from 'node:v8';

/** The bundle's two entry points. Each loads only its own half. `product` is the folder that holds `dist/`. */

export async function runAction(name: string, product: string): Promise<void> {
  // Keeps V8's young generation at its first size. With Node 24's default, `implement` takes 480 MB to digest a 500 MB log.
  setFlagsFromString('--semi-space-growth-factor=1');
  const copy = (await import('./action/own-copy.js')).copyOutOfCheckout(process.env);
  if (copy) return (await import(/* webpackIgnore: true */ copy)).runAction(name, product);
  await (await import('./action/index.js')).runAction(name, product);
}

export async function runCli(product: string): Promise<void> {
  await (await import('./cli/index.js')).runCli(product);
}
