// The planner's part of a diagnosis: a plan with ranked hypotheses about a bug that has been reproduced.

import type { Agent } from '../../agent/agent.js';
import type { PlannerBrief } from '../../agent/roles/planner.js';
import { loadJson, type Services } from '../../context/context.js';
import { type DiagnosedPlan, isRefutedInFull } from '../../core/diagnose/hypotheses.js';
import { Reproduced } from '../../core/diagnose/reproduction.js';
import type { Work } from '../../core/ledger/ledger.js';
import type { Plan, PlanRecord } from '../../core/plan/plan.js';
import { Stop } from '../../core/stop.js';
import { giveCommand, phrase } from '../../core/wording.js';
import type { Tree } from '../../workspace/tree/tree.js';
import { hypothesesTask } from './hypotheses-prompt.js';

type HypothesisInput = Pick<DiagnosedPlan, 'reproduction' | 'refuted'>;

/** Loads the reproduction and the hypotheses that were already refuted. Undefined if the work has no loop. */
export async function loadHypothesisInput(
  services: Services,
  work: Work | undefined,
  earlier: PlanRecord | undefined,
): Promise<HypothesisInput | undefined> {
  const { found, lists = [] } = work?.diagnosis ?? {};
  if (found?.outcome !== 'loop') return undefined;
  // If the artifact has expired, fall back on the copy in the earlier plan.
  const planned = earlier?.diagnosis?.reproduction;
  const isSame = planned?.loop.run === found.run && planned.minimal === found.minimal;
  const reproduction = (await loadJson(services, found.record, Reproduced)) ?? (isSame ? planned : undefined);
  if (!reproduction)
    throw new Stop(
      'gate',
      'The loop that showed the bug has expired.',
      phrase`${giveCommand('diagnose', { words: 'again' })}.`,
    );
  return { reproduction, refuted: lists.map(({ hypotheses }) => hypotheses).filter(isRefutedInFull) };
}

export async function planWithHypotheses(
  agent: Agent,
  brief: PlannerBrief,
  { tree, hypothesisInput }: { tree: Tree; hypothesisInput: HypothesisInput },
): Promise<Plan & { diagnosis: DiagnosedPlan }> {
  const { hypotheses, fork, ...plan } = await agent.run(hypothesesTask(brief, hypothesisInput, tree));
  return { ...plan, rootCause: null, diagnosis: { ...hypothesisInput, hypotheses, fork } };
}
