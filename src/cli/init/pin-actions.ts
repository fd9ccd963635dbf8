// Pins the setup action's steps by commit, since they run outside the sandbox and a tag can be moved.

import { actionName, KNOWN_COMMITS } from './steps/actions.js';
import type { Tooling } from './steps/index.js';

/** The commit of a tag in another repository, or undefined if it cannot be looked up. */
export type FindCommit = (repository: string, ref: string) => Promise<string | undefined>;

/** A ref that is no release stays as it is. In `rust-toolchain@stable`, for one, the ref chooses the toolchain. */
export function pinActions(steps: Tooling['tools'], findCommit: FindCommit | undefined): Promise<Tooling['tools']> {
  return Promise.all(
    steps.map(async (step) => {
      if (!('uses' in step)) return step;
      const name = actionName(step);
      const ref = step.uses.slice(name.length + 1);
      if (!/^v\d/.test(ref)) return step;
      const [commit, release] = KNOWN_COMMITS[name] ?? [await findCommit?.(name.split('/', 2).join('/'), ref), ref];
      return commit ? { ...step, uses: `${name}@${commit}`, release } : step;
    }),
  );
}
