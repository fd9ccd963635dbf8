// Gets the commits onto the branch. They are pushed as they are, or recreated through the forge so that it signs them.
import type { Context } from '../context/context.js';
import type { Work } from '../core/ledger/ledger.js';
import type { KeptChange } from '../core/results/index.js';
import { Stop } from '../core/stop.js';
import type { Signing } from '../forge/signing.js';
import { overtakenStop } from '../workspace/git/repository.js';
import { type CommitRange, createSignedCopy, UnsignedCommitError } from './signed-copy.js';

export interface PushTarget {
  branch: string;
  base: string;
  /** The branch's current head, if the branch exists. */
  remote: string | undefined;
  /** Records the new head before the branch moves, so that it is never mistaken for a person's push. */
  beforeMove(head: string): Promise<unknown>;
}

const SIGNATURES_REQUIRED = /must have (verified|valid) signatures/i;

/** Whether the branch already holds this change, because an earlier run died after pushing it. */
export async function isAlreadyPushed(
  { workspace: { repository } }: Context<'publish'>,
  change: KeptChange,
  { pushing, head }: Work,
  remote: string | undefined,
): Promise<boolean> {
  if (remote === change.head) return true;
  if (!remote || remote === change.start || (remote !== pushing && remote !== head)) return false;
  await repository.fetchCommit(remote);
  return (await repository.readTreeId(remote)) === (await repository.readTreeId(change.head));
}

/** Pushes the change, signed if need be, and returns the branch's new head. Signing changes only the commits' ids. */
export async function pushChange(
  context: Context<'publish'>,
  change: CommitRange,
  target: PushTarget,
): Promise<string> {
  const { forge, route, progress, workspace, mode } = context;
  const { signing } = forge;
  const setting = route.config['sign-commits'];
  const push = (): Promise<string> =>
    moveBranch(context, change.head, target, () => workspace.repository.push(change.head, target.branch));
  const pushSigned = async (signer: Signing): Promise<string> => {
    const head = await createSignedCopy(workspace.repository, signer, change);
    return moveBranch(context, head, target, () => signer.moveBranch(target.branch, head, target.remote !== undefined));
  };

  if (!signing && setting === true)
    progress.warn(
      `fix-issue cannot sign commits on ${forge.capabilities.hostsPulls ? forge.wording.forge : 'a local branch'}, so these are unsigned.`,
    );
  if (!signing || setting === false) return push();
  if (setting === true) return pushSigned(signing);
  // The base requires signatures, so unsigned commits could be pushed but never merged.
  if (await signing.isRequiredOn(target.base)) {
    return pushSigned(signing).catch(async (error: unknown) => {
      if (
        !(error instanceof UnsignedCommitError) ||
        mode.kind !== 'terminal' ||
        (await signing.isRequiredOn(target.branch))
      )
        throw error;
      progress.warn(
        `${target.base} takes only signed commits, and GitHub signs none for your token. Sign them before merging.`,
      );
      return push();
    });
  }
  // Only a refused push reveals a rule on this branch alone, or classic protection, which our token cannot read.
  return push().catch((error: unknown) =>
    error instanceof Stop && SIGNATURES_REQUIRED.test(error.detail ?? '') ? pushSigned(signing) : Promise.reject(error),
  );
}

/** Moves the branch. After a failure it reads the branch, since error texts for a race or a lost reply vary. */
async function moveBranch(
  { forge }: Context<'publish'>,
  head: string,
  { branch, remote, beforeMove }: PushTarget,
  move: () => Promise<void>,
): Promise<string> {
  await beforeMove(head);
  try {
    await move();
  } catch (error) {
    const now = await forge.readBranchHead(branch);
    if (now !== head) throw now && now !== remote ? overtakenStop(branch) : error;
  }
  return head;
}
