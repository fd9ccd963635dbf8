// Reads parameters as GitLab does: from the query and the body alike, with brackets for lists and objects.
import { z } from 'zod';
import { type HttpRequest, type Json, readJson, Violation } from '../../forge/http.ts';

export const text = z.string();
export const integer = z.union([z.int(), z.string().regex(/^\d+$/).transform(Number)]);
export const flag = z.union([z.boolean(), z.enum(['true', 'false']).transform((word) => word === 'true')]);
export const time = z.union([z.iso.datetime({ offset: true }), z.iso.date()]).transform(Date.parse);
export const direction = z.enum(['asc', 'desc']);

/** A list, or its items with commas between them. */
export function listOf<Item extends z.ZodType>(item: Item) {
  const split = (value: unknown) => (typeof value === 'string' ? value.split(',').map((part) => part.trim()) : [value]);
  return z.preprocess(
    (value) =>
      [value]
        .flat()
        .flatMap(split)
        .filter((part) => part !== ''),
    z.array(item),
  );
}

export async function readParameters({ url, headers, body }: HttpRequest): Promise<{ query: Json; body?: Json }> {
  const query = nest(url.searchParams);
  const type = headers['content-type'] ?? '';
  if (body.length === 0) return { query };
  if (/^(multipart\/form-data|application\/x-www-form-urlencoded)/.test(type)) {
    const form = await new Response(new Uint8Array(body), { headers: { 'content-type': type } }).formData();
    return { query, body: nest(form) };
  }
  const json = type.startsWith('application/json') ? readJson(body) : undefined;
  if (typeof json !== 'object') throw new Violation(`the body is no form, and no JSON that is sent as such (${type})`);
  return { query, body: json };
}

/** Of a repeated name without `[]`, only the last value counts. */
function nest(entries: Iterable<[string, unknown]>): Json {
  const root: Json = {};
  for (const [name, value] of entries) {
    const keys = name.match(/[^[\]]+/g) ?? [name];
    const last = keys.pop() as string;
    let parent = root;
    for (const key of keys) {
      if (!Object.hasOwn(parent, key)) parent[key] = {};
      parent = parent[key];
    }
    parent[last] = name.endsWith('[]') ? [...(parent[last] ?? []), value] : value;
  }
  return root;
}

/** GitLab ignores a parameter that it does not know, so that a misspelt filter would match everything. */
export function checkParameters(schema: z.ZodType, values: Json): Json {
  const result = schema.safeParse(values);
  if (result.success) return result.data;
  const faults = result.error.issues.map((issue) =>
    issue.code === 'unrecognized_keys'
      ? `the test double does not know the parameter ${[...issue.path, issue.keys.join(', ')].join('.')}`
      : `${issue.path.join('.')} is missing or invalid (${issue.message})`,
  );
  throw new Violation(faults.join('; '));
}
