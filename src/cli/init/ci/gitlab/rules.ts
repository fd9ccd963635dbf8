// Decides whether a job is in a pipeline, from its `rules`, or its `only` and `except`.

import picomatch from 'picomatch';
import type { PullBranches } from '../../../../forge/github/workflow-file.js';
import { CHECKOUT, UNKNOWN, type Variables } from '../job.js';
import { holds, matchesPattern } from './conditions.js';
import type { GitLabJob, Policy, Rule } from './keywords.js';
import { expand } from './variables.js';

export interface Situation {
  variables: Variables;
  /** The repository's files, for `exists`. */
  paths: string[];
  /** Whether the change touches what a `changes` names. */
  hasChanges: boolean;
}

/** GitLab's own variables, as far as they are known, in the pipelines of an ordinary merge request. */
export function predefinedVariables(kind: 'merge request' | 'branch', { base, branch }: PullBranches): Variables {
  const isMergeRequest = kind === 'merge request';
  return {
    CI: 'true',
    GITLAB_CI: 'true',
    CI_PROJECT_DIR: CHECKOUT,
    CI_NODE_INDEX: '1',
    CI_NODE_TOTAL: '1',
    CI_DEFAULT_BRANCH: base,
    CI_COMMIT_REF_NAME: branch,
    CI_COMMIT_REF_PROTECTED: String(branch === base),
    CI_PIPELINE_SOURCE: isMergeRequest ? 'merge_request_event' : 'push',
    ...(branch !== base && { CI_OPEN_MERGE_REQUESTS: UNKNOWN }),
    ...(isMergeRequest
      ? {
          CI_MERGE_REQUEST_ID: UNKNOWN,
          CI_MERGE_REQUEST_IID: UNKNOWN,
          CI_MERGE_REQUEST_DRAFT: 'false',
          CI_MERGE_REQUEST_EVENT_TYPE: 'detached',
          CI_MERGE_REQUEST_SOURCE_BRANCH_NAME: branch,
          CI_MERGE_REQUEST_TARGET_BRANCH_NAME: base,
        }
      : { CI_COMMIT_BRANCH: branch }),
  };
}

const OWN_NAME = /\$\{?(CI_(?:MERGE_REQUEST_(?:SOURCE_)?)?PROJECT_\w+|CI_SERVER_HOST)\b\}?(?: *[!=]= *["']([^"']*))?/g;

/** A rule compares these with its own project's names, to stay off forks. */
function conditionHolds(expression: string, variables: Variables): boolean {
  const names = [...expression.matchAll(OWN_NAME)].map(([, name, own = UNKNOWN]) => [name, own]);
  return holds(expression, { ...Object.fromEntries(names), ...variables });
}

export function firstMatch(rules: Rule[], { variables, paths, hasChanges }: Situation): Rule | undefined {
  const exists = (glob: string): boolean => {
    const matches = picomatch(expand(glob, variables).replace(/\/$/, '/**') || '.', { dot: true });
    return paths.some((path) => matches(path));
  };
  return rules.find(
    (rule) =>
      (rule.if === undefined || conditionHolds(rule.if, variables)) &&
      (rule.exists?.some(exists) ?? true) &&
      // An ordinary change touches what starts a job, and not what turns it off.
      (!rule.changes || (hasChanges && rule.when !== 'never' && rule.when !== 'manual')),
  );
}

function matchesRef(ref: string, variables: Variables): boolean {
  // What follows `@` names the project, which is taken to be this one.
  const [name = ''] = ref.split('@');
  const branch = variables.CI_COMMIT_BRANCH;
  if (branch === undefined) return name === 'merge_requests';
  return name.startsWith('/') ? matchesPattern(branch, name) : ['branches', 'pushes', branch].includes(name);
}

/** For each key that the policy has, whether it applies. */
function verdictsOf({ refs, variables: conditions }: Policy, { variables }: Situation): boolean[] {
  return [
    refs?.some((ref) => matchesRef(ref, variables)),
    conditions?.some((condition) => conditionHolds(condition, variables)),
  ].filter((verdict) => verdict !== undefined);
}

export interface Start {
  mayFail: boolean;
  /** What the matching rule adds. */
  variables: Variables;
  /** The globs by which it starts, if any. */
  changes: string[] | undefined;
}

/** How the job starts, or undefined if it does not start by itself. */
export function startOf(job: GitLabJob, situation: Situation, hasWorkflowRules: boolean): Start | undefined {
  const rule = job.rules && firstMatch(job.rules, situation);
  // With no condition at all, a job is in branch pipelines only.
  const only = { ...(hasWorkflowRules ? {} : { refs: ['branches'] }), ...withoutUnset(job.only) };
  const isListed = job.rules
    ? rule !== undefined
    : verdictsOf(only, situation).every(Boolean) &&
      (situation.hasChanges || !only.changes) &&
      !verdictsOf(job.except ?? {}, situation).some(Boolean);
  if (!isListed || ['never', 'manual', 'on_failure'].includes(rule?.when ?? job.when ?? '')) return undefined;
  return {
    mayFail: rule?.allow_failure ?? job.allow_failure ?? false,
    variables: rule?.variables ?? {},
    changes: rule?.changes ?? only.changes,
  };
}

const withoutUnset = (policy: Policy = {}): Policy =>
  Object.fromEntries(Object.entries(policy).filter(([, value]) => value));
