import type { Agent } from '../../agent/agent.js';
import { findChecksTask, type PlannerBrief } from '../../agent/roles/planner.js';
import type { Services } from '../../context/context.js';
import type { Plan } from '../../core/plan/plan.js';
import { type PlanFile, parsePlanFile, planFromFile } from '../../core/plan/plan-file.js';
import { findOwnComments, type IssueState } from '../../state/issue-state.js';
import type { Tree } from '../../workspace/tree/tree.js';

/** The plan file that was given at this terminal, or named by the last dispatch. */
export async function findPlanFile(
  { mode, forge, progress }: Services,
  state: IssueState,
): Promise<PlanFile | undefined> {
  if (mode.kind === 'terminal' && mode.planFile) return mode.planFile;
  const named = (await findOwnComments(forge, state.comments, 'dispatch')).at(-1)?.fields.file;
  if (!named) return undefined;
  const path = decodeURIComponent(named);
  const content = await forge.readFile(path);
  if (content === undefined) progress.warn(`The plan file ${path} is gone, so the planner makes the plan.`);
  return content === undefined ? undefined : parsePlanFile(path, content);
}

/** Turns the file into a plan as written. A model is used only to find the checks, if none are configured. */
export async function buildPlanFromFile(
  file: PlanFile,
  { title, configured, ...brief }: { title: string } & Pick<PlannerBrief, 'configured' | 'guides' | 'machine'>,
  { agent, tree }: { agent: Agent; tree: Tree },
): Promise<Plan> {
  const { setup = [], checks } = configured;
  return planFromFile(file, title, checks ? { setup, checks } : await agent.run(findChecksTask(brief, tree)));
}
