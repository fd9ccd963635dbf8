import type { Config } from '../../core/config/config.js';
import { fillPattern } from '../../core/config/patterns.js';
import { type Proposal, startsOn, type Workflow, type WorkflowJob } from './workflow-file.js';

/** The user's workflow that runs the pipeline. */
export interface Caller {
  workflow: Workflow;
  job: WorkflowJob;
  /** The file name of the reusable workflow. Null for the root action, which does all in one job. */
  calls: string | null;
  /** Our secrets' names, and the expression that each is given. */
  secrets: Record<string, string>;
  inputs: Record<string, string>;
}

const PIPELINE = /^[^@]+\/\.github\/workflows\/(fix-issue[\w-]*\.yml)(?:@|$)/;
const ROOT_ACTION = /^[\w-]+\/fix-issue@/;

/** GitHub takes these names in any case. */
const inSmallLetters = (given: Record<string, string>): Record<string, string> =>
  Object.fromEntries(Object.entries(given).map(([name, value]) => [name.toLowerCase(), value]));

export function callerIn(workflow: Workflow): Caller | undefined {
  for (const job of Object.values(workflow.jobs)) {
    const calls = PIPELINE.exec(job.uses ?? '')?.[1];
    const secrets = job.secrets === 'inherit' ? {} : inSmallLetters(job.secrets);
    if (calls) return { workflow, job, calls, secrets, inputs: inSmallLetters(job.with) };
    const step = job.steps.find(({ uses }) => ROOT_ACTION.test(uses ?? ''));
    if (step)
      return { workflow, job, calls: null, secrets: inSmallLetters(step.with), inputs: inSmallLetters(step.with) };
  }
  return undefined;
}

/** The names under which the repository keeps the secrets that a text plainly reads. */
export function secretNamesIn(text = ''): string[] {
  return [...text.matchAll(/\$\{\{\s*secrets\.(\w+)\s*\}\}/g)].map(([, name = '']) => name.toUpperCase());
}

export const KEYLESS = '-keyless.yml';

/** Whether the jobs that call a model can ask GitHub for an OIDC token. */
export function canSignIn({ calls, job, workflow }: Caller): boolean {
  if (calls) return calls.endsWith(KEYLESS);
  const granted = job.permissions ?? workflow.permissions;
  return typeof granted === 'object' ? granted['id-token'] === 'write' : granted === 'write-all';
}

/** Whether pushes are somebody else's than the workflow's, so that they start CI. */
export function pushesAsAnother({ secrets }: Caller): boolean {
  return 'push-token' in secrets || 'app-id' in secrets;
}

/** A pull request as we would open it, to hold against filters and rules. */
export function typicalProposal(config: Config, defaultBranch: string): Proposal {
  const branch = fillPattern(config.patterns.branch, { number: 1, slug: 'example', type: 'fix' });
  return { base: config.base ?? defaultBranch, branch };
}

/** The workflows that would check such a pull request. One that has no job but ours is no CI. */
export function ciAmong(workflows: Workflow[], proposal: Proposal): Workflow[] {
  const isOurs = ({ jobs }: Workflow): boolean =>
    Object.keys(jobs).length > 0 &&
    Object.values(jobs).every((job) =>
      [job, ...job.steps].some(({ uses }) => /^[\w-]+\/fix-issue[/@]/.test(uses ?? '')),
    );
  return workflows.filter((workflow) => startsOn(workflow, proposal) && !callerIn(workflow) && !isOurs(workflow));
}

/** Files that betray a CI outside GitHub Actions. */
export const OTHER_CI = [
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
