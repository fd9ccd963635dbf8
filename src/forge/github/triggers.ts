import { parseDocument } from 'yaml';
import { z } from 'zod';
import { admitsBranch, patternFor } from './workflow-file.js';

const Names = z.union([z.string().transform((name) => [name]), z.array(z.string())]);

const BranchFilters = z.object({ branches: Names.optional(), 'branches-ignore': Names.default([]) });

const WakeTrigger = z.object({
  on: z.object({ workflow_run: BranchFilters.extend({ workflows: Names, types: Names.default(['completed']) }) }),
});

// Strict, since a filter on paths lets some pushes go by.
const PullFilters = z.strictObject({ ...BranchFilters.shape, types: Names.default(['synchronize']) });
const PullTrigger = z.object({ on: z.union([Names, z.object({ pull_request: PullFilters.nullable() })]) });

/** Whether that workflow's end on this branch starts the given workflow file. In doubt, not: we then wait in the job. */
export function isWokenBy(source: string | undefined, workflow: string, branch: string): boolean {
  const document = parseDocument(source ?? '', { logLevel: 'silent' });
  const trigger = document.errors.length > 0 ? undefined : WakeTrigger.safeParse(document.toJS()).data?.on.workflow_run;
  if (!trigger?.types.includes('completed')) return false;
  return admitsBranch(trigger, branch) && trigger.workflows.includes(patternFor(workflow));
}

/** Whether every push to a pull request into that base starts the given workflow file. In doubt, not. */
export function startsOnPushes(source: string | undefined, base: string): boolean {
  const document = parseDocument(source ?? '', { logLevel: 'silent' });
  const on = document.errors.length > 0 ? undefined : PullTrigger.safeParse(document.toJS()).data?.on;
  if (Array.isArray(on)) return on.includes('pull_request');
  if (!on) return false;
  const filters = on.pull_request;
  return filters === null || (filters.types.includes('synchronize') && admitsBranch(filters, base));
}
