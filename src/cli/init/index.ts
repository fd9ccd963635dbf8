import { tmpdir } from 'node:os';
import { CONFIG_PATHS } from '../../core/config/config.js';
import { Stop, stopLine, stopRecord } from '../../core/stop.js';
import { GITHUB_WORDING } from '../../core/wording.js';
import { lateFailureLines } from '../../features/doctor/caller.js';
import { ciLines } from '../../features/doctor/ci.js';
import { isFault } from '../../features/doctor/line.js';
import { ProjectFiles } from '../../features/doctor/project-files.js';
import { lineText } from '../../features/doctor/render.js';
import { ALLOW_PULLS } from '../../features/doctor/repository.js';
import { describeWorkflowRoles, neededSecrets } from '../../features/doctor/secrets.js';
import { sourceLines } from '../../features/doctor/source.js';
import { hasPushCredential, typicalPullBranches } from '../../forge/github/caller-workflow.js';
import { withLifetime } from '../../stages/lifetime.js';
import { type ContextOptions, readContext, requireClone } from '../project/context.js';
import { connectToGitHub, findDefaultBranch, type GitHubAccess } from '../project/github-access.js';
import type { Terminal } from '../terminal/index.js';
import { offerCorrection } from './model/index.js';
import { agrees, type InitRun, offerFiles, report } from './offer.js';
import { makeGate, makeLabels } from './on-github.js';
import { initGitLab } from './on-gitlab.js';
import { type Proposal, propose } from './proposal.js';

const MAX_REVIEWERS = 6;

export interface InitRequest extends ContextOptions {
  product: string;
  yes?: boolean;
  budget?: number;
  source?: string;
  reviewer?: string[];
  json?: boolean;
}

/** What only the user can do. A setting that lets workflows approve pull requests is theirs to turn on. */
async function settingsLeft(
  { caller, config }: Proposal,
  access: GitHubAccess | undefined,
  stored: string[] | undefined,
): Promise<string[]> {
  const secrets = neededSecrets(caller, config, stored).filter((name) => !stored?.includes(name));
  const mayOpen = hasPushCredential(caller) || (await access?.administration.actionsMayOpenPulls());
  return [
    ...secrets.map((name) => `Store the secret \`${name}\`: \`gh secret set ${name}\`.`),
    ...(mayOpen ? [] : [`${ALLOW_PULLS}.`]),
  ];
}

/** Returns the exit code. */
async function initGitHub(
  run: InitRun,
  request: InitRequest,
  reached: GitHubAccess | Stop,
  reviewers: string[],
): Promise<number> {
  const { files, defaultBranch } = run;
  const access = reached instanceof Stop ? undefined : reached;
  const proposal = await propose(files, {
    product: request.product,
    source: request.source,
    defaultBranch,
    findCommit: access?.administration.findCommit,
    environment: request.environment,
    correct: (draft) => offerCorrection(run, draft),
  });
  const problems = await offerFiles(run, proposal, CONFIG_PATHS[0]);

  const terms = { access, reviewers, agrees: (question: string) => agrees(run, question) };
  const outcomes = [await makeLabels(proposal, terms), await makeGate(proposal, terms)];
  const wordsFor = (...states: string[]): string[] =>
    outcomes.flatMap(({ state, words }) => (states.includes(state) ? words : []));
  const { caller, config } = proposal;
  const stored = await access?.administration.listSecretNames();
  const left = [
    ...proposal.notes,
    ...problems,
    ...(await sourceLines(access?.administration, caller)).filter(({ state }) => state !== 'ok').map(lineText),
    ...lateFailureLines(caller, config).map(lineText),
    ...ciLines({ files, caller, config, proposal: typicalPullBranches(config, defaultBranch) })
      .filter(isFault)
      .map(lineText),
    ...(await settingsLeft(proposal, access, stored)),
    ...wordsFor('left'),
    ...(proposal.files.length > 0
      ? [`Commit the new files, formatted as your linters demand, and push or merge them to \`${defaultBranch}\`.`]
      : []),
  ];
  const done = [
    ...wordsFor('made', 'fine'),
    describeWorkflowRoles(caller, config, stored),
    ...(reached instanceof Stop
      ? [`Nothing was done on GitHub. ${stopLine(stopRecord(reached), GITHUB_WORDING)}`]
      : []),
  ];
  const next = 'Then run `fix-issue doctor` to test the setup, and comment `/fix-issue` on an issue to start.';
  report(run, proposal, { done, created: wordsFor('made'), left, next });
  // A token that was given and refused is a mistake, though the files did not need it.
  return reached instanceof Stop && reached.reason !== 'gate' ? 1 : 0;
}

/** Sets a repository up. It adds only what is missing, so a second run changes nothing. Returns the exit code. */
export async function init(terminal: Terminal, request: InitRequest): Promise<number> {
  const reviewers = [...new Set(request.reviewer?.map((login) => login.replace(/^@/, '')))];
  if (reviewers.length > MAX_REVIEWERS || reviewers.some((login) => !/^\w[\w-]*$/.test(login)))
    throw new Stop(
      'usage',
      `\`--reviewer\` takes at most ${MAX_REVIEWERS} logins.`,
      'Add teams under Settings, Environments.',
    );
  return withLifetime({ temporary: tmpdir(), atTerminal: true }, async ({ folder, signal }) => {
    const where = await readContext({ ...request, waiting: { signal, note: terminal.progress.warn } });
    const clone = requireClone(where);
    const isOnGitLab = where.home.kind === 'gitlab';
    const files = new ProjectFiles(clone.folder, '.', where.home.configPaths);
    const reached = isOnGitLab ? new Stop('gate', 'GitHub is not asked.', '') : await connectToGitHub(where);
    const run = {
      terminal,
      request,
      files,
      folder,
      signal,
      kind: where.home.kind,
      charges: [],
      defaultBranch: await findDefaultBranch(where, reached),
    };
    if (!isOnGitLab) return initGitHub(run, request, reached, reviewers);
    if (request.source || reviewers.length > 0)
      terminal.progress.warn('`--source` and `--reviewer` are for GitHub, and have no effect on a GitLab project.');
    await initGitLab(run, await clone.list(['ls-files', '-z', '--cached', '--others', '--exclude-standard']));
    return 0;
  });
}
