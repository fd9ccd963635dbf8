// Starts work from a failed workflow run: reads the failure, and finds its issue or writes one.

import type { RunAddress } from '../../core/failed-run/address.js';
import {
  chooseFailedJobs,
  FailureKey,
  failureKeyOf,
  matchFailure,
  matrixNameOf,
  requireFailedOn,
} from '../../core/failed-run/rules.js';
import { readMarker } from '../../core/ledger/markers.js';
import { Stop } from '../../core/stop.js';
import { issueThread, type Thread, threadOf } from '../../core/thread.js';
import type { Forge } from '../../forge/forge.js';
import { type FoundIssue, requireTracker } from '../../forge/tracker.js';
import { failedRunIssue, failedRunTitle } from '../../render/failed-run.js';
import { findOwnComments } from '../../state/issue-state.js';
import { readJobLogs } from './logs.js';

export interface FailedRun {
  /** The issue that was filed for this failure before. It may be closed. */
  filed: FoundIssue | undefined;
  /** The title and text of a new issue, without its marker. */
  description: string;
  /** Opens the issue, or uses the given one. If that is about something else, the failure is posted there, once. */
  record(number: number | undefined): Promise<Thread>;
}

/** The issues that we filed for failed runs, newest first. The search index lags, so the newest are listed too. */
async function listFiledIssues(forge: Forge, title: string): Promise<{ issue: FoundIssue; key: FailureKey }[]> {
  const tracker = requireTracker(forge);
  const found = [...(await tracker.listNewestIssues()), ...(await tracker.searchIssues({ text: title }))];
  // Closed issues with the same title could crowd the open one out of a search.
  if (found.some(({ open }) => !open)) found.push(...(await tracker.searchIssues({ text: title, onlyOpen: true })));
  const filed = [];
  for (const issue of new Map(found.map((one) => [one.number, one])).values()) {
    const key = FailureKey.safeParse(readMarker(issue.body, 'failed-run')).data;
    if (key && (await forge.isTrusted(issue.author))) filed.push({ issue, key });
  }
  return filed.sort((a, b) => b.issue.number - a.issue.number);
}

/** Reads the failure, and writes nothing. Throws a `usage` stop if there is nothing to fix on `base`. */
export async function readFailedRun(forge: Forge, address: RunAddress, base: string): Promise<FailedRun> {
  const runs = forge.ci?.runs;
  const found = await runs?.read(address.run);
  if (!runs || !found) {
    const remedy = 'Check the URL, and that the token can read Actions. A run is deleted after its retention period.';
    throw new Stop('usage', `${address.repository} has no run ${address.run}.`, remedy);
  }
  const { run } = found;
  requireFailedOn(base, run);
  const jobs = chooseFailedJobs(run, found.jobs, address);
  const green = await runs.findNewestGreen(run);
  if (green && green.id > run.id)
    throw new Stop(
      'usage',
      `\`${base}\` has been green since that run: ${green.url}.`,
      'Give a run that failed after that.',
    );

  const logs = await readJobLogs(runs, jobs);
  // Where a log names no failure, the step stands for it, but only until the next green run.
  const signatures = logs.flatMap(({ job, signatures }) =>
    signatures.length > 0 ? signatures : JSON.stringify([matrixNameOf(job), job.steps, green?.id]),
  );
  const key = failureKeyOf(run, green?.id, jobs, signatures);
  const { filed, earlier, related } = matchFailure(key, await listFiledIssues(forge, failedRunTitle(run, jobs)));
  if (!filed && logs.length === 0)
    throw new Stop(
      'usage',
      "That run's logs have expired or were deleted.",
      'Run the workflow again, and give that run.',
    );

  const changes = green && (await runs.listCommits(green.head, run.head));
  const compareUrl = green && forge.compareUrl?.(green.head, run.head);
  const { title, marker, text } = failedRunIssue({
    run,
    key,
    jobs,
    logs,
    green,
    changes,
    compareUrl,
    earlier,
    related,
  });
  const body = `${marker}\n${text}`;

  async function record(number: number | undefined): Promise<Thread> {
    if (number === undefined) return threadOf(await requireTracker(forge).openIssue({ title, body }));
    const issue = await forge.readIssue(issueThread(number));
    if (number === filed?.number || !issue.open) return threadOf(issue);
    const posted = await findOwnComments(forge, await forge.listComments(issue), 'failed-run');
    if (!posted.some(({ fields }) => fields.run === `${run.id}`)) await forge.addComment(issue, body);
    return threadOf(issue);
  }
  return { filed, description: `${title}\n\n${text}`, record };
}
