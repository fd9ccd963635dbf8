// Finds the checks that are expected on a head and have not reported, among those that `ci.only` and `ci.ignore`
// select.

import type { Config } from '../config/config.js';
import { matchesName } from './check-names.js';
import type { ExpectedCi, WorkflowStart } from './expected-ci.js';
import { certainJobFor, type JobOutline } from './job-outline.js';
import type { NotStartedCause } from './record.js';
import type { CiCheck, CiFacts } from './verdict.js';

type Settings = Config['ci'];
export type ExpectedWorkflow = ExpectedCi['workflows'][number];

export interface MissingCheck {
  name: string;
  /** Why it will not start by itself, if we can tell. */
  cause?: NotStartedCause | undefined;
  /** It reports on most pull requests but not on all, so it is waited for only briefly. */
  optional?: boolean;
}

const COVERAGE = /codecov|coveralls|coverage|sonar/i;

const CAUSES: Partial<Record<WorkflowStart, NotStartedCause>> = {
  yes: 'no-run',
  'on-ready': 'draft',
  'workflow-token': 'workflow-token',
  filter: 'filter',
  disabled: 'disabled',
};

export const causeOf = ({ start }: ExpectedWorkflow): NotStartedCause | undefined => CAUSES[start];

function isNamed({ name, run }: Pick<CiCheck, 'name' | 'run'>, wanted: string): boolean {
  return matchesName(wanted, name) || (run !== null && matchesName(wanted, run.workflow));
}

export function isSelected(check: Pick<CiCheck, 'name' | 'run'>, { only, ignore }: Settings): boolean {
  if (ignore.some((wanted) => isNamed(check, wanted))) return false;
  return only.length === 0 || only.some((wanted) => isNamed(check, wanted));
}

const namesJob = (wanted: string, workflow: ExpectedWorkflow, job: JobOutline): boolean =>
  matchesName(wanted, workflow.name) || matchesName(wanted, job.name) || certainJobFor(wanted, [job]) !== undefined;

/** The jobs of a workflow that count towards the verdict. */
export function selectedJobs(workflow: ExpectedWorkflow, { only, ignore }: Settings): JobOutline[] {
  return workflow.jobs.filter((job) => {
    const matches = (wanted: string): boolean => namesJob(wanted, workflow, job);
    return !job.ours && !job.needsOurs && !ignore.some(matches) && (only.length === 0 || only.some(matches));
  });
}

export function workflowsWithoutRun({ checks, expected }: CiFacts): ExpectedWorkflow[] {
  return expected?.workflows.filter(({ path }) => !checks.some(({ run }) => run?.path === path)) ?? [];
}

export function missingChecks(facts: CiFacts, settings: Settings): MissingCheck[] {
  const { checks, expected } = facts;
  const idle = workflowsWithoutRun(facts);
  const isAbsent = (name: string): boolean => !checks.some((check) => check.name === name);

  /** Why a check is missing. That is known only if every workflow that could report it has a reason not to. */
  function causeFor(name: string, reports: (workflow: ExpectedWorkflow) => boolean): NotStartedCause | undefined {
    const sources = expected?.workflows.filter((workflow) => workflow.start !== 'never' && reports(workflow)) ?? [];
    if (expected?.outside.some((usual) => usual.name === name)) return undefined;
    const causes = sources.map((workflow) => (idle.includes(workflow) ? causeOf(workflow) : undefined));
    return causes.includes(undefined) ? undefined : (causes.find((cause) => cause !== 'filter') ?? causes[0]);
  }

  const required = facts.required
    .filter((name) => isAbsent(name) && isSelected({ name, run: null }, settings))
    .map((name) => ({ name, cause: causeFor(name, ({ jobs }) => certainJobFor(name, jobs) !== undefined) }));
  const named = settings.only
    .filter((name) => !checks.some((check) => isNamed(check, name)) && isSelected({ name, run: null }, settings))
    .map((name) => ({ name, cause: causeFor(name, (one) => one.jobs.some((job) => namesJob(name, one, job))) }))
    .filter(({ cause }) => cause !== 'filter');
  const workflows = idle
    .filter(({ start }) => start === 'yes' || (start === 'on-ready' && settings.starts === 'ready'))
    .filter((workflow) => selectedJobs(workflow, settings).length > 0)
    .map((workflow) => ({ name: workflow.name, cause: causeOf(workflow) }));
  // A coverage service reports what a workflow has sent it, and that workflow may be one that was filtered out.
  const isPartial = idle.some(({ start }) => start === 'filter') || checks.some(({ state }) => state === 'skipped');
  const outside = (expected?.outside ?? [])
    .filter(({ name }) => isAbsent(name) && isSelected({ name, run: null }, settings))
    .map(({ name, always }) => ({ name, optional: !always || (isPartial && COVERAGE.test(name)) }));

  const all: MissingCheck[] = [...required, ...named, ...workflows, ...outside];
  return all.filter(({ name }, index) => all.findIndex((other) => other.name === name) === index);
}
