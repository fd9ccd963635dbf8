import { z } from 'zod';
import { ObjectId } from '../digest.js';

/** Copilot's newest session on its pull request. `id` grows with each start and end, and is 0 before the first. */
export interface Session {
  id: number;
  state: 'working' | 'finished' | 'failed';
  size: z.infer<typeof Size>;
}

const Size = z.object({ files: z.int(), added: z.int(), removed: z.int() });

/** A formal review. It is written down before it is posted, so that Copilot is never asked twice. */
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
  /** Written before the issue is assigned: a pull request up to this number is not for this plan. */
  after: z.int(),
  assigned: z.boolean(),
  /** `unmoved`: it has finished, and changed nothing. */
  copilot: z.enum(['working', 'finished', 'failed', 'unmoved']),
  /** A writer had the pull request reviewed as it stood, whatever GitHub said of this session. */
  overruled: z.int().nullable(),
  size: Size.nullable(),
  verdicts: z.int(),
  verdict: CopilotReview.nullable(),
});
export type Delegation = z.infer<typeof Delegation>;

export function newDelegation(after: number): Delegation {
  return { after, assigned: false, copilot: 'working', overruled: null, size: null, verdicts: 0, verdict: null };
}

/** No person's account is a bot, and every other App's name ends in `[bot]` and is its own. */
export function isCopilot({ login, bot }: { login: string; bot: boolean }): boolean {
  return bot && (login === 'Copilot' || login === 'copilot-swe-agent[bot]');
}

const QUOTED = /```[\s\S]*?(?:```|$)|<!--[\s\S]*?(?:-->|$)|~~[^~]*~~|(?:^|\n) *>.*/g;
const NOT = String.raw`(?:\b(?:not|never|no|cannot|dont|without|avoid)|n't)\b`;
const REFUSAL = new RegExp(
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
const WISH = new RegExp(
  `${CLAUSE_START} *${LEAD}[-*_"'\`]{0,2}delegate[*_"'\`]{0,2}${WHAT}${TO_WHOM}(?: please| thanks)?${CLAUSE_END}`,
  'iu',
);

/**
 * Whether an approval's words hand the plan to Copilot. "Delegate" is also a word of programming, so it counts only
 * as a clause by itself: "delegate the parsing to the helper" is for the implementer.
 */
export function saysDelegate(words: string): boolean {
  const said = words.replace(QUOTED, '\n').replaceAll('’', "'").replaceAll('\r', '');
  const plain = said.replace(/[^\S\n]+/g, ' ');
  return WISH.test(plain) && !REFUSAL.test(plain);
}

/** What the approver said beside that. */
export function amendmentsIn(words: string): string {
  const rest = words.replace(WISH, '').replace(/^[\s.,;:!]*(?:(?:and|but)\b)?|[\s,;:]+$/gi, '');
  return /[\p{L}\p{N}]/u.test(rest) ? rest.trim() : '';
}
