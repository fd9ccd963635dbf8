// Finds and inspects the calling workflow: the user's workflow that runs the pipeline.
import type { Config } from '../../core/config/config.js';
import { fillPattern } from '../../core/config/patterns.js';
import { type PullBranches, startsOn, type Workflow, type WorkflowJob } from './workflow-file.js';

/** The calling workflow, and the job in it that calls us. */
export interface Caller {
  workflow: Workflow;
  job: WorkflowJob;
  /** The file name of the reusable workflow. Null for the root action, which does everything in one job. */
  calls: string | null;
  /** Our secrets' names, and the expression that each is given. */
  secrets: Record<string, string>;
  inputs: Record<string, string>;
}

const PIPELINE = /^[^@]+\/\.github\/workflows\/(fix-issue[\w-]*\.yml)(?:@|$)/;
const ROOT_ACTION = /^[\w-]+\/fix-issue@/;

/** GitHub ignores the case of input and secret names. */
const lowerCaseKeys = (given: Record<string, string>): Record<string, string> =>
  Object.fromEntries(Object.entries(given).map(([name, value]) => [name.toLowerCase(), value]));

export function callerIn(workflow: Workflow): Caller | undefined {
  for (const job of Object.values(workflow.jobs)) {
    const calls = PIPELINE.exec(job.uses ?? '')?.[1];
    const secrets = job.secrets === 'inherit' ? {} : lowerCaseKeys(job.secrets);
    if (calls) return { workflow, job, calls, secrets, inputs: lowerCaseKeys(job.with) };
    const step = job.steps.find(({ uses }) => ROOT_ACTION.test(uses ?? ''));
    if (step)
      return { workflow, job, calls: null, secrets: lowerCaseKeys(step.with), inputs: lowerCaseKeys(step.with) };
  }
  return undefined;
}

/** The names of the secrets that a text reads with a plain `secrets.NAME` expression. */
export function secretNamesIn(text = ''): string[] {
  return [...text.matchAll(/\$\{\{\s*secrets\.(\w+)\s*\}\}/g)].map(([, name = '']) => name.toUpperCase());
}

export const KEYLESS = '-keyless.yml';

/** Whether the jobs that call a model can ask GitHub for an OIDC token. */
export function canUseOidc({ calls, job, workflow }: Caller): boolean {
  if (calls) return calls.endsWith(KEYLESS);
  const granted = job.permissions ?? workflow.permissions;
  return typeof granted === 'object' ? granted['id-token'] === 'write' : granted === 'write-all';
}

/** Whether a push token or an App is passed, so that our pushes start CI. */
export function hasPushCredential({ secrets }: Caller): boolean {
  return 'push-token' in secrets || 'app-id' in secrets;
}

/** The branches of a typical pull request of ours, for testing against filters and rules. */
export function typicalPullBranches(config: Config, defaultBranch: string): PullBranches {
  const branch = fillPattern(config.patterns.branch, { number: 1, slug: 'example', type: 'fix' });
  return { base: config.base ?? defaultBranch, branch };
}

/** The workflows that would check such a pull request. One that has only our jobs is not CI. */
export function ciWorkflows(workflows: Workflow[], branches: PullBranches): Workflow[] {
  const isOurs = ({ jobs }: Workflow): boolean =>
    Object.keys(jobs).length > 0 &&
    Object.values(jobs).every((job) =>
      [job, ...job.steps].some(({ uses }) => /^[\w-]+\/fix-issue[/@]/.test(uses ?? '')),
    );
  return workflows.filter((workflow) => startsOn(workflow, branches) && !callerIn(workflow) && !isOurs(workflow));
}

/** Files that indicate a CI service other than GitHub Actions. */
export const OTHER_CI_FILES = [
  '.circleci/config.yml',
  '.travis.yml',
  '.buildkite',
  '.cirrus.yml',
  '.drone.yml',
  '.semaphore',
  '.woodpecker',
  '.woodpecker.yml',
  'Jenkinsfile',
  'appveyor.yml',
  '.appveyor.yml',
  'azure-pipelines.yml',
  'cloudbuild.yaml',
];
