// The last step of a retro, in `finalize`: files its proposals as issues.

import { type AnyContext, loadJson } from '../../context/context.js';
import type { Work } from '../../core/ledger/ledger.js';
import { MAX_PROPOSALS, RetroRecord, type VerifiedProposal } from '../../core/retro/schema.js';
import { Stop } from '../../core/stop.js';
import { pullThread, type Thread } from '../../core/thread.js';
import { giveCommand, phrase, toText } from '../../core/wording.js';
import { requireTracker } from '../../forge/tracker.js';
import { type ProposalResult, proposalBody, proposalMarker, retroComment, summariseRetro } from '../../render/retro.js';
import { postOnce } from '../../state/issue-state.js';
import { plainLine } from '../../text/escape.js';
import { formatReference } from '../../text/issue/references.js';
import { titleSimilarity } from '../../text/similarity.js';

const EXPIRED = phrase`Its proposals have expired. To have them made again, ${giveCommand('retro')}.`;

/**
 * The configured repositories in which proposals may be filed. A proposal quotes the work, so one from a private
 * repository never goes to a public one.
 */
export async function listAllowedRepositories({ forge, route }: AnyContext): Promise<string[]> {
  const { isPublic } = await forge.readRepository();
  const allowed: string[] = [];
  for (const name of route.config.retro.repositories)
    if (isPublic || !(await forge.tracker?.isPublic(name))) allowed.push(name);
  return allowed;
}

/** Files the proposals and links them from the pull request. Each step checks first, so it is safe to repeat. */
export async function fileProposals(context: AnyContext, work: Work): Promise<Work> {
  const { forge, route, progress, signal } = context;
  const { retro } = work;
  if (!retro) throw new Error('There is no retro to file');
  const thread = work.pull ? pullThread(work.pull.number) : route.thread;
  const warn = (error: Error): undefined => {
    signal.throwIfAborted();
    progress.warn(error.message);
  };
  const saved = retro.proposals && (await loadJson(context, retro.proposals, RetroRecord).catch(warn));
  const results: ProposalResult[] = [];
  for (const proposal of saved?.proposals.slice(0, MAX_PROPOSALS) ?? []) {
    const failed = (error: Error): ProposalResult => warn(error) ?? { proposal, status: 'failed', why: error.message };
    results.push(await fileProposal(context, proposal, thread).catch(failed));
  }

  const lost = retro.proposals !== null && !saved;
  const note = lost ? toText(EXPIRED, forge.wording) : retro.note || summariseRetro(results);
  // With no proposals, comment only if someone asked for the retro.
  if (retro.command !== null || results.length > 0) {
    await postOnce(forge, thread, 'retro', retroComment({ ...retro, note }, results, forge.wording)).catch(warn);
  }
  progress.note(`retro: ${note}`);
  const read = lost || results.some(({ status }) => status === 'failed') ? null : retro.read;
  return { ...work, retro: { ...retro, state: 'done', guidance: '', proposals: null, note, read } };
}

async function fileProposal(context: AnyContext, proposal: VerifiedProposal, thread: Thread): Promise<ProposalResult> {
  const { forge } = context;
  const { repository } = proposal;
  if (repository && !(await listAllowedRepositories(context)).includes(repository)) {
    throw new Stop('usage', 'That repository is no longer listed.', '');
  }
  const ownRepository = (await forge.readRepository()).name;
  const tracker = requireTracker(forge);
  const origin = formatReference(forge.syntax, { ...thread, repository: ownRepository });
  const title = plainLine(proposal.title);
  // A run may have died after filing it. The search index lags, so look through the newest issues first.
  const newest = await tracker.listNewestIssues(repository);
  const ours = newest.findLast(({ body }) => body.startsWith(proposalMarker(origin, proposal)));
  if (ours) return { proposal, status: 'filed', id: formatReference(forge.syntax, ours, ownRepository) };
  const duplicate = [...newest, ...(await tracker.searchIssues({ text: title, repository }))].find(
    (issue) => issue.title.toLowerCase() === title.toLowerCase() || titleSimilarity(title, issue) === 'same',
  );
  if (duplicate) return { proposal, status: 'known', id: formatReference(forge.syntax, duplicate, ownRepository) };
  const issue = await tracker.openIssue({ repository, title, body: proposalBody(proposal, origin) });
  return { proposal, status: 'filed', id: formatReference(forge.syntax, issue, ownRepository) };
}
