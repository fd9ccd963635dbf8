import type { AnyContext } from '../../context/context.js';
import type { IntakeAdvice, IntakeRecord } from '../../core/intake/rules.js';
import { Stop } from '../../core/stop.js';
import { type FoundIssue, requireTracker } from '../../forge/tracker.js';
import { upstreamBody, upstreamMarker } from '../../render/intake.js';
import { plainLine } from '../../text/escape.js';
import { formatReference } from '../../text/issue/references.js';

/**
 * Files the upstream issue that the model proposed, at most once for each issue, and only in a configured repository.
 * Returns the record with that issue as a blocker.
 */
export async function fileUpstreamIssue(
  { forge, route, progress }: AnyContext,
  record: IntakeRecord,
  { upstream }: IntakeAdvice,
): Promise<IntakeRecord> {
  const wanted = upstream?.repository.trim().toLowerCase();
  const repository = route.config.triage.upstream.find((listed) => listed.toLowerCase() === wanted);
  const unclear = record.outcome === 'duplicate' || record.outcome === 'needs-info';
  const tracked = record.blockers.some(({ id }) => id.toLowerCase().startsWith(`${wanted}#`));
  if (!upstream || !repository || unclear || tracked || record.filed) return record;

  const ownRepository = (await forge.readRepository()).name;
  const tracker = requireTracker(forge);
  const origin = `${ownRepository}#${route.issue.number}`;
  try {
    // A run may have died after filing it. The search index lags, so look through the newest issues instead.
    let existing: FoundIssue | undefined;
    for (const found of await tracker.listNewestIssues(repository)) {
      const isMarked = found.body.startsWith(upstreamMarker(origin));
      if (isMarked && (found.author.bot || (await forge.isTrusted(found.author)))) existing = found;
    }
    const report = { repository, title: plainLine(upstream.title), body: upstreamBody(upstream.body, origin) };
    const issue = existing ?? (await tracker.openIssue(report));
    const filed = formatReference(forge.syntax, issue, ownRepository);
    if (!issue.open) return { ...record, filed };
    const blockers = [...record.blockers, { id: filed, why: '' }];
    return { ...record, outcome: 'blocked', blockers, filed, test: null, forAPerson: null };
  } catch (error) {
    if (!(error instanceof Stop) || error.reason === 'cancelled') throw error;
    progress.warn(error.message);
    const gap = `The fault seems to lie in ${repository}, but no issue could be filed there. That needs an \`upstream-token\` that can create issues there.`;
    const outcome = record.outcome === 'ready-to-code' ? 'triaged' : record.outcome;
    return { ...record, outcome, test: null, gaps: [...record.gaps, gap] };
  }
}
