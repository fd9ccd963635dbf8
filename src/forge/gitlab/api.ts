import { isDeepStrictEqual } from 'node:util';
import { z } from 'zod';
import { Stop } from '../../core/stop.js';
import { RetryPolicy, type Waiting } from '../retry.js';
import { GitLabError, ignoreStatus } from './errors.js';
import { Project, settingRemedy } from './project.js';
import { type Client, Transport } from './transport.js';

export interface Connection {
  /** The site's address, with its port and path prefix if it has them. */
  serverUrl: string;
  /** The project's whole path, such as `acme/tools/demo`. */
  project: string;
  token: string;
  waiting?: Waiting | undefined;
}

/** One request. `project` is the project's id, which still works after the project has been moved. */
export type Call = (gitlab: Client, project: number) => Promise<unknown>;

/** With `page`, gitbeaker reads only that page. Its own paging stops too early after an empty one. */
type Page = { page: number; perPage: number; showExpanded: true };
export type PageCall = (gitlab: Client, project: number, page: Page) => Promise<unknown>;

const PAGE_SIZE = 100;

/** A proxy may drop these headers. So a full page is never the last, and without a size only an empty page is. */
const Paging = z.object({ next: z.int().nullable(), perPage: z.int().positive().catch(1) });

export const Text = z
  .string()
  .nullish()
  .transform((text) => text ?? '');

/** For a reply whose content is not used. */
export const Done = z.unknown().transform((): true => true);

const GraphqlReply = z.object({
  data: z.unknown().optional(),
  errors: z.array(z.object({ message: z.string() })).optional(),
});

/** Reads once for each key. A read that fails is forgotten. */
export function memoized<Key, Value>(read: (key: Key) => Promise<Value>): (key: Key) => Promise<Value> {
  const known = new Map<Key, Promise<Value>>();
  return (key) => {
    const value = known.get(key) ?? read(key);
    known.set(key, value);
    value.catch(() => known.delete(key));
    return value;
  };
}

/** The client for one project. It validates replies, and never blindly retries a call that creates something. */
export class Api {
  readonly transport: Transport;
  readonly #retries: RetryPolicy;

  constructor(
    readonly connection: Connection,
    onRateLimitWait?: () => void,
  ) {
    this.transport = new Transport(connection.serverUrl, connection.token);
    this.#retries = new RetryPolicy('GitLab', connection.waiting, onRateLimitWait);
  }

  /** Any project, by its path. Undefined if the token cannot see it. */
  readonly findProject = memoized((path: string) =>
    ignoreStatus(
      [404],
      this.onSite(Project, (gitlab) => gitlab.Projects.show(path)),
    ),
  );

  async readProject(path = this.connection.project): Promise<Project> {
    const project = await this.findProject(path);
    if (project) return project;
    const remedy = "Check its whole path, with every group, and that the token's user is a member.";
    throw new Stop('usage', `GitLab has no project ${path} that this token can see.`, remedy);
  }

  /** A read that needs no project. */
  async onSite<T>(schema: z.ZodType<T>, call: (gitlab: Client) => Promise<unknown>): Promise<T> {
    return validate(schema, await this.#retries.repeat(() => call(this.transport.client)));
  }

  /** A read, or a write that is harmless to repeat. */
  async call<T>(schema: z.ZodType<T>, call: Call): Promise<T> {
    const project = await this.readProject();
    return validate(schema, await this.#retries.repeat(() => this.#attempt(project, call)));
  }

  /** Reads a list to its last page. A page can be short or empty while more follow. */
  async list<T>(item: z.ZodType<T>, call: PageCall, maxPages = Number.POSITIVE_INFINITY): Promise<T[]> {
    const Reply = z.object({ data: z.array(item), paginationInfo: Paging });
    const items: T[] = [];
    let previous: T[] = [];
    for (let page = 1; page <= maxPages; page++) {
      const options = { page, perPage: PAGE_SIZE, showExpanded: true } as const;
      const { data, paginationInfo } = await this.call(Reply, (gitlab, project) => call(gitlab, project, options));
      // A route that has no pages sends its whole list again.
      if (data.length > 0 && isDeepStrictEqual(data, previous)) break;
      items.push(...data);
      previous = data;
      if (paginationInfo.next === null && data.length < paginationInfo.perPage) break;
    }
    return items;
  }

  /** Creates something. A lost reply may hide a success, so `find` looks for the result before any retry. */
  async create<T>(schema: z.ZodType<T>, call: Call, find: () => Promise<T | undefined>): Promise<T> {
    const project = await this.readProject();
    return this.#retries.create(async () => validate(schema, await this.#attempt(project, call)), find);
  }

  async graphql<T>(query: string, schema: z.ZodType<T>, variables: object): Promise<T> {
    const reply = await this.#retries.repeat(() => this.transport.graphql(query, variables));
    const { data, errors } = validate(GraphqlReply, reply);
    if (errors?.[0]) throw new GitLabError(400, 'a GraphQL query', errors[0].message);
    return validate(schema, data);
  }

  warn(line: string): void {
    this.connection.waiting?.note(line);
  }

  /** GitLab answers only "Forbidden" or "Not found" when a project's setting is the cause. */
  async #attempt(project: Project, call: Call): Promise<unknown> {
    try {
      return await call(this.transport.client, project.id);
    } catch (error) {
      if (!(error instanceof GitLabError) || ![403, 404].includes(error.status)) throw error;
      const remedy = settingRemedy(project, error.route);
      throw remedy ? new GitLabError(error.status, error.route, error.gitlabMessage, remedy) : error;
    }
  }
}

function validate<T>(schema: z.ZodType<T>, data: unknown): T {
  const parsed = schema.safeParse(data);
  if (parsed.success) return parsed.data;
  const cause = `A reply from GitLab has an unexpected form: ${z.prettifyError(parsed.error)}`;
  throw new Stop('forge', cause, 'Try again. If it comes back, report it to the fix-issue project.');
}
