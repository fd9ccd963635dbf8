/**
 * The issue for a failed workflow run. Logs and commit subjects are outside text, so they go into code blocks, where
 * they can be neither criteria, items, references nor mentions.
 */

import { type FailureKey, failureFields, type RunJob, type WorkflowRun } from '../core/failed-run/rules.js';
import { marker } from '../core/ledger/markers.js';
import type { CiRuns, GreenRun } from '../forge/ci-runs.js';
import { cutEnd } from '../text/cut.js';
import { codeBlock, codeSpan, plainLine } from '../text/escape.js';
import { blocks, counted, link, shortSha } from './markdown.js';

export interface FailedRunFacts {
  run: WorkflowRun;
  key: FailureKey;
  jobs: RunJob[];
  logs: { job: RunJob; digest: string }[];
  green: GreenRun | undefined;
  changes: Awaited<ReturnType<CiRuns['listCommits']>>;
  compareUrl: string | undefined;
  /** The closed issue for an earlier time that it failed in this way. */
  earlier: { number: number } | undefined;
  /** An open issue whose run had some of the same failures. */
  related: { number: number } | undefined;
}

const MAX_TITLE = 120;
const MAX_NAME = 100;
const MAX_JOBS = 10;
const MAX_COMMITS = 30;

const name = (text: string): string => codeSpan(cutEnd(text, MAX_NAME));

function jobNames(jobs: RunJob[]): string {
  const more = jobs.length - MAX_JOBS;
  return `${jobs
    .slice(0, MAX_JOBS)
    .map((job) => name(job.name))
    .join(', ')}${more > 0 ? ` and ${more} more` : ''}`;
}

export function failedRunTitle({ workflow, branch }: WorkflowRun, jobs: RunJob[]): string {
  return plainLine(cutEnd(`${workflow.name} fails on ${branch}: ${jobs.map((job) => job.name).join(', ')}`, MAX_TITLE));
}

function logSection({ job, digest }: FailedRunFacts['logs'][number]): string {
  const steps = job.steps.slice(0, 3).map(name).join(', ');
  return blocks(
    `From ${link('the log', job.url)} of ${name(job.name)}${steps && `, which failed at ${steps}`}:`,
    codeBlock(digest, 'text'),
  );
}

function changesSection({ run, green, changes, compareUrl }: FailedRunFacts): string {
  if (!green) return 'GitHub has no earlier run that passed, so it is not known when this began.';
  const last = link('The last green run', green.url);
  if (green.head === run.head)
    return `${last} was on the same commit. The cause may be a flaky test, or something outside the repository.`;
  if (!changes?.total) return `${last} was on ${shortSha(green.head)}. The branch has been rewritten since.`;
  const shown = changes.commits.slice(-MAX_COMMITS).reverse();
  const which = shown.length < changes.total ? `These are the newest ${shown.length}` : 'Newest first';
  return blocks(
    `${last} was on ${shortSha(green.head)}, ${link(counted(changes.total, 'commit'), compareUrl)} earlier. ${which}:`,
    codeBlock(shown.map(({ sha, subject }) => `${sha.slice(0, 10)} ${cutEnd(subject, MAX_NAME)}`).join('\n'), 'text'),
  );
}

export function failedRunIssue(facts: FailedRunFacts): { title: string; marker: string; text: string } {
  const { run, key, jobs, logs, earlier, related } = facts;
  const withoutLog = jobs.filter((job) => !logs.some((log) => log.job === job));
  const text = blocks(
    `${link('A run', run.url)} of ${name(run.workflow.path)} failed on ${name(run.branch)}, at ${shortSha(run.head)}.`,
    earlier && `It failed in this way before, in #${earlier.number}.`,
    related && `Some of this may be the same as #${related.number}, but not all.`,
    '## Acceptance criteria',
    `- What failed in ${jobNames(jobs)} passes again, because its cause is fixed. No test or check is removed, skipped or weakened to get there.`,
    '## Logs',
    ...logs.map(logSection),
    withoutLog.length > 0 && `No log is shown for ${jobNames(withoutLog)}.`,
    '## Commits since the last green run',
    changesSection(facts),
  );
  return { title: failedRunTitle(run, jobs), marker: marker('failed-run', failureFields(key)), text };
}
