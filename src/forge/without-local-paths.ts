import { withoutLocalPaths, withoutLocalPathsDeep } from '../text/local-paths.js';
import type { Forge } from './forge.js';

/**
 * Wraps a forge so that the user's local paths are removed from everything sent to it. New methods are covered
 * automatically.
 */
export function withLocalPathsRemoved<F extends Forge>(forge: F): F {
  return {
    ...withCleanArguments(forge),
    copilot: forge.copilot && withCleanArguments(forge.copilot),
    // Its argument is a file on this machine, and is not sent.
    saveLog: forge.saveLog,
    /** Cleans only the new lines, since the body also holds what people wrote. */
    async editPull(number: number, body: string) {
      if (withoutLocalPaths(body) === body) return forge.editPull(number, body);
      const posted = new Set((await forge.readPull(number)).body.split('\n'));
      const lines = body.split('\n').map((line) => (posted.has(line) ? line : withoutLocalPaths(line)));
      return forge.editPull(number, lines.join('\n'));
    },
  };
}

function withCleanArguments<T extends object>(methods: T): T {
  const cleaned = Object.entries(methods).map(([name, member]) => [
    name,
    typeof member === 'function' ? (...args: unknown[]) => member(...withoutLocalPathsDeep(args)) : member,
  ]);
  return Object.fromEntries(cleaned);
}
