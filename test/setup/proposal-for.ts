// What `init` proposes for a repository that has these files.
import { NoOperationTraceWriter, parseWorkflow } from '@actions/workflow-parser';
import { parseAction } from '@actions/workflow-parser/actions/action-parser';
import { expect } from 'vitest';
import { parse, stringify } from 'yaml';
import type { FindCommit } from '../../src/cli/init/pin-actions.ts';
import { propose } from '../../src/cli/init/proposal.ts';
import { ProjectFiles } from '../../src/features/doctor/project-files.ts';
import { checkoutAt, PRODUCT, temporaryFolder } from '../unit/workspace/clone.ts';

/** Whatever is proposed, GitHub's parser must accept it, and the setup action must have no expression. */
export async function proposalFor(files: Record<string, string>, findCommit?: FindCommit, environment = {}) {
  const { root, write } = checkoutAt(temporaryFolder());
  write(files);
  const proposal = await propose(new ProjectFiles(root), {
    product: PRODUCT,
    source: 'acme/fix-issue',
    defaultBranch: 'main',
    findCommit,
    environment,
  });
  const textOf = (part: string) => proposal.files.find(({ path }) => path.includes(part))?.text;
  const [caller = '', action] = [textOf('workflows'), textOf('actions')];
  const parsed = [
    parseWorkflow({ name: 'caller.yml', content: caller }, new NoOperationTraceWriter()),
    ...(action ? [parseAction({ name: 'action.yml', content: action }, new NoOperationTraceWriter())] : []),
  ];
  expect(parsed.flatMap(({ context }) => context.errors.getErrors())).toEqual([]);
  const steps: { uses?: string; run?: string; with?: object }[] = action ? parse(action).runs.steps : [];
  expect(action ?? '').not.toContain('{{');
  const { setup = [], checks = {} } = proposal.config;
  return {
    ...proposal,
    root,
    steps,
    textOf,
    on: parse(caller).on,
    tools: steps.map((step) => step.run ?? `${step.uses?.split('@')[0]} ${Object.values(step.with ?? {})[0]}`),
    commands: [
      ...setup,
      ...Object.entries(checks).map(([name, { run, cwd }]) => `${name}${cwd ? ` in ${cwd}` : ''}: ${run}`),
    ],
  };
}

/** A workflow for pull requests with these jobs. In it, `<<x>>` stands for an expression. */
export const workflowWith = (jobs: object, more: object = {}) =>
  stringify({ on: 'pull_request', ...more, jobs }, { lineWidth: 0 }).replace(
    /<<(.*?)>>/g,
    (_all, inner) => `\${{ ${inner} }}`,
  );
export const withJobs = (jobs: object, more?: object) => ({ '.github/workflows/ci.yml': workflowWith(jobs, more) });
export const ci = (job: object) => withJobs({ test: job });
export const running = (...scripts: string[]) => ({ steps: scripts.map((run) => ({ run })) });
export const scripts = (all: object, more = {}) => JSON.stringify({ scripts: all, ...more });
