// Works out from a workflow's triggers whether a push to a pull request starts it.
import { WorkflowStart } from '../../core/ci/expected-ci.js';
import { matchesFilter } from './filter-pattern.js';
import { matchesBranch, matchesPush, type PullBranches, type Trigger, type Workflow } from './workflow-file.js';

export interface ChangedFiles {
  paths: string[];
  /** What renamed files were called before. */
  formerPaths: string[];
  /** False when there are more than the forge lists. */
  complete: boolean;
}

export interface Push extends PullBranches {
  /** The workflow's own token made the push. */
  byWorkflowToken: boolean;
  /** Whether `pull_request_target` would run the base's own files, with no default policy blocking it. */
  allowsTarget: boolean;
  /** The files of the whole pull request, and of its last commit. While unknown, a path filter gives `maybe`. */
  changed?: ChangedFiles | undefined;
  lastCommit?: ChangedFiles | undefined;
}

/** The head's and the base's versions of a workflow file. */
export interface WorkflowVersions {
  head: Workflow | undefined;
  base: Workflow | undefined;
}

const DEFAULT_TYPES = ['opened', 'synchronize', 'reopened'];
const likeliest = (...starts: WorkflowStart[]): WorkflowStart =>
  WorkflowStart.options.find((start) => starts.includes(start)) ?? 'never';

function byPaths({ paths, 'paths-ignore': ignored }: Trigger, changed: ChangedFiles | undefined): WorkflowStart {
  if (!paths && !ignored) return 'yes';
  if (!changed) return 'maybe';
  const admits = (path: string): boolean => matchesFilter(paths ?? ['**'], path) && !matchesFilter(ignored ?? [], path);
  if (changed.paths.some(admits)) return 'yes';
  return changed.complete && !changed.formerPaths.some(admits) ? 'filter' : 'maybe';
}

function onPullRequest(trigger: Trigger | undefined, { base, changed }: Push): WorkflowStart {
  if (!trigger) return 'never';
  const types = trigger.types ?? DEFAULT_TYPES;
  const [opened, pushed] = [types.includes('opened'), types.includes('synchronize')];
  if (!opened && !pushed && !types.includes('ready_for_review')) return 'never';
  if (!matchesBranch(trigger, base)) return 'filter';
  const start = byPaths(trigger, changed);
  if (start !== 'yes' || (opened && pushed)) return start;
  // The first head triggers only `opened`, and later ones only `synchronize`.
  return types.includes('ready_for_review') ? 'on-ready' : 'maybe';
}

function onPush(trigger: Trigger | undefined, { branch, changed, lastCommit, byWorkflowToken }: Push): WorkflowStart {
  if (!trigger || !matchesPush(trigger, branch)) return 'never';
  const start = byPaths(trigger, changed);
  if (start !== 'yes') return start;
  if (byWorkflowToken) return 'workflow-token';
  // The filter sees only what this push brought, which is at least the last commit.
  return byPaths(trigger, lastCommit) === 'yes' ? 'yes' : 'maybe';
}

function onTarget(trigger: Trigger | undefined, push: Push): WorkflowStart {
  const start = onPullRequest(trigger, push);
  if (start === 'never' || start === 'filter') return start;
  if (push.byWorkflowToken) return 'workflow-token';
  return push.allowsTarget ? start : 'maybe';
}

/** `pull_request` runs the version of the file in the merge of head and base. */
function onMerge({ head, base }: WorkflowVersions, push: Push): WorkflowStart {
  const [ofHead, ofBase] = [onPullRequest(head?.on.pull_request, push), onPullRequest(base?.on.pull_request, push)];
  if (ofHead === ofBase) return ofHead;
  // Where the base has changed the file, we cannot tell whether that was before or after the push.
  return push.changed?.paths.includes((head ?? base)?.path ?? '') ? ofHead : 'maybe';
}

export function startOf(versions: WorkflowVersions, push: Push): WorkflowStart {
  return likeliest(
    onMerge(versions, push),
    onPush(versions.head?.on.push, push),
    onTarget(versions.base?.on.pull_request_target, push),
  );
}
