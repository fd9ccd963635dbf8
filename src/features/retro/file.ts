import { type AnyContext, loadJson } from '../../context/context.js';
import type { Work } from '../../core/ledger/ledger.js';
import { MAX_PROPOSALS, RetroRecord, type VerifiedProposal } from '../../core/retro/schema.js';
import { Stop } from '../../core/stop.js';
import { giveCommand, phrase, toText } from '../../core/wording.js';
import { idOf } from '../../forge/tracker.js';
import { type Filing, proposalBody, proposalMarker, retroComment, retroInBrief } from '../../render/retro.js';
import { postOnce } from '../../state/issue-state.js';
import { plainLine } from '../../text/escape.js';
import { likeness } from '../../text/likeness.js';

const EXPIRED = phrase`Its proposals have expired. To have them made again, ${giveCommand('retro')}.`;

/** The listed repositories that may be told. A proposal quotes the work, so a private one's never go to a public one. */
export async function openRepositories({ forge, route }: AnyContext): Promise<string[]> {
  const { isPublic } = await forge.repository();
  const open: string[] = [];
  for (const name of route.config.retro.repositories) if (isPublic || !(await forge.isPublic(name))) open.push(name);
  return open;
}

/** Files the proposals and links them from the pull request. Each step looks first, so that it can be repeated. */
export async function fileProposals(context: AnyContext, work: Work): Promise<Work> {
  const { forge, route, progress, signal } = context;
  const { retro } = work;
  if (!retro) throw new Error('There is no retro to file');
  const thread = work.pull?.number ?? route.issue.number;
  const excuse = (error: Error): undefined => {
    signal.throwIfAborted();
    progress.warn(error.message);
  };
  const saved = retro.proposals && (await loadJson(context, retro.proposals, RetroRecord).catch(excuse));
  const filings: Filing[] = [];
  for (const proposal of saved?.proposals.slice(0, MAX_PROPOSALS) ?? []) {
    const failed = (error: Error): Filing => excuse(error) ?? { proposal, fate: 'failed', why: error.message };
    filings.push(await file(context, proposal, thread).catch(failed));
  }

  const lost = retro.proposals !== null && !saved;
  const note = lost ? toText(EXPIRED, forge.wording) : retro.note || retroInBrief(filings);
  // Nobody need be notified that there is nothing to read, unless they asked.
  if (retro.command !== null || filings.length > 0) {
    await postOnce(forge, thread, 'retro', retroComment({ ...retro, note }, filings)).catch(excuse);
  }
  progress.note(`retro: ${note}`);
  const read = lost || filings.some(({ fate }) => fate === 'failed') ? null : retro.read;
  return { ...work, retro: { ...retro, state: 'done', guidance: '', proposals: null, note, read } };
}

async function file(context: AnyContext, proposal: VerifiedProposal, thread: number): Promise<Filing> {
  const { forge } = context;
  const { repository } = proposal;
  if (repository && !(await openRepositories(context)).includes(repository)) {
    throw new Stop('usage', 'That repository is no longer listed.', '');
  }
  const home = (await forge.repository()).name;
  const origin = `${home}#${thread}`;
  const title = plainLine(proposal.title);
  // The search lags, and a run may have died between filing it and saying so.
  const newest = await forge.newestIssues(repository);
  const ours = newest.findLast(({ body }) => body.startsWith(proposalMarker(origin, proposal)));
  if (ours) return { proposal, fate: 'filed', id: idOf(ours, home) };
  const known = [...newest, ...(await forge.searchIssues({ words: title, repository }))].find(
    (issue) => issue.title.toLowerCase() === title.toLowerCase() || likeness(title, issue) === 'same',
  );
  if (known) return { proposal, fate: 'known', id: idOf(known, home) };
  const issue = await forge.openIssue({ repository, title, body: proposalBody(proposal, origin) });
  return { proposal, fate: 'filed', id: idOf(issue, home) };
}
