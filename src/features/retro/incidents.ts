import { digestCiFailure } from '../../context/ci-logs.js';
import type { Services } from '../../context/context.js';
import { amendmentsIn, saysDelegate } from '../../core/delegate/schema.js';
import { parseCommand } from '../../core/ledger/command.js';
import type { Work } from '../../core/ledger/ledger.js';
import { opensWithMarker } from '../../core/ledger/markers.js';
import { type Incident, isOnlyThanks } from '../../core/retro/schema.js';
import type { Forge } from '../../forge/forge.js';
import type { Author } from '../../forge/people.js';
import type { Pull } from '../../forge/pulls.js';
import { listReviewThreads } from '../../forge/review-threads.js';
import type { Comment } from '../../forge/threads.js';
import { findOwnComments } from '../../state/issue-state.js';
import type { Survey } from '../../state/survey.js';
import { cutMiddle } from '../../text/cut.js';
import { visibleText } from '../../text/issue.js';

const MAX_TEXT = 3000;
const MAX_PER_KIND = 20;
const MAX_HEADS = 8;
const MAX_FAILURES = 6;
const MAX_COMMITS = 6;

type NewIncident = Omit<Incident, 'id'>;

/** Collects everything that went wrong in the work, from the forge and the ledger. A clean run has no incidents. */
export async function gatherIncidents(services: Services, survey: Survey, work: Work): Promise<Incident[]> {
  const { forge } = services;
  const { pull, pullComments } = survey;
  const rounds = await findOwnComments(forge, survey.reviews, 'review');
  const pushed = (await findOwnComments(forge, pullComments, 'summary')).flatMap(({ fields }) => fields.head ?? []);
  const reviewed = rounds.flatMap(({ fields }) => fields.head ?? []);
  const heads = [...new Set([...pushed, ...reviewed, ...(pull ? [pull.head] : [])])];
  const threads = pull ? await listReviewThreads(forge, pull.number) : [];

  const unclean = rounds.filter(({ fields }) => fields.clean !== 'true');
  const findings =
    unclean.length > 0
      ? await findOwnComments(
          forge,
          threads.flatMap(({ comments }) => comments),
          'finding',
        )
      : [];
  const inThreads = threads.flatMap(({ path, comments }) =>
    comments.map((comment) => ({ ...comment, url: pull?.url ?? '', about: ` on ${path}` })),
  );
  const kinds: Record<string, NewIncident[]> = {
    end: await readBadEndings(forge, survey, work),
    review: [
      ...unclean.map(({ fields, url, body }) => ({ what: `Review ${fields.round}`, url, text: visibleText(body) })),
      ...findings.map(({ body }) => ({ what: 'A finding', url: pull?.url ?? null, text: visibleText(body) })),
    ],
    ci: pull ? await readCiFailures(services, pull, heads.slice(-MAX_HEADS)) : [],
    commit: pull ? await readHumanCommits(forge, pull, { first: heads[0] ?? pull.head, pushed }) : [],
    remark: await selectRemarks(forge, survey, [
      ...(await commentsSincePlan(forge, survey)),
      ...survey.reviews,
      ...inThreads,
    ]),
  };
  // The reason for rejecting a plan at an environment gate is in no comment, so take it from the ledger.
  kinds.guidance = (work.revision > 1 ? work.guidance : [])
    .filter(({ words }) => !kinds.remark?.some(({ text }) => text === visibleText(words)))
    .map(({ by, words }) => ({ what: `${by} (maintainer), on the plan`, url: null, text: visibleText(words) }));
  return Object.entries(kinds).flatMap(([kind, incidents]) =>
    incidents.slice(-MAX_PER_KIND).map((incident, index) => ({
      ...incident,
      id: `${kind}-${index + 1}`,
      url: incident.url || null,
      text: cutMiddle(incident.text.trim(), MAX_TEXT),
    })),
  );
}

/** Reads how the work ended badly: escalations, a stop, or a pull request that was closed unmerged. */
async function readBadEndings(
  forge: Forge,
  { pull, comments }: Survey,
  { halt, escalated }: Work,
): Promise<NewIncident[]> {
  const escalations = await findOwnComments(forge, comments, 'escalation');
  const incidents: NewIncident[] = escalations.map(({ url, body }) => ({
    what: 'An escalation',
    url,
    text: visibleText(body),
  }));
  if (halt && !escalated)
    incidents.push({ what: 'Why the work stopped', url: null, text: `${halt.message}\n${halt.detail ?? ''}` });
  if (pull?.state === 'closed')
    incidents.push({
      what: `The ${forge.wording.pullRequest}`,
      url: pull.url,
      text: 'It was closed without being merged.',
    });
  return incidents;
}

async function readCiFailures(services: Services, pull: Pull, heads: string[]): Promise<NewIncident[]> {
  const incidents: NewIncident[] = [];
  for (const head of heads) {
    const { checks = [] } = (await services.forge.ci?.read({ ...pull, head })) ?? {};
    for (const { name, url, run, summary } of checks.filter(({ state }) => state === 'failed')) {
      if (incidents.length === MAX_FAILURES) return incidents;
      const digest = await digestCiFailure(services, { name, summary, run: run?.id ?? null });
      incidents.push({ what: `CI on ${head.slice(0, 7)}`, url, text: `${name} failed.\n${digest}` });
    }
  }
  return incidents;
}

/**
 * Reads the commits that people pushed after the first head that we pushed or reviewed. Merges are left out, since they
 * correct nothing.
 */
async function readHumanCommits(
  forge: Forge,
  pull: Pull,
  ours: { first: string; pushed: string[] },
): Promise<NewIncident[]> {
  if (ours.first === pull.head) return [];
  const { commits } = await forge.compare(ours.first, pull.head);
  const bySha = new Map(commits.map((commit) => [commit.sha, commit]));
  const incidents: NewIncident[] = [];
  for (let commit = bySha.get(pull.head); commit; commit = bySha.get(commit.parents[0] ?? '')) {
    const { sha, author, parents } = commit;
    const [parent] = parents;
    if (!parent || parents.length > 1 || author?.bot || ours.pushed.includes(sha)) continue;
    const what = `Commit ${sha.slice(0, 7)} by ${author?.login ?? 'a person'}`;
    incidents.unshift({ what, url: forge.compareUrl?.(parent, sha) ?? null, text: what, commit: { sha, parent } });
  }
  return incidents.slice(-MAX_COMMITS);
}

/** The comments after the first plan. Earlier ones were input to that plan. */
async function commentsSincePlan(forge: Forge, { state, comments }: Survey): Promise<Comment[]> {
  const [plan] = await findOwnComments(forge, state.comments, 'plan');
  const start = plan?.id ?? state.status ?? 0;
  return comments.filter(({ id }) => id > start);
}

/** Keeps the remarks of maintainers and the issue's author, so that nobody else can cause spending or new issues. */
async function selectRemarks(
  forge: Forge,
  { state }: Survey,
  comments: { author: Author; body: string; url: string; about?: string }[],
): Promise<NewIncident[]> {
  const reporter = (await forge.tracker?.findIssue(state.issue))?.author.login;
  const incidents: NewIncident[] = [];
  for (const { author, body, url, about = '' } of comments) {
    if (author.bot || opensWithMarker(body)) continue;
    const isMaintainer = await forge.canWrite(author.login);
    if (!isMaintainer && author.login !== reporter) continue;
    const command = parseCommand(body);
    const text = visibleText(command?.words ?? body);
    const isRoutine =
      command?.verb === 'retro' ||
      command?.verb === 'ask' ||
      (command?.verb === 'approve' && saysDelegate(text) && !amendmentsIn(text));
    if (isRoutine || isOnlyThanks(text)) continue;
    const who = `${author.login} (${isMaintainer ? 'maintainer' : 'reporter'})`;
    incidents.push({ what: `${who}${about}${command ? `, with the command ${command.verb}` : ''}`, url, text });
  }
  return incidents;
}
