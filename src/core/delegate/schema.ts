import { z } from 'zod';
import { ObjectId } from '../digest.js';

/** Copilot's newest session on its pull request. `id` grows with each start and end, and is 0 before the first. */
export interface Session {
  id: number;
  state: 'working' | 'finished' | 'failed';
  size: z.infer<typeof Size>;
}

const Size = z.object({ files: z.int(), added: z.int(), removed: z.int() });

/**
 * Our formal review of Copilot's pull request. It is saved before it is posted, so that Copilot is never asked twice.
 */
export const CopilotReview = z.object({
  kind: z.enum(['approve', 'changes']),
  number: z.int(),
  head: ObjectId,
  round: z.int(),
  /** The session that had ended when it was given. */
  session: z.int(),
  posted: z.boolean(),
});
export type CopilotReview = z.infer<typeof CopilotReview>;

export const Delegation = z.object({
  /** Pull requests up to this number are not for this plan. It is saved before the issue is assigned. */
  after: z.int(),
  assigned: z.boolean(),
  /** Copilot's state. `unmoved` means that it finished without changing anything. */
  copilot: z.enum(['working', 'finished', 'failed', 'unmoved']),
  /** The session whose state a maintainer overruled, by having the pull request reviewed as it was. */
  overruled: z.int().nullable(),
  size: Size.nullable(),
  /** How many formal reviews we have given. */
  verdicts: z.int(),
  verdict: CopilotReview.nullable(),
});
export type Delegation = z.infer<typeof Delegation>;

export function newDelegation(after: number): Delegation {
  return { after, assigned: false, copilot: 'working', overruled: null, size: null, verdicts: 0, verdict: null };
}

/**
 * Whether an account is Copilot's. No person's account is a bot, and every other App has its own name ending in
 * `[bot]`.
 */
export function isCopilot({ login, bot }: { login: string; bot: boolean }): boolean {
  return bot && (login === 'Copilot' || login === 'copilot-swe-agent[bot]');
}

const QUOTED = /```[\s\S]*?(?:```|$)|<!--[\s\S]*?(?:-->|$)|~~[^~]*~~|(?:^|\n) *>.*/g;
const NOT = String.raw`(?:\b(?:not|never|no|cannot|dont|without|avoid)|n't)\b`;
const NEGATED_REQUEST = new RegExp(
  [
    String.raw`${NOT}[^.,;:!?\n]*\bdelegat`,
    String.raw`(?:\b(?:not|never|dont)|n't)\s*[,:\n-][^.!?]*\bdelegat`,
    String.raw`\bdelegate\W+(?:no|not|never|false)\s*(?:[.,;!\n]|$)`,
  ].join('|'),
  'i',
);
const LEAD = `(?:(?:please|yes|ok|okay|sure|fine|good|looks good|lgtm|approved?|go ahead|let's|you can|just|now|so|then) +)*`;
const WHAT = '(?: (?:it|this|that|(?:the|this) (?:plan|work|issue|fix|task|one|implementation)))?';
const TO_WHOM = '(?: to (?:the )?(?:github )?@?copilot(?:(?: coding| cloud)? agent)?)?';
const CLAUSE_START = String.raw`(?<=^|[,;:!?\n(—–]|\. |\s-|\band|\bbut)`;
const CLAUSE_END = String.raw`(?=[^\p{L}\p{N}?=\n]*(?:$|\n)| *(?:[,;:!)—–]|\.\s|- )| (?:and|but)\b)`;
const DELEGATE_REQUEST = new RegExp(
  `${CLAUSE_START} *${LEAD}[-*_"'\`]{0,2}delegate[*_"'\`]{0,2}${WHAT}${TO_WHOM}(?: please| thanks)?${CLAUSE_END}`,
  'iu',
);

/**
 * Whether an approval's text delegates the plan to Copilot. "Delegate" is also a programming term, so it counts only as
 * a clause by itself: "delegate the parsing to the helper" is meant for the implementer.
 */
export function saysDelegate(text: string): boolean {
  const unquoted = text.replace(QUOTED, '\n').replaceAll('’', "'").replaceAll('\r', '');
  const plain = unquoted.replace(/[^\S\n]+/g, ' ');
  return DELEGATE_REQUEST.test(plain) && !NEGATED_REQUEST.test(plain);
}

/** The approval's text without the request to delegate. */
export function amendmentsIn(text: string): string {
  const rest = text.replace(DELEGATE_REQUEST, '').replace(/^[\s.,;:!]*(?:(?:and|but)\b)?|[\s,;:]+$/gi, '');
  return /[\p{L}\p{N}]/u.test(rest) ? rest.trim() : '';
}
