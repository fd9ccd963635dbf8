import type { Services } from '../../context/context.js';
import type { StageName } from '../../core/ledger/sequence.js';
import { finishedValue, type Results, type Route, resultOf } from '../../core/results/index.js';
import { Stop } from '../../core/stop.js';

export const HEAD_POLL_MS = 20_000;

export interface HeadWatch {
  signal: AbortSignal;
  /** Stops watching, and returns the `Stop` if a newer head was pushed. */
  end(): Stop | undefined;
}

/**
 * Polls the branch during a review, and aborts the signal when a newer head is pushed. Unlike cancelling the run, this
 * needs no permission, and the stage still reports what it spent, so the budget is not charged the whole allowance.
 */
export async function watchHead(
  stage: StageName,
  { workspace, signal }: Services,
  { route, results }: { route: Route; results: Results },
): Promise<HeadWatch> {
  const unwatched = { signal, end: () => undefined };
  if (stage !== 'review-lens' && stage !== 'triage') return unwatched;
  const lensStop = stage === 'triage' ? resultOf(results, 'review-lens')?.stop : undefined;
  if (lensStop?.reason === 'overtaken') {
    const stop = new Stop('overtaken', lensStop.message, '');
    return { signal: AbortSignal.abort(stop), end: () => stop };
  }
  const panel = stage === 'triage' ? finishedValue(results, 'review-lens') : undefined;
  const order =
    stage === 'triage' ? panel?.order : (finishedValue(results, 'publish')?.reviewOrder ?? route.reviewOrder);
  if (!order?.branch) return unwatched;
  const { branch, head } = order;
  const superseded = new AbortController();

  async function checkHead(): Promise<void> {
    // If the head cannot be read, the review goes on.
    const latest = await workspace.repository.readRemoteHead(branch).catch(() => undefined);
    if (!latest || latest === head) return;
    const cause = `The review of ${head.slice(0, 7)} was cancelled, because ${latest.slice(0, 7)} has been pushed.`;
    superseded.abort(new Stop('overtaken', cause, ''));
  }

  const isJudgeDue =
    panel &&
    order.earlier.length + (order.unjudged?.length ?? 0) + panel.lenses.flatMap(({ findings }) => findings).length > 0;
  if (isJudgeDue) await checkHead();
  const timer = setInterval(checkHead, HEAD_POLL_MS).unref();
  return {
    signal: AbortSignal.any([signal, superseded.signal]),
    end() {
      clearInterval(timer);
      return superseded.signal.reason;
    },
  };
}
