import { type Result, type Route, resultOf } from '../core/results.js';
import type { StageName } from '../core/sequence.js';
import { Stop } from '../core/stop.js';
import type { Door, Progress, Services } from './context.js';

/** In a public repository, a stage that suspects a vulnerability must end with nothing of its work in view. */

const ASK_MODELS: readonly StageName[] = ['classify', 'plan', 'retro', 'implement', 'review-lens', 'triage'];

export const SUSPECTED =
  'This may be a security vulnerability, and the repository is public, so nothing about it was kept or shown.';

function suspicion({ kind }: Door): Stop {
  const overrule =
    kind === 'terminal'
      ? 'run again with `--not-a-vulnerability`'
      : 'comment `/fix-issue continue not a vulnerability`';
  const mend = `Handle it in private, as the repository's security policy (SECURITY.md) says. If it is none, ${overrule}.`;
  return new Stop('vulnerability', SUSPECTED, mend);
}

/** Whether a result holds findings in which the judge may yet see a vulnerability. */
export function isSensitive(
  stage: StageName,
  route: Route | null | undefined,
  result: Omit<Result<StageName>, 'charges'>,
): boolean {
  const panel = resultOf({ [stage]: result }, 'review-lens')?.value;
  return Boolean(route?.discreet && panel?.lenses.some(({ findings }) => findings.length > 0));
}

export interface Discretion {
  services: Services & { suspect?: () => Stop };
  /** Ends the stage. The stop, if a model suspected a vulnerability; otherwise the log gets what was held back. */
  lift(): Stop | undefined;
}

export function discretionFor(stage: StageName, services: Services, route: Route): Discretion {
  if (!route.discreet || !ASK_MODELS.includes(stage)) return { services, lift: () => undefined };
  const { progress, store, door } = services;
  const suspected = new AbortController();
  const held: (() => void)[] = [];
  // A model's commands would give a repro away before the model knows that it is one.
  const holding: Progress = {
    stage: (name) => progress.stage(name),
    note: (line) => void held.push(() => progress.note(line)),
    warn: (line) => void held.push(() => progress.warn(line)),
  };
  // The single job cannot have its own log deleted, and its planner may yet see what a reproduction is.
  const staysUnlogged = door.kind === 'job' && route.pass === 'diagnose';
  const when = staysUnlogged ? 'only in the transcript' : 'shown when the stage has ended';
  if (door.kind !== 'terminal') progress.note(`this log is public, so the steps are ${when}`);

  return {
    services: {
      ...services,
      progress: door.kind === 'terminal' ? progress : holding,
      signal: AbortSignal.any([services.signal, suspected.signal]),
      store: {
        ...store,
        async put(name, file) {
          suspected.signal.throwIfAborted();
          return store.put(name, file);
        },
      },
      suspect() {
        suspected.abort(suspicion(door));
        return suspected.signal.reason;
      },
    },
    lift() {
      if (suspected.signal.aborted) return suspected.signal.reason;
      for (const show of staysUnlogged ? [] : held.splice(0)) show();
      return undefined;
    },
  };
}
