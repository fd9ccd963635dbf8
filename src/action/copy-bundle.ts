import { cpSync, existsSync, mkdtempSync, realpathSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join, sep } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';

/**
 * Copies the bundle out of the checkout, and returns the copy's entry point. Undefined if it is not in the checkout.
 * Under `uses: ./` it is, and most of it is loaded on demand, after a stage may have checked out untrusted commits.
 */
export function copyOutOfCheckout({ GITHUB_WORKSPACE, RUNNER_TEMP }: NodeJS.ProcessEnv): string | undefined {
  if (!GITHUB_WORKSPACE || !existsSync(GITHUB_WORKSPACE)) return undefined;
  const bundle = dirname(fileURLToPath(import.meta.url));
  const isInCheckout = (path: string): boolean => `${path}${sep}`.startsWith(`${realpathSync(GITHUB_WORKSPACE)}${sep}`);
  if (!isInCheckout(bundle)) return undefined;
  const temporary = [RUNNER_TEMP, tmpdir()].find((path) => path && !isInCheckout(realpathSync(path))) ?? '/tmp';
  const copy = mkdtempSync(join(temporary, 'fix-issue-bundle-'));
  cpSync(bundle, copy, { recursive: true });
  return pathToFileURL(join(copy, 'index.js')).href;
}
