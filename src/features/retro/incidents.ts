import { digestOfFailure } from '../../context/ci-logs.js';
import type { Services } from '../../context/context.js';
import { amendmentsIn, saysDelegate } from '../../core/delegate/schema.js';
import { parseCommand } from '../../core/ledger/command.js';
import type { Work } from '../../core/ledger/ledger.js';
import { opensWithMarker } from '../../core/ledger/markers.js';
import { type Incident, isOnlyThanks } from '../../core/retro/schema.js';
import type { Author, Comment, Forge, Pull } from '../../forge/forge.js';
import { marked } from '../../state/issue-state.js';
import type { Survey } from '../../state/survey.js';
import { cutMiddle } from '../../text/cut.js';
import { visibleText } from '../../text/issue.js';

const MAX_TEXT = 3000;
const MAX_OF_A_KIND = 20;
const MAX_HEADS = 8;
const MAX_FAILURES = 6;
const MAX_COMMITS = 6;

type Found = Omit<Incident, 'id'>;

/** Whatever did not go smoothly, read from the forge and the ledger. A run without any is clean. */
export async function gatherIncidents(services: Services, found: Survey, work: Work): Promise<Incident[]> {
  const { forge } = services;
  const { pull } = found;
  const onPull = found.threads.find(({ number }) => number === pull?.number)?.comments ?? [];
  const rounds = await marked(forge, found.reviews, 'review');
  const pushed = (await marked(forge, onPull, 'summary')).flatMap(({ fields }) => fields.head ?? []);
  const reviewed = rounds.flatMap(({ fields }) => fields.head ?? []);
  const heads = [...new Set([...pushed, ...reviewed, ...(pull ? [pull.head] : [])])];
  const threads = pull ? await forge.threads(pull.number) : [];

  const unclean = rounds.filter(({ fields }) => fields.clean !== 'true');
  const findings =
    unclean.length > 0
      ? await marked(
          forge,
          threads.flatMap(({ comments }) => comments),
          'finding',
        )
      : [];
  const inThreads = threads.flatMap(({ path, comments }) =>
    comments.map((comment) => ({ ...comment, url: pull?.url ?? '', about: ` on ${path}` })),
  );
  const kinds: Record<string, Found[]> = {
    end: await endings(forge, found, work),
    review: [
      ...unclean.map(({ fields, url, body }) => ({ what: `Review ${fields.round}`, url, text: visibleText(body) })),
      ...findings.map(({ body }) => ({ what: 'A finding', url: pull?.url ?? null, text: visibleText(body) })),
    ],
    ci: pull ? await ciFailures(services, pull, heads.slice(-MAX_HEADS)) : [],
    commit: pull ? await peoplesCommits(forge, pull, { first: heads[0] ?? pull.head, pushed }) : [],
    remark: await remarks(forge, found, [...(await sinceThePlan(forge, found)), ...found.reviews, ...inThreads]),
  };
  // What is said when a plan is rejected at an environment stands in no comment.
  kinds.guidance = (work.revision > 1 ? work.guidance : [])
    .filter(({ words }) => !kinds.remark?.some(({ text }) => text === visibleText(words)))
    .map(({ by, words }) => ({ what: `${by} (maintainer), on the plan`, url: null, text: visibleText(words) }));
  return Object.entries(kinds).flatMap(([kind, incidents]) =>
    incidents.slice(-MAX_OF_A_KIND).map((incident, index) => ({
      ...incident,
      id: `${kind}-${index + 1}`,
      url: incident.url || null,
      text: cutMiddle(incident.text.trim(), MAX_TEXT),
    })),
  );
}

async function endings(forge: Forge, { pull, threads }: Survey, { halt, escalated }: Work): Promise<Found[]> {
  const escalations = await marked(
    forge,
    threads.flatMap(({ comments }) => comments),
    'escalation',
  );
  const found: Found[] = escalations.map(({ url, body }) => ({ what: 'An escalation', url, text: visibleText(body) }));
  if (halt && !escalated)
    found.push({ what: 'Why the work stopped', url: null, text: `${halt.message}\n${halt.detail ?? ''}` });
  if (pull?.state === 'closed')
    found.push({ what: 'The pull request', url: pull.url, text: 'It was closed without being merged.' });
  return found;
}

async function ciFailures(services: Services, pull: Pull, heads: string[]): Promise<Found[]> {
  const found: Found[] = [];
  for (const head of heads) {
    const { checks = [] } = (await services.forge.ci({ ...pull, head })) ?? {};
    for (const { name, url, run, summary } of checks.filter(({ state }) => state === 'failed')) {
      if (found.length === MAX_FAILURES) return found;
      const digest = await digestOfFailure(services, { name, summary, run: run?.id ?? null });
      found.push({ what: `CI on ${head.slice(0, 7)}`, url, text: `${name} failed.\n${digest}` });
    }
  }
  return found;
}

/** What people pushed after the first head that we pushed or reviewed. A merge from the base is nobody's correction. */
async function peoplesCommits(forge: Forge, pull: Pull, ours: { first: string; pushed: string[] }): Promise<Found[]> {
  if (ours.first === pull.head) return [];
  const { commits } = await forge.compare(ours.first, pull.head);
  const bySha = new Map(commits.map((commit) => [commit.sha, commit]));
  const found: Found[] = [];
  for (let commit = bySha.get(pull.head); commit; commit = bySha.get(commit.parents[0] ?? '')) {
    const { sha, author, parents } = commit;
    const [parent] = parents;
    if (!parent || parents.length > 1 || author?.bot || ours.pushed.includes(sha)) continue;
    const what = `Commit ${sha.slice(0, 7)} by ${author?.login ?? 'a person'}`;
    found.unshift({ what, url: forge.compareUrl(parent, sha), text: what, commit: { sha, parent } });
  }
  return found.slice(-MAX_COMMITS);
}

/** What was said before the first plan went into it. */
async function sinceThePlan(forge: Forge, { state, threads }: Survey): Promise<Comment[]> {
  const [plan] = await marked(forge, state.comments, 'plan');
  const start = plan?.id ?? state.status ?? 0;
  return threads.flatMap(({ comments }) => comments).filter(({ id }) => id > start);
}

/** Only writers and the issue's author are heard, so that a passer-by can cause no spending and no issue. */
async function remarks(
  forge: Forge,
  { state }: Survey,
  said: { author: Author; body: string; url: string; about?: string }[],
): Promise<Found[]> {
  const reporter = (await forge.findIssue(state.issue.number))?.author.login;
  const found: Found[] = [];
  for (const { author, body, url, about = '' } of said) {
    if (author.bot || opensWithMarker(body)) continue;
    const isWriter = await forge.canWrite(author.login);
    if (!isWriter && author.login !== reporter) continue;
    const command = parseCommand(body);
    const text = visibleText(command?.words ?? body);
    const isRoutine =
      command?.verb === 'retro' || (command?.verb === 'approve' && saysDelegate(text) && !amendmentsIn(text));
    if (isRoutine || isOnlyThanks(text)) continue;
    const who = `${author.login} (${isWriter ? 'maintainer' : 'reporter'})`;
    found.push({ what: `${who}${about}${command ? `, with the command ${command.verb}` : ''}`, url, text });
  }
  return found;
}
