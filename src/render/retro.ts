import { digestOf } from '../core/digest.js';
import { marker } from '../core/ledger/markers.js';
import type { Retro, VerifiedProposal } from '../core/retro/schema.js';
import { codeBlock, inline, prose } from '../text/escape.js';
import { blocks, bullets, counted, folded, link } from './markdown.js';

/** What became of a proposal. `id` is an issue's, such as `#7` or `octo/tools#7`. */
export type Filing = { proposal: VerifiedProposal } & (
  | { fate: 'filed' | 'known'; id: string }
  | { fate: 'failed'; why: string }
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

export function retroInBrief(filings: Filing[]): string {
  if (filings.length === 0) return 'It found nothing new to propose.';
  const filed = filings.filter(({ fate }) => fate === 'filed').length;
  return filed === filings.length
    ? `It filed ${counted(filed, 'proposal')}.`
    : `It filed ${filed} of ${counted(filings.length, 'proposal')}.`;
}

function filingLine(filing: Filing): string {
  const { title, repository } = filing.proposal;
  if (filing.fate !== 'failed')
    return `${inline(title)}: ${filing.fate === 'known' ? 'exists already as ' : ''}${filing.id}`;
  const remedy = repository
    ? ` Filing in ${inline(repository)} needs an \`upstream-token\` that can create issues there.`
    : '';
  return `${inline(title)}: not filed, so it is shown below. ${inline(filing.why)}${remedy}`;
}

export function retroComment({ command, note }: Retro, filings: Filing[]): string {
  const unfiled = filings.filter(({ fate }) => fate === 'failed');
  return `${marker('retro', { to: command ?? 'closing' })}\n${blocks(
    '### Retro',
    inline(note),
    bullets(filings.map(filingLine)),
    ...unfiled.map(({ proposal }) => folded(proposal.title, proposalText(proposal))),
  )}`;
}
