// Reads the examples and workflows that ship with fix-issue, from its install folder (`product`). They are the single
// source of what `init` writes and `doctor` expects.

import { Stop } from '../../core/stop.js';
import { type Caller, callerIn } from '../../forge/github/caller-workflow.js';
import { readWorkflow, WORKFLOWS_FOLDER, type Workflow } from '../../forge/github/workflow-file.js';
import { ProjectFiles } from './project-files.js';

const EXAMPLES = { workflow: 'examples/fix-issue.yml', job: 'examples/single-job.yml' };

function missingFileStop(path: string): Stop {
  return new Stop('fault', `This copy of fix-issue lacks ${path}.`, 'Install it again.');
}

function readShipped(product: string, path: string): Workflow | undefined {
  return readWorkflow(path, new ProjectFiles(product).read(path) ?? '');
}

export function exampleCaller(product: string, kind: keyof typeof EXAMPLES = 'workflow'): Caller {
  const workflow = readShipped(product, EXAMPLES[kind]);
  const caller = workflow && callerIn(workflow);
  if (!caller) throw missingFileStop(EXAMPLES[kind]);
  return caller;
}

export function reusableWorkflow(product: string, name: string): Workflow | undefined {
  return readShipped(product, `${WORKFLOWS_FOLDER}/${name}`);
}
