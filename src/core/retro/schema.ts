import { z } from 'zod';
import { collapseWhitespace } from '../../text/whitespace.js';
import { text } from '../bounded-text.js';
import { Sha256 } from '../digest.js';
import { Charge } from '../ledger/spend.js';
import { Stored } from '../store.js';

export const MAX_PROPOSALS = 3;
const SHORTEST_QUOTE = 12;

/** The last retro of a piece of work. */
export const Retro = z.object({
  /** `filing`: all that is left is to file what was proposed, and to say so. */
  state: z.enum(['asked', 'filing', 'done']),
  /** The comment that asked for it. */
  command: z.int().nullable(),
  guidance: z.string(),
  /** It began after the pull request had closed, so the closing starts no other. */
  afterClose: z.boolean(),
  /** The digest of the evidence that a model has already read, so that it is not paid for twice. */
  read: Sha256.nullable(),
  proposals: Stored.nullable(),
  /** How it ended, in a sentence. */
  note: z.string(),
});
export type Retro = z.infer<typeof Retro>;

/** Something that happened in the work, as GitHub or the ledger holds it. */
export const Incident = z.object({
  id: z.string(),
  what: z.string(),
  url: z.string().nullable(),
  text: z.string(),
  /** A person's commit, whose diff is read from the checkout. */
  commit: z.object({ sha: z.string(), parent: z.string() }).optional(),
});
export type Incident = z.infer<typeof Incident>;

export const RetroOrder = z.object({
  story: z.string(),
  incidents: z.array(Incident),
  digest: Sha256,
  guidance: z.string(),
});
export type RetroOrder = z.infer<typeof RetroOrder>;

/** What `route` found for a retro to read, or why it could not look. */
export type RetroEvidence = { incidents: number; digest: string } | { failure: string };

export const Proposal = z.object({
  evidence: z
    .array(
      z.object({
        id: z.string().describe("An incident's id."),
        quote: text(300).describe('One unbroken passage of that incident, word for word, that shows the point.'),
      }),
    )
    .min(1)
    .max(3),
  kind: z.enum(['convention', 'check', 'lens']),
  why: text(700).describe('What went wrong, and how the change would have prevented it.'),
  change: text(2000).describe('Which file to change, and the very words, command or setting to put there.'),
  title: text(120).describe('The change, as an instruction of one line.'),
  note: text(600)
    .optional()
    .describe('Only if a sentence or two for later work would do: a note, such as "In `src/db/`: never log a query."'),
  repository: z.string().optional().describe('Only if the change belongs in another repository that you were offered.'),
});
export type Proposal = z.infer<typeof Proposal>;

export const RetroProposals = z.object({ proposals: z.array(Proposal).max(MAX_PROPOSALS) });
export type RetroProposals = z.infer<typeof RetroProposals>;

/** A proposal whose quotations were found in the incidents, with a link to each. */
export const VerifiedProposal = Proposal.extend({
  evidence: z.array(Incident.pick({ what: true, url: true }).extend({ quote: z.string() })),
});
export type VerifiedProposal = z.infer<typeof VerifiedProposal>;

/** What a retro stores. It includes its cost, in case its run crashes before reporting that. */
export const RetroRecord = z.object({ proposals: z.array(VerifiedProposal), digest: Sha256, charges: z.array(Charge) });
export const retroRecordName = (claim: string): string => `retro-${claim}`;

const comparable = (text: string): string => collapseWhitespace(text.replace(/[\u200b\\]/g, ''));

function containsQuote({ text, commit }: Incident, quote: string): boolean {
  const part = comparable(quote);
  // Lines of a diff are often quoted without their + and - signs.
  const forms = [text, ...(commit ? [text.replace(/^[+-]/gm, '')] : [])].map(comparable);
  return (
    part !== '' && forms.some((whole) => whole.includes(part) && (part.length >= SHORTEST_QUOTE || part === whole))
  );
}

/** The proposal with its evidence looked up, or what is wrong with it. It may be filed in `otherRepositories` too. */
export function verifyProposal(
  proposal: Proposal,
  incidents: Incident[],
  otherRepositories: string[],
): VerifiedProposal | string {
  const wanted = proposal.repository?.trim().toLowerCase();
  const repository = otherRepositories.find((listed) => listed.toLowerCase() === wanted);
  if (wanted && !repository) return 'Nothing can be filed in that repository. Leave `repository` out for this one.';
  const evidence: VerifiedProposal['evidence'] = [];
  for (const { id, quote } of proposal.evidence) {
    const incident = incidents.find((known) => known.id === id);
    if (!incident) return `There is no incident ${JSON.stringify(id)}.`;
    if (!containsQuote(incident, quote))
      return `Quote ${id} word for word, with at least ${SHORTEST_QUOTE} characters.`;
    evidence.push({ what: incident.what, url: incident.url, quote });
  }
  return { ...proposal, repository, evidence };
}

const THANKS_WORDS = new Set(
  `lgtm looks look good great nice perfect awesome excellent fine ok okay thanks thank thx ty you cheers much very so lot a
   to me for the this it that all fix work works working job now well done ship merge merged merging approved approve
   confirmed quick and yes`.split(/\s+/),
);

/** Whether a comment is only thanks or praise, from which there is nothing to learn. */
export function isOnlyThanks(comment: string): boolean {
  const plain = comment.toLowerCase().replace(/@[\w-]+|:[\w+-]+:|\+1\b/g, ' ');
  return !plain.includes('?') && (plain.match(/[\p{L}\p{N}]+/gu) ?? []).every((word) => THANKS_WORDS.has(word));
}
