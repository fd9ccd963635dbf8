import type { Config } from '../../core/config/config.js';
import { type Caller, ciWorkflows, hasPushCredential, OTHER_CI_FILES } from '../../forge/github/caller-workflow.js';
import {
  matchesBranch,
  type PullBranches,
  patternFor,
  startsOn,
  type Workflow,
  waitsForReady,
} from '../../forge/github/workflow-file.js';
import { codeList, type DoctorLine, linesAbout } from './line.js';
import type { ProjectFiles } from './project-files.js';

const say = linesAbout('CI');
const PASS_AN_APP = 'Pass a GitHub App as `app-id` and `app-private-key`, or a `push-token`';

interface CiSetup {
  files: ProjectFiles;
  caller: Caller;
  config: Config;
  proposal: PullBranches;
}

const namesOf = (workflows: Workflow[]): string => codeList(workflows.map(({ name }) => name));

/** Checks that CI will start on our pull request, and that its completion will wake the work. */
export function ciLines(setup: CiSetup): DoctorLine[] {
  const { files, config, proposal } = setup;
  const ci = ciWorkflows(files.workflows(), proposal);
  if (!config.ci.gate) {
    if (ci.length === 0) return [say.ok('There is none, and the configuration waits for none.')];
    const cause = `The configuration waits for no CI, so a pull request can be ready while ${namesOf(ci)} fails.`;
    return [say.warning(cause, 'Remove `ci: none`, unless you mean it.')];
  }
  if (ci.length > 0)
    return [startLine(setup, ci), ...pathLines(ci), ...(setup.caller.calls ? [wakeLine(setup, ci)] : [])];
  const other = files.find(...OTHER_CI_FILES);
  if (other)
    return [
      say.unknown(`No workflow checks pull requests, and ${other} was not read.`, 'Make sure that it checks them.'),
    ];
  return [
    say.fault(
      `No workflow starts on a pull request from \`${proposal.branch}\` into \`${proposal.base}\`, so it would stay a draft.`,
      'Give your CI a `pull_request` trigger, or set `ci: none` in the configuration.',
    ),
  ];
}

function startLine({ caller, config, proposal }: CiSetup, ci: Workflow[]): DoctorLine {
  const names = namesOf(ci);
  const pushesStartCi = hasPushCredential(caller);
  if (config.ci.starts === 'ready') {
    if (!pushesStartCi)
      return say.fault("With `ci.starts: ready`, CI never starts for the workflow's own token.", `${PASS_AN_APP}.`);
    return ci.some(({ on }) => on.pull_request?.types?.includes('ready_for_review'))
      ? say.ok(`${names} will start when the pull request is marked ready.`)
      : say.fault(
          'With `ci.starts: ready`, no workflow starts when a pull request is marked ready.',
          "Add `ready_for_review` to the `types` of your CI's `pull_request` trigger.",
        );
  }
  if (ci.every((workflow) => waitsForReady(workflow, proposal))) {
    const remedy = `Let it run on drafts. Or set \`ci.starts: ready\`${pushesStartCi ? '' : ', which needs an App or a `push-token`'}.`;
    return say.fault(`${names} does not run on drafts, so the pull request would stay one.`, remedy);
  }
  if (pushesStartCi) return say.ok(`${names} will start on the pull request.`);
  if (ci.every((workflow) => startsOn(workflow, proposal) === 'push')) {
    const cause = `${names} starts only on a push, and a push with the workflow's own token starts nothing.`;
    return say.fault(cause, `${PASS_AN_APP}, or give your CI a \`pull_request\` trigger.`);
  }
  return say.warning(
    `GitHub will hold ${names} until somebody approves the run.`,
    `${PASS_AN_APP}, to avoid that click.`,
  );
}

function pathLines(ci: Workflow[]): DoctorLine[] {
  if (!ci.every(({ on }) => (on.pull_request ?? on.push)?.paths)) return [];
  const cause = `${namesOf(ci)} starts only for some \`paths\`, so a change to others would stay a draft.`;
  return [say.warning(cause, 'Mark such a pull request ready yourself, or have one workflow run for all.')];
}

/** Checks that the calling workflow's `workflow_run` trigger covers every CI workflow and our branches. */
function wakeLine({ caller: { workflow }, proposal }: CiSetup, ci: Workflow[]): DoctorLine {
  const sayWaking = linesAbout('waking');
  const trigger = workflow.on.workflow_run;
  const effect = 'so a job waits for CI, and gives up after `ci.wait`';
  const unlisted = ci.filter(({ name }) => !trigger?.workflows?.includes(patternFor(name)));
  if (!trigger || unlisted.length > 0) {
    const cause = `The end of ${namesOf(unlisted)} does not start ${workflow.path}, ${effect}.`;
    const patterns = codeList(unlisted.map(({ name }) => patternFor(name)));
    return sayWaking.warning(cause, `List ${patterns} under \`on.workflow_run.workflows\`.`);
  }
  if (matchesBranch(trigger, proposal.branch)) return sayWaking.ok('The work resumes when CI finishes.');
  const cause = `\`on.workflow_run.branches\` leaves out \`${proposal.branch}\`, ${effect}.`;
  return sayWaking.warning(cause, 'Make it match `patterns.branch`.');
}
