import type { IncomingHttpHeaders } from 'node:http';
import { Violation } from '../model/refusal.ts';
import { findUnknownFields } from './conform.ts';
import { type Json, type Operation, resolve } from './description.ts';
import { findMismatch } from './validate.ts';

/** The version that the description is of. */
const API_VERSION = '2022-11-28';

const FORMATS: Record<string, string[]> = { raw: ['repos/get-content'], html: ['issues/get', 'issues/get-comment'] };

export function checkHeaders(operation: Operation, headers: IncomingHttpHeaders, { unversioned = false }): void {
  const version = headers['x-github-api-version'] ?? (unversioned ? API_VERSION : 'missing');
  if (version !== API_VERSION) throw new Violation(`X-GitHub-Api-Version is ${version}; send ${API_VERSION}`);
  const format = /\.(raw|diff|patch|sha|html|full|text|object)\b/.exec(headers.accept ?? '')?.[1];
  if (format && !FORMATS[format]?.includes(operation.id)) {
    throw new Violation(`the test double cannot answer in ${headers.accept}`);
  }
}

/** Checks the path's or the query's parameters, and gives them their described types. */
export function readParameters(operation: Operation, place: 'path' | 'query', given: Record<string, string>): Json {
  const described = operation.parameters.filter((parameter) => parameter.in === place);
  const absent = described.find(({ name, required }) => required && !(name in given));
  if (absent) throw new Violation(`the ${place} parameter ${absent.name} is required`);
  return Object.fromEntries(
    Object.entries(given).map(([name, text]) => {
      const schema = described.find((parameter) => parameter.name === name)?.schema;
      if (!schema) throw new Violation(`${operation.id} has no ${place} parameter ${name}`);
      const value = fromText(text, resolve(schema).type);
      const mismatch = findMismatch(schema, value);
      if (mismatch) throw new Violation(`the ${place} parameter ${name} ${mismatch}`);
      return [name, value];
    }),
  );
}

export function checkBody(operation: Operation, body: Json): void {
  const described = resolve(operation.requestBody);
  if (body === undefined) {
    if (described?.required) throw new Violation('the body is required');
    return;
  }
  if (!described) {
    if (Object.keys(body ?? {}).length > 0) throw new Violation(`${operation.id} takes no body`);
    return;
  }
  const { schema } = described.content['application/json'];
  const mismatch = findMismatch(schema, body);
  if (mismatch) throw new Violation(`the body breaks the description: ${mismatch}`);
  const unknown = findUnknownFields(schema, body);
  if (unknown.length > 0) throw new Violation(`the body has unknown fields: ${unknown.join(', ')}`);
}

function fromText(text: string, type?: string): unknown {
  if (type === 'integer' && /^\d+$/.test(text)) return Number(text);
  if (type === 'boolean' && /^(true|false)$/.test(text)) return text === 'true';
  return text;
}
