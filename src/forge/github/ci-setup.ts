// Reads the workflow files of a head and its base, and the external checks of recent pull requests.

import { z } from 'zod';
import { type RecentPull, samplePulls } from '../../core/ci/expected-ci.js';
import { decodeText } from '../../text/decode.js';
import type { Author } from '../people.js';
import { Actor, type Api, ignoreStatus, User } from './api.js';
import { type CheckRun, CheckRuns } from './ci-checks.js';
import { ACTIONS_BOT } from './issues.js';
import { readWorkflow, WORKFLOWS_FOLDER, type Workflow } from './workflow-file.js';
import type { WorkflowVersions } from './workflow-start.js';

export interface CiSetup {
  /** By path. */
  workflows: Map<string, WorkflowVersions>;
  recent: RecentPull[];
}

export interface CiSetupQuery {
  head: string;
  base: string;
  /** The pull request itself. If it is not given, no other pull requests are read. */
  pull?: { number: number; author: Author } | undefined;
}

const ACTIONS_APP = 'github-actions';
/** More than the sample needs, since pull requests from bots and forks are skipped. */
const PULLS_READ = 15;

const QUERY = `query ciSetup($owner: String!, $repo: String!, $head: String!, $base: String!, $branch: String!, $withPulls: Boolean!) {
  repository(owner: $owner, name: $repo) {
    head: object(expression: $head) { ...folder }
    base: object(expression: $base) { ...folder }
    pullRequests(baseRefName: $branch, first: ${PULLS_READ}, orderBy: { field: CREATED_AT, direction: DESC }) @include(if: $withPulls) {
      nodes {
        number createdAt isCrossRepository author { login __typename }
        commits(last: 1) { nodes { commit {
          status { contexts { context creator { login __typename } } }
          checkSuites(first: 30) { nodes { app { slug } checkRuns(first: 30) { nodes { name } } } }
        } } }
      }
    }
  }
}
fragment folder on Tree { entries { name object { ... on Blob { text isTruncated } } } }`;

const nodesOf = <T>(node: z.ZodType<T>): z.ZodType<T[]> =>
  z.object({ nodes: z.array(node) }).transform(({ nodes }) => nodes);

const Entry = z.object({
  name: z.string(),
  object: z.object({ text: z.string().nullish(), isTruncated: z.literal(false).optional() }).nullable(),
});
const Folder = z.object({ entries: z.array(Entry) }).nullable();

const Commit = z.object({
  status: z.object({ contexts: z.array(z.object({ context: z.string(), creator: Actor })) }).nullable(),
  checkSuites: nodesOf(
    z.object({ app: z.object({ slug: z.string() }).nullable(), checkRuns: nodesOf(z.object({ name: z.string() })) }),
  ),
});

const PullNode = z.object({
  number: z.int(),
  createdAt: z.string(),
  isCrossRepository: z.boolean(),
  author: Actor,
  commits: nodesOf(z.object({ commit: Commit })),
});

const Reply = z.object({
  repository: z.object({ head: Folder, base: Folder, pullRequests: nodesOf(PullNode).default([]) }),
});

const Listing = z.array(z.object({ name: z.string(), type: z.string(), sha: z.string() })).catch([]);
const File = z.object({ content: z.string() });
const Statuses = z.array(z.object({ context: z.string(), creator: User }));
const Pulls = z.array(
  z.object({
    number: z.int(),
    created_at: z.string(),
    user: User,
    head: z.object({ sha: z.string(), repo: z.object({ id: z.int() }).nullable() }),
    base: z.object({ repo: z.object({ id: z.int() }) }),
  }),
);

type WorkflowTexts = { name: string; text: string }[];

const isWorkflow = ({ name }: { name: string }): boolean => /\.ya?ml$/.test(name);
const isAnotherBot = ({ bot, login }: Author, { pull }: CiSetupQuery): boolean => bot && login !== pull?.author.login;

/** A status posted by a workflow depends on that workflow's triggers, so it does not count as an external check. */
const outsideStatuses = (statuses: { context: string; creator: Author }[]): { name: string }[] =>
  statuses.filter(({ creator }) => creator.login !== ACTIONS_BOT).map(({ context }) => ({ name: context }));

const outsideCheck = ({ name, app }: Pick<z.infer<typeof CheckRun>, 'name' | 'app'>): RecentPull['outsideChecks'] =>
  app?.slug === ACTIONS_APP ? [] : [{ name, app: app?.slug }];

function versionsOf(head: WorkflowTexts, base: WorkflowTexts): CiSetup['workflows'] {
  const versions: CiSetup['workflows'] = new Map();
  for (const name of new Set([...head, ...base].map((file) => file.name))) {
    const path = `${WORKFLOWS_FOLDER}/${name}`;
    const [ofHead, ofBase] = [head, base].map((files) => files.find((file) => file.name === name)?.text);
    const read = (text: string | undefined): Workflow | undefined => (text ? readWorkflow(path, text) : undefined);
    const atHead = read(ofHead);
    versions.set(path, { head: atHead, base: ofBase === ofHead ? atHead : read(ofBase) });
  }
  return versions;
}

/** Uses one GraphQL query. If that fails, it falls back to REST, with one request for each file. */
export async function readCiSetup(api: Api, query: CiSetupQuery): Promise<CiSetup> {
  const { owner, repo } = api.connection;
  const { head, base, pull } = query;
  const folders = { head: `${head}:${WORKFLOWS_FOLDER}`, base: `refs/heads/${base}:${WORKFLOWS_FOLDER}` };
  const reply = await api.tryGraphql(QUERY, { owner, repo, ...folders, branch: base, withPulls: pull !== undefined });
  const found = Reply.safeParse(reply).data?.repository;
  if (!found)
    return { workflows: await readWorkflowsByRest(api, query), recent: await readRecentPullsByRest(api, query) };

  const texts = (folder: z.infer<typeof Folder>): WorkflowTexts =>
    folder?.entries.filter(isWorkflow).map(({ name, object }) => ({ name, text: object?.text ?? '' })) ?? [];
  const recent = found.pullRequests
    .filter(({ number }) => number !== pull?.number)
    .map(({ createdAt, isCrossRepository: fork, author, commits }) => ({
      createdAt: Date.parse(createdAt),
      fork,
      byAnotherBot: isAnotherBot(author, query),
      outsideChecks: commits.flatMap(({ commit: { status, checkSuites } }) => [
        ...outsideStatuses(status?.contexts ?? []),
        ...checkSuites.flatMap(({ app, checkRuns }) => checkRuns.flatMap(({ name }) => outsideCheck({ name, app }))),
      ]),
    }));
  return { workflows: versionsOf(texts(found.head), texts(found.base)), recent };
}

async function readWorkflowsByRest(api: Api, { head, base }: CiSetupQuery): Promise<CiSetup['workflows']> {
  const byBlob = new Map<string, string>();
  async function readFilesAt(ref: string): Promise<WorkflowTexts> {
    const listing = await ignoreStatus([404], api.get('/contents/{path}', Listing, { path: WORKFLOWS_FOLDER, ref }));
    const files = listing?.filter((entry) => entry.type === 'file' && isWorkflow(entry)) ?? [];
    for (const { name, sha } of files.filter((file) => !byBlob.has(file.sha))) {
      const { content } = await api.get('/contents/{path}', File, { path: `${WORKFLOWS_FOLDER}/${name}`, ref });
      byBlob.set(sha, decodeText(Buffer.from(content, 'base64')));
    }
    return files.map(({ name, sha }) => ({ name, text: byBlob.get(sha) ?? '' }));
  }
  return versionsOf(await readFilesAt(head), await readFilesAt(base));
}

async function readRecentPullsByRest(api: Api, query: CiSetupQuery): Promise<RecentPull[]> {
  if (!query.pull) return [];
  const newest = { base: query.base, state: 'all', sort: 'created', direction: 'desc', per_page: PULLS_READ };
  const pulls = (await api.get('/pulls', Pulls, newest))
    .filter(({ number }) => number !== query.pull?.number)
    .map(({ created_at, user, head, base }) => ({
      createdAt: Date.parse(created_at),
      fork: head.repo?.id !== base.repo.id,
      byAnotherBot: isAnotherBot(user, query),
      ref: head.sha,
    }));
  const recent: RecentPull[] = [];
  for (const { ref, ...pull } of samplePulls(pulls, Date.now())) {
    const statuses = await ignoreStatus([404, 422], api.list('/commits/{ref}/statuses', Statuses, { ref }));
    const checks = await ignoreStatus([404, 422], api.list('/commits/{ref}/check-runs', CheckRuns, { ref }));
    const outside = checks?.flatMap(outsideCheck) ?? [];
    recent.push({ ...pull, outsideChecks: [...outsideStatuses(statuses ?? []), ...outside] });
  }
  return recent;
}
