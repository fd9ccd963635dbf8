import { z } from 'zod';
import { text } from '../bounded-text.js';
import { Reproduced } from './reproduction.js';

export const Hypothesis = z.object({
  cause: text(400).describe('One specific cause, citing file:line.'),
  prediction: text(400).describe('The one change that turns the loop green if this is the cause, and no other is.'),
});

export const DesignChoiceKind = z.enum(['specified', 'dependency', 'interface']);

export const DESIGN_CHOICE_LABELS: Record<z.infer<typeof DesignChoiceKind>, string> = {
  specified: 'The behaviour is specified so',
  dependency: 'The cause is in a dependency',
  interface: 'The fix changes a public interface',
};

/** A choice about the fix that a maintainer must make. */
export const DesignChoice = z.object({
  kind: DesignChoiceKind.describe(
    'specified: tests or docs call for the reported behaviour. dependency: the cause is outside the repository. interface: the fix changes an exported API, a flag, a setting or a wire format.',
  ),
  evidence: text(600).describe('What shows it, citing file:line.'),
  recommendation: text(400),
  risk: text(300).describe('What breaks if that is the wrong choice.'),
});
export type DesignChoice = z.infer<typeof DesignChoice>;

export const HypothesisList = z.object({
  hypotheses: z.array(Hypothesis).min(3).max(5).describe('Likeliest first.'),
  fork: DesignChoice.nullable().describe("If the likeliest fix needs a choice that is the maintainer's. Else null."),
});

/** A hypothesis after the probes. The verdict comes from the loop, never from the model. */
export const ProbedHypothesis = z.object({
  cause: z.string(),
  verdict: z.enum(['confirmed', 'refuted', 'struck', 'not probed']),
  probe: z.string(),
});
export type ProbedHypothesis = z.infer<typeof ProbedHypothesis>;

/** The part of a plan that a diagnosis adds. */
export const DiagnosedPlan = HypothesisList.extend({
  reproduction: Reproduced,
  /** Earlier lists in which every hypothesis was refuted. */
  refuted: z.array(z.array(ProbedHypothesis)),
});
export type DiagnosedPlan = z.infer<typeof DiagnosedPlan>;

export function isRefutedInFull(list: ProbedHypothesis[]): boolean {
  return list.length > 0 && list.every(({ verdict }) => verdict === 'refuted' || verdict === 'struck');
}

/** The hypotheses that a probe refuted, in this list and in earlier ones. */
export function ruledOut({ refuted }: DiagnosedPlan, verdicts: ProbedHypothesis[]): ProbedHypothesis[] {
  return [...refuted.flat(), ...verdicts].filter(({ verdict }) => verdict === 'refuted');
}

const NUMBERS = String.raw`(?: hypothes[ie]s)?[\s:=]*((?:[#h]?\d\b(?:[\s,>&]|and|then)*)+)`;
const NOT_NEGATED = String.raw`(?<!\b(?:not|don['’]?t|never) )\b`;
const ORDER = new RegExp(`${NOT_NEGATED}(?:order|(?:re-?)?rank)${NUMBERS}`, 'gi');
const STRIKE = new RegExp(`${NOT_NEGATED}(?:strike|rule out)${NUMBERS}`, 'gi');

/** The hypotheses' order, and those struck out, after an approval's text such as "order 3, 1; strike 2". */
export function rankingOf(count: number, approval: string): { order: number[]; struck: number[] } {
  const all = Array.from({ length: count }, (_, index) => index + 1);
  const numbersMatching = (form: RegExp): number[] =>
    [...approval.matchAll(form)]
      .flatMap(([, list = '']) => list.match(/\d/g) ?? [])
      .map(Number)
      .filter((number) => all.includes(number));
  const struck = [...new Set(numbersMatching(STRIKE))];
  return {
    order: [...new Set([...numbersMatching(ORDER), ...all])].filter((number) => !struck.includes(number)),
    struck,
  };
}
