import { type CiVerdict, ciVerdict } from '../ci/verdict.js';
import type { Work } from './ledger.js';
import type { Situation } from './situation.js';
import { newCiRecord } from './work.js';

/** CI's verdict on the head, or null when there is none to wait for. */
export function currentCiVerdict(
  work: Work,
  situation: Pick<Situation, 'ci' | 'config' | 'pull' | 'now'>,
): CiVerdict | null {
  const { ci, config, pull, now } = situation;
  if (!ci) return null;
  // If CI starts when a pull request leaves draft, there is no verdict until we have marked it ready.
  if (config.ci.starts === 'ready' && work.pull?.ours && pull?.draft && !work.ci?.state) return null;
  const clock = work.ci ?? newCiRecord(config, now);
  const lastDraftRun = pull?.draft ? Number.POSITIVE_INFINITY : clock.lastDraftRun;
  return ciVerdict(ci, { settings: config.ci, conflicted: pull?.conflicted ?? false, lastDraftRun, clock, now });
}

/** Records CI's verdict in the work. */
export function withCiVerdict(work: Work, ci: CiVerdict | null, { ci: facts, pull }: Situation): Work {
  if (!work.ci) return work;
  const runs = pull?.draft ? (facts?.checks.map(({ run }) => run?.id ?? 0) ?? []) : [];
  const seen = { ...work.ci, lastDraftRun: Math.max(work.ci.lastDraftRun, ...runs) };
  if (!ci) return { ...work, ci: seen };
  const checks = ci.checks.slice(0, 15).map(({ name, url, cause }) => ({ name, url, cause }));
  return { ...work, ci: { ...seen, state: ci.state, wakes: ci.wakes, checks } };
}
