// `init` for a GitLab project. fix-issue works on those from the command line only, so the configuration is all it writes.

import { GITLAB_CONFIG_PATHS } from '../../core/config/config.js';
import { parseConfig } from '../../core/config/config-file.js';
import { GITLAB_CI_PATH } from '../../core/gitlab-ci/file.js';
import type { ProjectFiles } from '../../features/doctor/project-files.js';
import { typicalPullBranches } from '../../forge/github/caller-workflow.js';
import { readGitLabCi } from './ci/gitlab/index.js';
import { readScriptedMessageRules } from './ci/message-rules.js';
import { installHosts } from './install-hosts.js';
import { machineNeeds } from './machine-needs.js';
import { offerCorrection } from './model/index.js';
import { type InitRun, offerFiles, report } from './offer.js';
import {
  type CorrectDraft,
  describeFound,
  NOTHING_PASSED,
  notesOnConfig,
  type Passed,
  type ProposedFiles,
  present,
  proposedConfigText,
  type Settings,
} from './proposed-config.js';
import { chooseTooling } from './steps/index.js';
import { restyle, styleOf } from './yaml-style.js';

const [CONFIG_PATH] = GITLAB_CONFIG_PATHS;
const NEXT =
  'Then run `fix-issue doctor` to test the setup, and `fix-issue run` with the number or URL of an issue to start. ' +
  'On GitLab, fix-issue runs at a terminal and not in CI.';

/** `paths` are the repository's files. */
export async function proposeForGitLab(
  files: ProjectFiles,
  paths: string[],
  defaultBranch: string,
  correct?: CorrectDraft,
): Promise<ProposedFiles> {
  const config = files.config();
  const ownPath = files.configPath();
  const ci = readGitLabCi(files, paths, typicalPullBranches(config, defaultBranch));
  const hasSetupAction = false;
  const draft = {
    ci,
    ciPaths: [GITLAB_CI_PATH],
    tooling: chooseTooling(files, ci, { hasSetupAction }),
    hasSetupAction,
  };
  const tooling = (await correct?.(draft)) ?? draft.tooling;
  const settings: Settings = {
    tooling,
    rules: readScriptedMessageRules(ci.jobs),
    allow: { hosts: [...new Set([...tooling.services.hosts, ...installHosts(files)])], variables: [] },
    startedBy: 'you start on this machine',
    // The project's settings may name another CI file, or turn on Auto DevOps. To write `ci: none` would ignore those.
    hasNoCi: false,
  };
  const style = styleOf(files, [files.read(GITLAB_CI_PATH) ?? '']);
  const configTextAfter = (passed: Passed): string => restyle(proposedConfigText(settings, passed), style);
  const text = configTextAfter(NOTHING_PASSED);
  const hasCi = files.has(GITLAB_CI_PATH);
  const mayHaveJobs = ci.jobs.length + ci.unreadable.length + ci.notRead.length > 0;
  return {
    found: present([hasCi && `CI: ${GITLAB_CI_PATH}`, ...describeFound(tooling)]),
    leftOut: ownPath ? [] : [...ci.notRead, ...tooling.leftOut],
    files: ownPath ? [] : [{ path: CONFIG_PATH, text }],
    kept: present([ownPath]),
    needs: ownPath ? [] : machineNeeds(tooling, ci),
    notes: present([
      ...notesOnConfig(settings, ownPath ? { path: ownPath, config } : undefined),
      !mayHaveJobs &&
        config.ci.gate &&
        `${hasCi ? `No job in ${GITLAB_CI_PATH} starts for a merge request` : `There is no ${GITLAB_CI_PATH}`}. If no pipeline tests merge requests, set \`ci: none\`, or they stay drafts.`,
    ]),
    config: ownPath ? config : parseConfig(text, CONFIG_PATH),
    configTextAfter,
  };
}

export async function initGitLab(run: InitRun, paths: string[]): Promise<void> {
  const proposal = await proposeForGitLab(run.files, paths, run.defaultBranch, (draft) => offerCorrection(run, draft));
  const problems = await offerFiles(run, proposal, CONFIG_PATH);
  const { GITLAB_TOKEN: token, GITLAB_HOST: host } = run.request.environment;
  const left = present([
    ...proposal.notes,
    ...(proposal.needs ?? []),
    ...problems,
    !token?.trim() &&
      `Set GITLAB_TOKEN to an access token with the \`api\` scope${host ? '' : ', and GITLAB_HOST unless the project is on gitlab.com'}.`,
    proposal.files.length > 0 &&
      `Commit the new file, formatted as your linters demand, and push or merge it to \`${run.defaultBranch}\`.`,
  ]);
  report(run, proposal, { done: [], created: [], left, next: NEXT });
}
