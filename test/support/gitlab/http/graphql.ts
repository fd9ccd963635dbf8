import { type DocumentNode, execute, type GraphQLError, getOperationAST, Kind, parse, validate } from 'graphql';
import { jsonReply, readJson } from '../../forge/http.ts';
import { findExcess } from '../graphql/limits.ts';
import { queryRoot } from '../graphql/nodes.ts';
import { schema } from '../graphql/schema.ts';
import { authenticate } from '../model/access.ts';
import type { Token } from '../model/records.ts';
import type { Service } from './exchange.ts';

/** By the query's text, since checking one takes longer than answering it. */
const checked = new Map<string, { document?: DocumentNode; errors: readonly GraphQLError[] }>();

function check(query: string) {
  try {
    const document = parse(query);
    return { document, errors: validate(schema, document) };
  } catch (error) {
    return { errors: [error as GraphQLError] };
  }
}

export const graphqlService: Service = (site, { method, path, body, secret }) => {
  if (method !== 'POST' || path !== '/api/graphql') return undefined;
  const input = readJson(body) ?? {};
  const { query = '', variables } = input;
  const { document, errors: faults } = checked.get(query) ?? check(query);
  checked.set(query, { document, errors: faults });
  const selections = (document && getOperationAST(document)?.selectionSet.selections) ?? [];
  const fields = new Set(
    selections.flatMap((selection) => (selection.kind === Kind.FIELD ? selection.name.value : [])),
  );

  /** Errors come with status 200. Each is also a violation, since what cannot be read is null and no error. */
  function report(errors: readonly { message: string }[], data?: unknown) {
    site.violations.push(...errors.map(({ message }) => `POST /api/graphql: ${message}`));
    return jsonReply(200, { data, errors });
  }

  async function answer() {
    let token: Token | undefined;
    try {
      token = authenticate(site, secret);
    } catch {}
    if (secret !== undefined && !token?.scopes.some((scope) => scope === 'api' || scope === 'read_api'))
      return jsonReply(401, { errors: [{ message: 'Invalid token' }] });
    if (!document || faults.length > 0) return report(faults);
    const excess = findExcess(query, document, variables, token !== undefined);
    if (excess) return report([{ message: excess }]);
    const rootValue = queryRoot(site, token?.user);
    const { data, errors } = await execute({ schema, document, variableValues: variables, rootValue });
    return errors ? report(errors, data) : jsonReply(200, { data });
  }

  return { route: `graphql ${[...fields].join(' ')}`, write: false, input, answer };
};
