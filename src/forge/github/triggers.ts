// Which events start the calling workflow. In doubt the answer is no, so that we never wait for an event that may not
// come.
import { matchesBranch, patternFor, readWorkflow, type Trigger } from './workflow-file.js';

function readClearTrigger(source: string | undefined, event: string): Trigger | undefined {
  const trigger = readWorkflow('', source ?? '')?.on[event];
  return trigger?.isUnclear ? undefined : trigger;
}

/** Whether the end of `workflow` on this branch starts the given workflow file. If not, we wait for CI in the job. */
export function isWokenBy(source: string | undefined, workflow: string, branch: string): boolean {
  const trigger = readClearTrigger(source, 'workflow_run');
  if (!trigger?.workflows?.includes(patternFor(workflow))) return false;
  return (trigger.types ?? ['completed']).includes('completed') && matchesBranch(trigger, branch);
}

/** Whether every push to a pull request into that base starts the given workflow file. */
export function startsOnPushes(source: string | undefined, base: string): boolean {
  const trigger = readClearTrigger(source, 'pull_request');
  // A path filter would skip some pushes.
  if (!trigger || trigger.paths || trigger['paths-ignore']) return false;
  return (trigger.types ?? ['synchronize']).includes('synchronize') && matchesBranch(trigger, base);
}
