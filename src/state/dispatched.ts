import type { ParsedCommand } from '../core/ledger/command.js';
import { readMarker } from '../core/ledger/markers.js';
import type { Comment, Forge } from '../forge/forge.js';

/** The command that we wrote down for a writer who dispatched words. It can ask for a plan, and for nothing more. */
export async function dispatchedCommand(
  forge: Forge,
  { body, author }: Comment,
): Promise<(ParsedCommand & { by: string }) | undefined> {
  const { by, verb } = readMarker(body, 'dispatch') ?? {};
  if (!by || !(await forge.isTrusted(author)) || !(await forge.canWrite(by))) return undefined;
  return { verb: verb === 'plan' ? 'plan' : 'continue', words: '', by };
}
