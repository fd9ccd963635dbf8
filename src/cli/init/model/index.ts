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
import { readCiFiles } from './ci-files.js';
import { correctTooling } from './correct.js';

const DEFAULT_BUDGET = 2;
const UNCHECKED = 'Fixed rules made this proposal. For a large CI they often take a wrong line or miss a linter.';

/** The dollars that the user agrees to spend. A script is never asked, and spends nothing without `--budget`. */
async function agreeOnBudget(run: InitRun): Promise<number | undefined> {
  const { terminal, request, files } = run;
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
  const question = `Have a model read your CI and committed files to choose the checks, for at most ${dollars(DEFAULT_BUDGET)}?`;
  return (await agrees(run, question)) ? DEFAULT_BUDGET : undefined;
}

/** Returns the draft's own tooling if no model is asked, or if it fails. */
export async function offerCorrection(run: InitRun, draft: Draft): Promise<Tooling> {
  const { terminal, request, files, signal, charges } = run;
  const { jobs, otherJobs = [], agentSetup } = draft.ci;
  // The files of the jobs that the rules followed come first, in case not all fit in the briefing.
  const first = [...draft.tooling.jobs, agentSetup ?? []].flat().flatMap(({ id, file }) => (id ? file : []));
  const ci = readCiFiles(files, [...first, ...draft.ciPaths, ...[...jobs, ...otherJobs].map(({ file }) => file)]);
  if (ci.definitions.size === 0) return draft.tooling;
  const allowance = await agreeOnBudget(run);
  if (!allowance) return draft.tooling;

  terminal.heading('Reading your CI');
  try {
    const agent = await openAgent(readModelAccess(request.environment), {
      config: files.config(),
      roles: ['planner'],
      deadline: 'plan',
      allowance,
      signal,
      report: (charge) => charges.push({ stage: 'init', ...charge }),
      note: terminal.progress.note,
    });
    // The model reads a copy of the last commit, so it never sees an ignored file such as `.env`.
    const workspace = workspaceOnClone(terminal, request, { ...run, remote: { url: '.' } });
    const commit = await workspace.repository.git.tryRun(['rev-parse', '--verify', 'HEAD']);
    if (!commit) throw new Stop('usage', 'The repository has no commit for the model to read.', 'Commit your files.');
    const brief = {
      ci,
      jobs: [...jobs, ...otherJobs],
      draft: draft.tooling,
      hosts: installHosts(files),
      paths: await workspace.repository.listFiles(commit),
      hasSetupAction: draft.hasSetupAction,
    };
    const tooling = await workspace.withTree(commit, (tree) =>
      correctTooling(agent, brief, tree, new ProjectFiles(tree.root)),
    );
    terminal.progress.note(
      `${charges.at(-1)?.model} chose the setup and the checks, for ${dollars(totalCost(charges))}`,
    );
    return tooling;
  } catch (error) {
    if (!(error instanceof Stop) || error.reason === 'cancelled') throw error;
    const cause =
      error.reason === 'budget' ? `${dollars(allowance)} was too little. Raise \`--budget\`.` : error.message;
    terminal.progress.warn(`No model corrected the proposal, and ${dollars(totalCost(charges))} was spent. ${cause}`);
    terminal.progress.warn(UNCHECKED);
    return draft.tooling;
  }
}
