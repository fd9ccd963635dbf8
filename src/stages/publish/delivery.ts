import type { Context } from '../../context/context.js';
import type { Work } from '../../core/ledger/ledger.js';
import type { KeptChange } from '../../core/results/index.js';
import { Stop } from '../../core/stop.js';
import type { Signing } from '../../forge/signing.js';
import { overtaken } from '../../workspace/repository.js';
import { signedCopyOf, Unsigned } from './sign.js';

/** How the commits get onto the branch: pushed as they are, or made again by the forge so that it signs them. */

export interface Destination {
  branch: string;
  base: string;
  /** Where the branch stands, if it exists. */
  remote: string | undefined;
  /** Called with the new head before the branch moves, so that it is never taken for a person's. */
  announce(head: string): Promise<unknown>;
}

const WANTS_SIGNATURES = /must have (verified|valid) signatures/i;

/** Whether the branch holds this very change already, since a run died after moving it. */
export async function isDelivered(
  { workspace: { repository } }: Context<'publish'>,
  change: KeptChange,
  { pushing, head }: Work,
  remote: string | undefined,
): Promise<boolean> {
  if (remote === change.head) return true;
  if (!remote || remote === change.start || (remote !== pushing && remote !== head)) return false;
  await repository.obtain(remote);
  return (await repository.treeOf(remote)) === (await repository.treeOf(change.head));
}

/** Returns the branch's new head. Signing changes the commits' ids, and nothing else about them. */
export async function deliver(context: Context<'publish'>, change: KeptChange, to: Destination): Promise<string> {
  const { forge, route, progress, workspace, mode } = context;
  const { signing } = forge;
  const setting = route.config['sign-commits'];
  const pushed = (): Promise<string> =>
    moveBranch(context, change.head, to, () => workspace.repository.push(change.head, to.branch));
  const signed = async (by: Signing): Promise<string> => {
    const head = await signedCopyOf(workspace.repository, by, change);
    return moveBranch(context, head, to, () => by.moveBranch(to.branch, head, to.remote !== undefined));
  };

  if (!signing && setting === true)
    progress.warn('Only GitHub signs commits, so those of a local branch are unsigned.');
  if (!signing || setting === false) return pushed();
  if (setting === true) return signed(signing);
  // Unsigned commits could be pushed, but never merged.
  if (await signing.isRequiredOn(to.base)) {
    return signed(signing).catch(async (error: unknown) => {
      if (!(error instanceof Unsigned) || mode.kind !== 'terminal' || (await signing.isRequiredOn(to.branch)))
        throw error;
      progress.warn(
        `${to.base} takes only signed commits, and GitHub signs none for your token. Sign them before merging.`,
      );
      return pushed();
    });
  }
  // A rule on this branch alone is told by its refusal, as is classic protection, which our token cannot read.
  return pushed().catch((error: unknown) =>
    error instanceof Stop && WANTS_SIGNATURES.test(error.detail ?? '') ? signed(signing) : Promise.reject(error),
  );
}

/** There are many words for a race or a lost reply, so after a failure it is the branch that tells what happened. */
async function moveBranch(
  { forge }: Context<'publish'>,
  head: string,
  { branch, remote, announce }: Destination,
  move: () => Promise<void>,
): Promise<string> {
  await announce(head);
  try {
    await move();
  } catch (error) {
    const now = await forge.branchHead(branch);
    if (now !== head) throw now && now !== remote ? overtaken(branch) : error;
  }
  return head;
}
