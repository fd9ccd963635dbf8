import { joinParagraphs, section } from '../../agent/briefing.js';
import { type Context, openStageAgent, storeJson } from '../../context/context.js';
import { readGuidesAndNotes } from '../../context/notes.js';
import { readMarker } from '../../core/ledger/markers.js';
import type { Value } from '../../core/results/index.js';
import {
  type Incident,
  type RetroProposals,
  retroRecordName,
  type VerifiedProposal,
  verifyProposal,
} from '../../core/retro/schema.js';
import { Stop } from '../../core/stop.js';
import type { FoundIssue } from '../../forge/tracker.js';
import { cutEnd, cutMiddle } from '../../text/cut.js';
import { visibleText } from '../../text/issue.js';
import { titleSimilarity } from '../../text/similarity.js';
import type { Repository } from '../../workspace/git/repository.js';
import { listAllowedRepositories } from './file-proposals.js';
import { retroTask } from './prompt.js';

const MAX_DIFF = 8000;
const MAX_SIMILAR = 5;

/**
 * The `retro` stage: a model reads what went wrong and proposes changes to the repository. Only proposals whose
 * evidence exists are kept. `finalize-pr` files them.
 */
export async function retro(context: Context<'retro'>): Promise<Value<'retro'>> {
  const { route, forge, workspace, charges, progress } = context;
  const order = route.retro;
  if (!order) {
    throw new Stop('usage', 'No retro is due.', 'Run this step only when the `pass` output of `route` is `retro`.');
  }
  const agent = await openStageAgent(context, { allowance: route.allowance, deadline: 'plan' });
  const repository = await workspace.requireClone();
  const tip = await repository.fetchBranch(route.defaultBranch);
  const incidents: Incident[] = [];
  for (const incident of order.incidents) incidents.push(await withDiff(repository, incident));
  const elsewhere = await listAllowedRepositories(context);
  const ownRepository = (await forge.readRepository()).name.toLowerCase();
  const newest = (await forge.tracker?.listNewestIssues()) ?? [];
  const proposed = newest.filter(({ body }) => readMarker(body, 'proposal'));
  const shown = new Set(proposed.map(({ url }) => url));

  let proposals: VerifiedProposal[] = [];
  /** Returns why the model must submit again, or undefined to accept its proposals. */
  async function objection(lessons: RetroProposals): Promise<string | undefined> {
    const checked = lessons.proposals.map(({ repository, ...proposal }) =>
      verifyProposal(
        { ...proposal, repository: repository?.toLowerCase() === ownRepository ? undefined : repository },
        incidents,
        elsewhere,
      ),
    );
    const faults = checked.flatMap((result, index) =>
      typeof result === 'string' ? `Proposal ${index + 1}: ${result}` : [],
    );
    if (faults.length > 0) return `${faults.join('\n')}\nFix these, or leave them out.`;
    proposals = checked.filter((result) => typeof result !== 'string');
    const similar = await findSimilarIssues(context, proposals, { newest, shown });
    if (similar.length === 0) return undefined;
    const instruction =
      'Leave out each proposal that one of these issues makes already, open or closed, and submit the rest again.';
    return joinParagraphs(instruction, ...similar.map(existingSection));
  }

  const brief = {
    ...order,
    issue: route.issue,
    incidents,
    elsewhere,
    guides: await readGuidesAndNotes(context, tip, { paths: [], mayChangeOthers: true, branch: route.defaultBranch }),
    wording: context.forge.wording,
    history: workspace.historyOf(tip),
    proposed: proposed.map(({ title }) => visibleText(title)),
  };
  await workspace.withTree(tip, (tree) => agent.run(retroTask(brief, tree, objection)));
  for (const { kind, title } of proposals) progress.note(`${kind}: ${title}`);
  const record = await storeJson(context, retroRecordName(route.claim), { proposals, digest: order.digest, charges });
  return { record, proposals: proposals.length };
}

async function withDiff(repository: Repository, incident: Incident): Promise<Incident> {
  if (!incident.commit) return incident;
  const { sha, parent } = incident.commit;
  await repository.fetchCommit(sha);
  await repository.fetchCommit(parent);
  return { ...incident, text: cutMiddle(await repository.diff(parent, sha), MAX_DIFF) || 'It changes no file.' };
}

/**
 * Finds existing issues that resemble the proposals. Code can only compare words, so the model is shown each near match
 * once, and decides.
 */
async function findSimilarIssues(
  { forge: { tracker } }: Context<'retro'>,
  proposals: VerifiedProposal[],
  { newest, shown }: { newest: FoundIssue[]; shown: Set<string> },
): Promise<FoundIssue[]> {
  if (!tracker) return [];
  const similar: FoundIssue[] = [];
  for (const { title, repository } of proposals) {
    // Skip private repositories: a personal token may see issues there that this repository's readers may not.
    if (repository && !(await tracker.isPublic(repository))) continue;
    const near = (repository ? [] : newest).filter((issue) => titleSimilarity(title, issue) !== 'unlike');
    // A failed search is harmless here. Filing searches again, and files nothing if that fails.
    const found = await tracker.searchIssues({ text: title, repository }).catch(() => []);
    for (const issue of [...near.slice(0, MAX_SIMILAR), ...found.slice(0, MAX_SIMILAR)]) {
      if (!shown.has(issue.url)) similar.push(issue);
      shown.add(issue.url);
    }
  }
  return similar;
}

function existingSection({ title, body, open }: FoundIssue): string {
  const text = joinParagraphs(`Title: ${visibleText(title)}`, cutEnd(visibleText(body), 800));
  return section('existing', text, open ? 'open' : 'closed');
}
