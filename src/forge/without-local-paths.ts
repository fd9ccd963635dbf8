import { withoutLocalPaths, withoutLocalPathsDeep } from '../text/local-paths.js';
import type { Forge } from './forge.js';

/**
 * Wraps a forge so that the user's local paths are removed from everything sent to it. New methods and parts are covered
 * automatically.
 */
export function withLocalPathsRemoved<F extends Forge>(forge: F): F {
  // These send no text: they are pure, or take a file on this machine, or copy commits that must stay as they are.
  const { wording, syntax, paths, ci, signing } = forge;
  return {
    ...withCleanArguments(forge),
    ...{ wording, syntax, paths, ci, signing },
    /** Cleans only the new lines, since the body also holds what people wrote. */
    async editPull(number: number, body: string) {
      if (withoutLocalPaths(body) === body) return forge.editPull(number, body);
      const posted = new Set((await forge.readPull(number)).body.split('\n'));
      const lines = body.split('\n').map((line) => (posted.has(line) ? line : withoutLocalPaths(line)));
      return forge.editPull(number, lines.join('\n'));
    },
  };
}

function withCleanArguments<T>(member: T): T {
  if (typeof member === 'function') return ((...args: unknown[]) => member(...withoutLocalPathsDeep(args))) as T;
  if (typeof member !== 'object' || member === null) return member;
  return Object.fromEntries(Object.entries(member).map(([name, inner]) => [name, withCleanArguments(inner)])) as T;
}
