import type { Commit } from './commits.js';

/** Why a commit may not be pushed. */
export interface Violation {
  kind: 'size' | 'secret' | 'link' | 'submodule' | 'lfs' | 'protected';
  commit: Commit;
  /** One sentence. It never contains a secret. */
  cause: string;
}

const MAX_NAMED = 10;

/** Quotes the first few paths, and counts the rest. */
export function formatPaths(paths: string[]): string {
  const more = paths.length > MAX_NAMED ? ` and ${paths.length - MAX_NAMED} more` : '';
  const spans = paths.slice(0, MAX_NAMED).map((path) => `\`${path}\``);
  return spans.join(', ') + more;
}
