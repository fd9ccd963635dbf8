import { Stop } from '../core/stop.js';
import type { AnyContext } from './context.js';

/**
 * Warns of the submodules and LFS files that the tests will lack, so that the user knows before a model is paid. Returns
 * a sentence for each.
 */
export async function warnOfMissingFiles({ workspace, route }: AnyContext, base?: string): Promise<string[]> {
  try {
    return await workspace.tryExternalFiles(base ?? (await (await workspace.requireClone()).fetchBranch(route.base)));
  } catch (error) {
    // A job that only classifies needs no checkout. The stage that does need one reports such a problem.
    if (!(error instanceof Stop) || error.reason === 'cancelled') throw error;
    return [];
  }
}
