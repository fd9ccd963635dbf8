import { z } from 'zod';
import type { Json, Reply } from '../../forge/http.ts';
import { canRead } from '../model/access.ts';
import type { Issuable, Issue, MergeRequest, Token } from '../model/records.ts';
import { forbidden, found } from '../model/refusal.ts';
import type { Project, Site } from '../model/state.ts';
import { integer } from './parameters.ts';

export interface Call<Parameters = Json> {
  site: Site;
  /** For a route under `/projects/:id`. The user can see it. */
  project: Project;
  /** Undefined only on a route that is open to `anybody`. */
  user: string;
  token?: Token;
  /** The path's own parameters. */
  path: Record<string, string>;
  params: Parameters;
  /** Takes one page out of a list, and sets the reply's headers. */
  page<T>(items: T[]): T[];
}

export interface Rules<Shape> {
  params?: Shape;
  /** It takes `page` and `per_page`. */
  paged?: boolean;
  /** It needs no token in a public project. */
  anybody?: boolean;
  /** What the user must be able to read, beyond the project itself. */
  needs?: 'code' | 'ci' | 'issues';
}

export interface Route extends Omit<Rules<never>, 'params'> {
  /** `GET /projects/:id/issues`, under `/api/v4`. */
  name: string;
  schema: z.ZodType;
  /** JSON, which is sent with 201 for a POST, 204 for a DELETE and otherwise 200, or else an `Answer`. */
  answer(call: Call): Json;
}

/** A reply that is not the route's usual one. */
export class Answer {
  readonly reply: Reply;

  constructor(reply: Reply) {
    this.reply = reply;
  }
}

export function route<Shape extends z.ZodRawShape>(
  name: string,
  { params, ...rules }: Rules<Shape>,
  answer: (call: Call<z.output<z.ZodObject<Shape>>>) => Json,
): Route {
  const paging = rules.paged && { page: integer.optional(), per_page: integer.optional() };
  return { name, ...rules, schema: z.strictObject({ ...paging, ...params }), answer };
}

/** Makes every parameter optional. */
export const optional = <Shape extends z.ZodRawShape>(shape: Shape) => z.object(shape).partial().shape;

/** A confidential issue is not found, for those who may not read it. */
export function issueOf({ project, user, path }: Call): Issue {
  const issue = project.issues.find(({ iid }) => `${iid}` === path.iid);
  return found(issue && canRead(issue, user) && issue);
}

export function mergeRequestOf({ project, user, path }: Call): MergeRequest {
  const request = found(project.mergeRequests.find(({ iid }) => `${iid}` === path.iid));
  if (!canRead(request, user)) throw forbidden();
  return request;
}

/** Makes the same routes for issues and for merge requests. */
export function forBothKinds(routes: (base: string, itemOf: (call: Call) => Issuable) => Route[]): Route[] {
  return [
    ...routes('/projects/:id/issues/:iid', issueOf),
    ...routes('/projects/:id/merge_requests/:iid', mergeRequestOf),
  ];
}
