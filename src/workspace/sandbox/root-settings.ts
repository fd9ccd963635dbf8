// Settings for tools that act differently as root, as in a container. Commands have none of root's privileges, so these
// settings make the tools act as they do for any other user.

import { join } from 'node:path';
import type { FileRules } from './file-rules.js';
import { configHomeOf, contains, toRealPath } from './paths.js';
import { readMaskedCopy } from './settings-files.js';
import type { ShellOptions } from './types.js';

const isRoot = (): boolean => process.getuid?.() === 0;

/**
 * Composer refuses to run scripts as root. pnpm gives them a temporary folder in their package, which can be so deep
 * that a socket's path is too long there.
 */
export function rootVariables(): Record<string, string> {
  return isRoot() ? { COMPOSER_ALLOW_SUPERUSER: '1', pnpm_config_unsafe_perm: 'true' } : {};
}

/** Before version 11, pnpm reads only npm's variables, and npm warns about this one. So it goes in pnpm's own file. */
export function addRootSettings(view: FileRules, { environment, variables }: ShellOptions): void {
  const file = toRealPath(join(configHomeOf({ ...environment, HOME: view.home }), 'pnpm/rc'));
  if (!isRoot() || contains(view.root, file)) return;
  const own = readMaskedCopy(file, variables)?.content ?? Buffer.alloc(0);
  view.set(file, { kind: 'copy', content: Buffer.concat([Buffer.from('unsafe-perm=true\n'), own]) });
}
