import { digestOf } from '../core/digest.js';
import { marker } from '../core/ledger/markers.js';
import type { Retro, VerifiedProposal } from '../core/retro/schema.js';
import type { Wording } from '../core/wording.js';
import { codeBlock, inline, prose } from '../text/escape.js';
import { blocks, bullets, counted, folded, link } from './markdown.js';
import { noteOffer } from './note-offer.js';

/** What became of a proposal. `id` is an issue's, such as `#7` or `octo/tools#7`. */
export type ProposalResult = { proposal: VerifiedProposal } & (
  | { status: 'filed' | 'known'; id: string }
  | { status: 'failed'; why: string }
);

const KINDS: Record<VerifiedProposal['kind'], string> = {
  convention: 'A convention to write down',
  check: 'A missing check',
  lens: 'A review lens',
};

export function proposalMarker(origin: string, { title, change }: VerifiedProposal): string {
  return marker('proposal', { from: origin, id: digestOf(title, change).slice(0, 12) });
}

function proposalText({ kind, change, why, evidence }: VerifiedProposal): string {
  return blocks(
    `### ${KINDS[kind]}`,
    prose(change),
    '### Why',
    prose(why),
    '### Evidence',
    ...evidence.map(({ what, url, quote }) => blocks(`${link(inline(what), url)}:`, codeBlock(quote))),
  );
}

export function proposalBody(proposal: VerifiedProposal, origin: string): string {
  return blocks(
    proposalMarker(origin, proposal),
    proposalText(proposal),
    `<sub>Proposed by a model through fix-issue, in a retro of ${origin}. Close it if you disagree: closed issues are not proposed again.</sub>`,
  );
}

export function summariseRetro(results: ProposalResult[]): string {
  if (results.length === 0) return 'It found nothing new to propose.';
  const filed = results.filter(({ status }) => status === 'filed').length;
  return filed === results.length
    ? `It filed ${counted(filed, 'proposal')}.`
    : `It filed ${filed} of ${counted(results.length, 'proposal')}.`;
}

function resultLine(result: ProposalResult): string {
  const { title, repository } = result.proposal;
  if (result.status !== 'failed')
    return `${inline(title)}: ${result.status === 'known' ? 'exists already as ' : ''}${result.id}`;
  const remedy = repository
    ? ` Filing in ${inline(repository)} needs an \`upstream-token\` that can create issues there.`
    : '';
  return `${inline(title)}: not filed, so it is shown below. ${inline(result.why)}${remedy}`;
}

/** The note that a proposal offers. A convention always makes one. */
function noteOf({ proposal: { note, kind, title, repository } }: ProposalResult): string[] {
  const text = note ?? (kind === 'convention' ? title : undefined);
  return text && !repository ? [text] : [];
}

export function retroComment({ command, note }: Retro, results: ProposalResult[], wording: Wording): string {
  const unfiled = results.filter(({ status }) => status === 'failed');
  return `${marker('retro', { to: command ?? 'closing' })}\n${blocks(
    '### Retro',
    inline(note),
    bullets(results.map(resultLine)),
    ...unfiled.map(({ proposal }) => folded(proposal.title, proposalText(proposal))),
    noteOffer(results.flatMap(noteOf), wording),
  )}`;
}
