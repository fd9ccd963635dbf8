// Checks the text of the calling workflow: its triggers, permissions, inputs and secrets.

import type { Config } from '../../core/config/config.js';
import { isKeyless } from '../../core/config/providers.js';
import { type Caller, canUseOidc, KEYLESS } from '../../forge/github/caller-workflow.js';
import type { Workflow, WorkflowJob } from '../../forge/github/workflow-file.js';
import { codeList, type DoctorLine, linesAbout, problemsOr } from './line.js';
import { hasFallbackKeys, modelSecrets } from './secrets.js';

const LEVELS = ['none', 'read', 'write'];
/** The triggers that the work cannot do without. A missing other trigger only makes it slower to notice something. */
const ESSENTIAL_TRIGGERS = ['issues', 'issue_comment', 'workflow_dispatch'];
const EFFECTS: Record<string, string> = {
  pull_request_review_comment: ', so a reply to a finding is only answered by the next run',
};

/**
 * Finds mistakes that would end the work only after money was spent. It reads none of our shipped files, so `route` can
 * call it too.
 */
export function lateFailureLines(caller: Caller, config: Config): DoctorLine[] {
  const { workflow, calls, secrets, inputs } = caller;
  const { path, on } = workflow;
  const lines: DoctorLine[] = [];
  if (calls && !('issue' in (on.workflow_dispatch?.inputs ?? {}))) {
    const cause = `${path} cannot be dispatched with an \`issue\` input, so no pass could start the next.`;
    lines.push(
      linesAbout('triggers').fault(cause, 'Give it the `workflow_dispatch` trigger from the example workflow.'),
    );
  }
  if ('app-id' in secrets !== 'app-private-key' in secrets) {
    lines.push(
      linesAbout('secrets').fault(
        `${path} passes only one of \`app-id\` and \`app-private-key\`.`,
        'Pass both or neither.',
      ),
    );
  }
  const unpassed = modelSecrets(caller, config).filter((name) => !(name in secrets));
  if (unpassed.length > 0) {
    const cause = `${path} does not pass ${codeList(unpassed)}, so not every role has a model.`;
    lines.push(linesAbout('secrets').fault(cause, `Pass that under \`${calls ? 'secrets' : 'with'}\`.`));
  }
  if (isKeyless(config) && !canUseOidc(caller)) {
    const cause = `A provider signs in with OIDC, which the jobs of ${calls ?? path} cannot`;
    const remedy = `${calls ? `Call ${calls.replace(/\.yml$/, KEYLESS)} instead, and grant` : 'Grant'} \`id-token: write\`.`;
    const say = linesAbout('caller');
    lines.push(
      hasFallbackKeys(caller, config)
        ? say.warning(`${cause}, so its key is used.`, remedy)
        : say.fault(`${cause}.`, remedy),
    );
  }
  if (config.sandbox !== 'none' && /^windows/i.test(inputs['code-runs-on'] || (inputs['runs-on'] ?? ''))) {
    lines.push(
      linesAbout('sandbox').fault(`${path} names a Windows runner, which has no sandbox.`, 'Use `ubuntu-24.04`.'),
    );
  }
  return lines;
}

function levelOf(permissions: WorkflowJob['permissions'], scope: string): number {
  if (typeof permissions === 'object') return LEVELS.indexOf(permissions[scope] ?? 'none');
  if (permissions === 'write-all') return 2;
  return permissions === 'read-all' && scope !== 'id-token' ? 1 : 0;
}

/** Checks that the calling workflow grants every permission that `jobs`, which run under it, ask for. */
export function permissionLines({ workflow, job }: Caller, jobs: WorkflowJob[]): DoctorLine[] {
  const say = linesAbout('permissions');
  const granted = job.permissions ?? workflow.permissions;
  const scopes = new Set(
    jobs.flatMap(({ permissions }) => (typeof permissions === 'object' ? Object.keys(permissions) : [])),
  );
  const missing = [...scopes].sort().flatMap((scope) => {
    const needed = Math.max(...jobs.map(({ permissions }) => levelOf(permissions, scope)));
    return levelOf(granted, scope) < needed ? `${scope}: ${LEVELS[needed]}` : [];
  });
  if (missing.length === 0) return [say.ok('The calling workflow grants all that the jobs ask for.')];
  const effect = job.uses ? 'GitHub refuses the whole run' : 'the work fails halfway';
  const cause = `${workflow.path} does not grant ${codeList(missing)}, so ${effect}.`;
  return [say.fault(cause, "Add that to the job's `permissions`.")];
}

/** Compares the triggers with the example workflow's. `workflow_run` is checked in ci.ts. */
export function triggerLines({ workflow }: Caller, example: Caller): DoctorLine[] {
  const say = linesAbout('triggers');
  return Object.entries(example.workflow.on).flatMap(([event, wanted]) => {
    const given = workflow.on[event];
    const sayMissing = ESSENTIAL_TRIGGERS.includes(event) ? say.fault : say.warning;
    if (event === 'workflow_run' || (event === 'workflow_dispatch' && !given)) return [];
    const types = wanted.types ?? [];
    if (!given) {
      const trigger = `${event}: { types: [${types.join(', ')}] }`;
      return sayMissing(
        `${workflow.path} does not listen for \`${event}\`${EFFECTS[event] ?? ''}.`,
        `Add \`${trigger}\` under \`on\`.`,
      );
    }
    // Without `types`, `pull_request` fires only for these three, and any other event for all of its types.
    const activeTypes = given.types ?? (event === 'pull_request' ? ['opened', 'synchronize', 'reopened'] : types);
    const missing = types.filter((type) => !activeTypes.includes(type));
    if (missing.length === 0) return [];
    return (missing[0] === types[0] ? sayMissing : say.warning)(
      `${workflow.path} does not listen for ${codeList(missing)} under \`${event}\`.`,
      'Add that to its `types`.',
    );
  });
}

/** Checks the call itself. GitHub refuses one with an input or a secret that the called workflow does not declare. */
export function callLines({ workflow, job, inputs, secrets }: Caller, called: Workflow): DoctorLine[] {
  const say = linesAbout('caller');
  const declared = called.on.workflow_call;
  const undeclared = [
    ...Object.keys(inputs).filter((name) => !(name in (declared?.inputs ?? {}))),
    ...Object.keys(secrets).filter((name) => !(name in (declared?.secrets ?? {}))),
  ];
  const lines = [
    undeclared.length > 0 &&
      say.fault(
        `${workflow.path} passes ${codeList(undeclared)}, which this release does not take, so GitHub refuses the run.`,
        'Correct or remove that.',
      ),
    job.uses?.startsWith('OWNER/') &&
      say.fault(`${workflow.path} still names \`OWNER\`.`, 'Put the account that hosts fix-issue in its place.'),
    job.secrets === 'inherit' &&
      say.fault(
        `${workflow.path} inherits its secrets, and none of a repository's can have the names that fix-issue reads.`,
        'Pass each by name, as in the example workflow.',
      ),
  ];
  return problemsOr(
    lines.filter((line) => typeof line === 'object'),
    say.ok(`${workflow.path} calls \`${job.uses}\`.`),
  );
}
