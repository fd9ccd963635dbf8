import { withoutLocalPaths, withoutLocalPathsDeep } from '../text/local-paths.js';
import type { Forge } from './forge.js';

/** The forge with the user's paths taken out of whatever is sent to it. A new method is covered without a change here. */
export function postingNoLocalPaths<F extends Forge>(forge: F): F {
  return {
    ...withCleanArguments(forge),
    copilot: forge.copilot && withCleanArguments(forge.copilot),
    // Its argument is a file on this machine, and is not sent.
    saveLog: forge.saveLog,
    /** A body also holds what people wrote, which stays as it is. */
    async editPull(number: number, body: string) {
      if (withoutLocalPaths(body) === body) return forge.editPull(number, body);
      const posted = new Set((await forge.pull(number)).body.split('\n'));
      const lines = body.split('\n').map((line) => (posted.has(line) ? line : withoutLocalPaths(line)));
      return forge.editPull(number, lines.join('\n'));
    },
  };
}

function withCleanArguments<T extends object>(methods: T): T {
  const cleaned = Object.entries(methods).map(([name, member]) => [
    name,
    typeof member === 'function' ? (...given: unknown[]) => member(...withoutLocalPathsDeep(given)) : member,
  ]);
  return Object.fromEntries(cleaned);
}
