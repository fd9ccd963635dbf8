// What a diagnosis adds to the planner's and the implementer's prompts.

import type { z } from 'zod';
import { joinParagraphs, section } from '../../agent/briefing.js';
import type { Task } from '../../agent/loop.js';
import { type PlannerBrief, planTask } from '../../agent/roles/planner.js';
import type { Tool } from '../../agent/tools/tool.js';
import { describeRate } from '../../core/checks/proof.js';
import {
  DESIGN_CHOICE_LABELS,
  type DiagnosedPlan,
  HypothesisList,
  type ProbedHypothesis,
} from '../../core/diagnose/hypotheses.js';
import type { Reproduced } from '../../core/diagnose/reproduction.js';
import { Plan } from '../../core/plan/plan.js';
import type { Submission } from '../../core/results/index.js';
import type { Tree } from '../../workspace/tree/tree.js';

const HYPOTHESISE = `This is a bug, and the harness has seen it with the loop in the briefing. Its cause is not established, so \`rootCause\` is null.
Follow the loop through the code, and give three to five hypotheses that differ in substance, likeliest first. The maintainer
may reorder or strike them. The implementer then makes each one's predicted change, and the harness runs the loop, so a
prediction must be a change to the code that tells its hypothesis from the others.

Plan the fix for the likeliest, as one task, with the loop as its regression test where that fits the suite. If the fix needs a
choice that is the maintainer's, give it as \`fork\` and plan what you recommend, unless the maintainer's words settle it already.`;

const PlanWithHypotheses = Plan.extend(HypothesisList.shape);
export type PlanWithHypotheses = z.infer<typeof PlanWithHypotheses>;

function loopSections({ symptom, loop, minimal, bisection }: Reproduced): string {
  const isFound = bisection && 'firstBad' in bisection;
  return joinParagraphs(
    section(
      'loop',
      `${symptom}\nCommand: ${loop.run}\nSymptom: ${loop.symptom}\n${minimal}\n\n${loop.output}`,
      describeRate(loop.rate),
    ),
    section('loop-patch', loop.patch),
    isFound &&
      section(
        'first-bad-commit',
        `${bisection.firstBad} ${bisection.subject}\n${bisection.diff}`,
        'found by bisecting',
      ),
  );
}

const refutedText = (lists: ProbedHypothesis[][]): string =>
  lists
    .flat()
    .map(({ cause, verdict, probe }) => `${verdict}: ${cause}${probe && `\nProbe: ${probe}`}`)
    .join('\n\n');

export function hypothesesTask(
  brief: PlannerBrief,
  { reproduction, refuted }: Pick<DiagnosedPlan, 'reproduction' | 'refuted'>,
  tree: Tree,
): Task<PlanWithHypotheses> {
  const setup = reproduction.setUpWith.map((command) => `\`${command}\``).join(', ');
  const loop = `The loop's patch is not in your checkout.${setup && ` It ran after ${setup}, so a setup must do as much.`}`;
  const task = planTask(brief, tree, joinParagraphs(HYPOTHESISE, loop));
  return {
    ...task,
    result: PlanWithHypotheses,
    briefing: joinParagraphs(
      task.briefing,
      loopSections(reproduction),
      section('ruled-out', refutedText(refuted), 'repeat none of these'),
    ),
    objection: (plan) => task.objection?.({ ...plan, rootCause: plan.hypotheses[0]?.cause ?? null }),
  };
}

const PROBE = `The cause is not established yet, and the plan's task is for the likeliest hypothesis only. Before any fix, take the hypotheses
in the briefing's order: make the one change that it predicts, call \`probe\`, and undo the change if it is refuted. When one is
confirmed, fix that cause properly, even if the task says otherwise, and give it as \`rootCause\`. Put other faults that you
noticed in \`leftOut\`. If you see that the cause is none of them, probe them all the same and say in \`change\` what you
learnt: a new list is then made from that.

Call \`fork\` rather than decide, if tests or docs call for the reported behaviour, if the cause is in a dependency, or if
the fix changes a public interface.

The harness makes one commit of all yours, and writes its message.`;

export interface ProbeBrief {
  diagnosis: DiagnosedPlan;
  /** The hypotheses' numbers, in the order that the approver chose. */
  order: number[];
  verdicts: ProbedHypothesis[];
  tag: string;
  /** Whether the loop's files are in the checkout. */
  applied: boolean;
}

export function probeTask(implementing: Task<Submission>, brief: ProbeBrief, tools: Tool[]): Task<Submission> {
  const { diagnosis, order, verdicts, tag, applied } = brief;
  const { fork, hypotheses, reproduction } = diagnosis;
  const listed = order.map((number) => {
    const { cause, prediction } = hypotheses[number - 1] ?? {};
    return `Number ${number} (${verdicts[number - 1]?.verdict}): ${cause}\nPrediction: ${prediction}`;
  });
  return {
    ...implementing,
    tools: [...implementing.tools, ...tools],
    briefing: joinParagraphs(
      implementing.briefing,
      loopSections(reproduction),
      section('hypotheses', listed.join('\n\n'), 'in the order to probe them'),
    ),
    instruction: joinParagraphs(
      implementing.instruction,
      PROBE,
      applied
        ? "The loop's files are in the checkout. Commit them with the fix. If they do not belong in the project, write a test that does and call `red` with it."
        : "The loop's patch no longer applies. Write its lines in again, and call `red`.",
      `Every debug line that you add carries ${tag}, and none may be committed.`,
      fork &&
        `One fork is settled by the maintainer's approval. ${DESIGN_CHOICE_LABELS[fork.kind]}: follow the plan, unless their words say otherwise.`,
    ),
  };
}
