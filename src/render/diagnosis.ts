/** Shows a diagnosis in the plan and in the pull request. */

import { describeRate } from '../core/checks/proof.js';
import {
  DESIGN_CHOICE_LABELS,
  type DiagnosedPlan,
  type ProbedHypothesis,
  ruledOut,
} from '../core/diagnose/hypotheses.js';
import type { Bisection, Loop, Reproduced } from '../core/diagnose/reproduction.js';
import type { Gate } from '../core/ledger/ledger.js';
import type { Submission } from '../core/results/index.js';
import { codeBlock, codeSpan, inline, prose } from '../text/escape.js';
import { blocks, bullets, folded, shortSha } from './markdown.js';

function bisectionLine(bisection: Bisection): string {
  const from = `bisected from ${codeSpan(bisection.good)}`;
  if ('failed' in bisection)
    return `**First bad commit:** not found from ${codeSpan(bisection.good)}: ${bisection.failed}.`;
  return `**First bad commit:** ${shortSha(bisection.firstBad)}, ${inline(bisection.subject)} (${from})`;
}

function loopLines({ loop, minimal, bisection }: Reproduced): string {
  return bullets([
    `**Loop:** ${codeSpan(loop.run)}, ${describeRate(loop.rate)} on ${shortSha(loop.base)}`,
    loop.setup.length > 0 && `**Allowed for it:** ${loop.setup.map(codeSpan).join(', ')}`,
    `**What it takes:** ${inline(minimal)}`,
    bisection && bisectionLine(bisection),
  ]);
}

const patchOf = ({ patch }: Loop): string =>
  patch ? codeBlock(patch, 'diff') : 'It needs no file that the repository lacks.';

const probedLine = ({ cause, verdict, probe }: ProbedHypothesis): string =>
  `${inline(cause)} **${verdict}**${probe && `: ${inline(probe)}`}`;

/** The plan's sections on the diagnosis. Everything that will be run is shown in full. */
export function diagnosisBlocks({ reproduction, hypotheses, fork, refuted }: DiagnosedPlan, gate: Gate): string[] {
  const { symptom, loop, original, fixtures } = reproduction;
  const listed = hypotheses.map(
    ({ cause, prediction }, index) => `${index + 1}. ${inline(cause)}  \n   **Prediction:** ${inline(prediction)}`,
  );
  const taken = fixtures.map(
    ({ path, from, defused }) => `${codeSpan(path)}, from ${inline(from)}: ${inline(defused)}`,
  );
  return [
    blocks('### Reproduction', prose(symptom), loopLines(reproduction)),
    patchOf(loop),
    folded('Its output', codeBlock(loop.output)),
    original && folded('The original loop, before it was shrunk', blocks(codeSpan(original.run), patchOf(original))),
    taken.length > 0 && blocks('**Taken from the report, so read it before you approve:**', bullets(taken)),
    refuted.length > 0 && blocks('### Ruled out so far', bullets(refuted.flat().map(probedLine))),
    blocks(
      '### Hypotheses',
      listed.join('\n'),
      `None has been probed yet, and the task below is for the first.${gate === 'none' ? '' : ' To change the list, approve with an instruction such as `order 2, 1` or `strike 3`.'}`,
    ),
    fork &&
      blocks(
        '### Your decision',
        `**${DESIGN_CHOICE_LABELS[fork.kind]}.** ${inline(fork.evidence)}`,
        bullets([`**Recommended:** ${inline(fork.recommendation)}`, `**If that is wrong:** ${inline(fork.risk)}`]),
        'Approving the plan follows the recommendation.',
      ),
  ].filter((block) => typeof block === 'string');
}

export function diagnosedSections(
  diagnosis: DiagnosedPlan,
  { rootCause, summary }: Submission,
  verdicts: ProbedHypothesis[],
): string {
  const { reproduction } = diagnosis;
  const refuted = ruledOut(diagnosis, verdicts).map(
    ({ cause, probe }) => `${inline(cause)} **Probe:** ${inline(probe)}`,
  );
  return blocks(
    '## Symptom',
    prose(reproduction.symptom),
    '## Reproduction',
    loopLines(reproduction),
    '## Root cause',
    prose(rootCause ?? ''),
    '## Fix',
    prose(summary),
    '## Ruled out',
    bullets(refuted) || 'Nothing: the first hypothesis that was probed held.',
  );
}
