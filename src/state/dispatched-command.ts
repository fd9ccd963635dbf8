import type { ParsedCommand } from '../core/ledger/command.js';
import { readMarker } from '../core/ledger/markers.js';
import type { Forge } from '../forge/forge.js';
import type { Comment } from '../forge/threads.js';

/**
 * Reads the command from the comment that we post when a maintainer dispatches the workflow with a description. Such a
 * command can ask for a plan, but cannot approve or push anything.
 */
export async function readDispatchedCommand(
  forge: Forge,
  { body, author }: Comment,
): Promise<(ParsedCommand & { by: string }) | undefined> {
  const { by, verb } = readMarker(body, 'dispatch') ?? {};
  if (!by || !(await forge.isTrusted(author)) || !(await forge.canWrite(by))) return undefined;
  return { verb: verb === 'plan' ? 'plan' : 'continue', words: '', by };
}
