// Offers to have a model correct the proposal. Fixed rules cannot know every linter, task runner and script.

import { requireCredentials } from '../../../agent/access.js';
import { openAgent } from '../../../agent/agent.js';
import { dollars, totalCost } from '../../../core/ledger/spend.js';
import { Stop } from '../../../core/stop.js';
import { ProjectFiles } from '../../../features/doctor/project-files.js';
import { workspaceOnClone } from '../../doctor.js';
import { readModelAccess } from '../../project/model-access.js';
import { installHosts } from '../install-hosts.js';
import { agrees, type InitRun } from '../offer.js';
import type { Draft } from '../proposed-config.js';
import type { Tooling } from '../steps/index.js';
import { CiFiles } from './ci-files.js';
import { correctTooling } from './correct.js';

const DEFAULT_BUDGET = 3;
const UNCHECKED = 'Fixed rules made this proposal. For a large CI they often take a wrong line or miss a linter.';

/** The dollars that the user agrees to spend. A script is never asked, and spends nothing without `--budget`. */
async function agreeOnBudget(run: InitRun): Promise<number | undefined> {
  const { terminal, request, files } = run;
  if (request.budget && !request.yes && !terminal.interactive)
    throw new Stop('usage', 'Nobody is here to accept the proposal that `--budget` would pay for.', 'Add `--yes`.');
  try {
    requireCredentials(readModelAccess(request.environment), files.config(), ['planner']);
  } catch (error) {
    if (request.budget || !(error instanceof Stop)) throw error;
    terminal.progress.warn(`${UNCHECKED} With ANTHROPIC_API_KEY or OPENAI_API_KEY set, a model can correct it.`);
    return undefined;
  }
  if (request.budget) return request.budget;
  if (request.yes || !terminal.interactive) {
    terminal.progress.warn(`${UNCHECKED} With \`--budget ${DEFAULT_BUDGET}\`, a model corrects it.`);
    return undefined;
  }
  const question = `Have a model read your last commit and choose the checks from your CI, for at most ${dollars(DEFAULT_BUDGET)}? That is right more often than fixed rules.`;
  return (await agrees(run, question, { byDefault: false })) ? DEFAULT_BUDGET : undefined;
}

/** The model reads a copy of the last commit, so it never sees an ignored file such as `.env`. */
async function askModel(run: InitRun, draft: Draft, ciPaths: string[], allowance: number): Promise<Tooling> {
  const { terminal, request, signal, charges } = run;
  const agent = await openAgent(readModelAccess(request.environment), {
    config: run.files.config(),
    roles: ['planner'],
    deadline: 'plan',
    allowance,
    signal,
    report: (charge) => charges.push({ stage: 'init', ...charge }),
    note: terminal.progress.note,
  });
  const uncommitted = new Stop('usage', "Your CI's files are not committed.", 'Commit them.');
  const workspace = workspaceOnClone(terminal, request, { ...run, remote: { url: '.' } });
  const commit = await workspace.repository.git.tryRun(['rev-parse', '--verify', 'HEAD']);
  if (!commit) throw uncommitted;
  return workspace.withTree(commit, async (tree) => {
    const files = new ProjectFiles(tree.root);
    const ci = new CiFiles(files, ciPaths);
    if (ci.texts.size === 0) throw uncommitted;
    const brief = {
      ci,
      files,
      jobs: [...draft.ci.jobs, ...(draft.ci.otherJobs ?? [])],
      draft: draft.tooling,
      hosts: installHosts(files),
      paths: await workspace.repository.listFiles(commit),
      hasSetupAction: draft.hasSetupAction,
    };
    return correctTooling(agent, brief, tree);
  });
}

/** Returns the draft's own tooling if no model is asked, or if it fails. */
export async function offerCorrection(run: InitRun, draft: Draft): Promise<Tooling> {
  const { terminal, request, files, charges } = run;
  // The files of the jobs that the rules followed come first, in case not all fit in the briefing.
  const jobs = [...draft.tooling.jobs.filter(({ id }) => id), ...draft.ci.jobs];
  const ciPaths = [...jobs.map(({ file }) => file), ...draft.ciPaths].filter((path) => files.has(path));
  const needless = files.configPath() ? 'The configuration exists' : ciPaths.length === 0 && 'No CI was found';
  if (needless && request.budget) terminal.progress.warn(`${needless}, so no model is asked.`);
  const allowance = !needless && (await agreeOnBudget(run));
  if (!allowance) return draft.tooling;

  terminal.heading('Reading your CI');
  const spent = (): string => dollars(totalCost(charges));
  try {
    const tooling = await askModel(run, draft, ciPaths, allowance);
    terminal.progress.note(`${charges.at(-1)?.model} chose the setup and the checks, for ${spent()}`);
    return tooling;
  } catch (error) {
    if (!(error instanceof Stop) || error.reason === 'cancelled') throw error;
    const cause =
      error.reason === 'budget' ? `${dollars(allowance)} was too little. Raise \`--budget\`.` : error.message;
    terminal.progress.warn(`No model corrected the proposal, and ${spent()} was spent. ${cause}`);
    terminal.progress.warn(UNCHECKED);
    return draft.tooling;
  }
}
