import { Stop } from '../../core/stop.js';
import { type Caller, callerIn } from '../../forge/github/caller-workflow.js';
import { readWorkflow, WORKFLOWS_FOLDER, type Workflow } from '../../forge/github/workflow-file.js';
import { ProjectFiles } from './project-files.js';

/** Our own examples and workflows: the one source of what `init` writes and `doctor` expects. */

const EXAMPLES = { workflow: 'examples/fix-issue.yml', job: 'examples/single-job.yml' };

function incomplete(path: string): Stop {
  return new Stop('fault', `This copy of fix-issue lacks ${path}.`, 'Install it again.');
}

function shipped(product: string, path: string): Workflow | undefined {
  return readWorkflow(path, new ProjectFiles(product).read(path) ?? '');
}

export function exampleCaller(product: string, kind: keyof typeof EXAMPLES = 'workflow'): Caller {
  const workflow = shipped(product, EXAMPLES[kind]);
  const caller = workflow && callerIn(workflow);
  if (!caller) throw incomplete(EXAMPLES[kind]);
  return caller;
}

export function reusableWorkflow(product: string, name: string): Workflow | undefined {
  return shipped(product, `${WORKFLOWS_FOLDER}/${name}`);
}
