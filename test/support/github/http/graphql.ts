import { schema as published } from '@octokit/graphql-schema';
import {
  buildClientSchema,
  type DocumentNode,
  defaultFieldResolver,
  execute,
  type GraphQLError,
  type GraphQLFieldResolver,
  type GraphQLSchema,
  getOperationAST,
  type IntrospectionQuery,
  Kind,
  parse,
  validate,
} from 'graphql';
import { graphqlRoot } from '../graphql/root.ts';
import { Refusal, Violation } from '../model/refusal.ts';
import type { State } from '../model/state.ts';
import { jsonReply, readJson, type Service } from './exchange.ts';

const errorTypes: Record<number, string> = { 403: 'FORBIDDEN', 404: 'NOT_FOUND', 422: 'UNPROCESSABLE' };

let built: GraphQLSchema | undefined;

/** By the query's text, since checking one takes longer than answering it. */
const checked = new Map<string, { document?: DocumentNode; errors: readonly GraphQLError[] }>();

function check(schema: GraphQLSchema, query: string) {
  try {
    const document = parse(query);
    return { document, errors: validate(schema, document) };
  } catch (error) {
    return { errors: [error as GraphQLError] };
  }
}

export const graphqlService: Service = (state, { method, url, body, identity, headers }) => {
  if (method !== 'POST' || url.pathname !== '/graphql') return undefined;
  const input = readJson(body) ?? {};
  const query: string = input.query ?? '';
  built ??= buildClientSchema(published.json as IntrospectionQuery, { assumeValid: true });
  const schema = built;
  const { document, errors: faults } = checked.get(query) ?? check(schema, query);
  checked.set(query, { document, errors: faults });
  const { fields, write } = outline(document);

  async function answer() {
    if (!identity) throw new Refusal(401, 'Bad credentials');
    if (!document || faults.length > 0) {
      return jsonReply(200, { errors: faults.map((error) => describeError(state, error)) });
    }
    const { data, errors } = await execute({
      schema,
      document,
      variableValues: input.variables,
      rootValue: graphqlRoot(state, identity, headers['graphql-features']?.toString()),
      fieldResolver: resolveKnownField,
    });
    return jsonReply(200, { data, errors: errors?.map((error) => describeError(state, error)) });
  }

  return { route: `graphql ${fields.join(' ')}`, write, input, answer };
};

/** A query that does not parse is reported when it is run. */
function outline(document: DocumentNode | undefined) {
  const operation = document && getOperationAST(document);
  const selections = operation?.selectionSet.selections ?? [];
  const fields = selections.flatMap((selection) => (selection.kind === Kind.FIELD ? selection.name.value : []));
  return { fields, write: operation?.operation === 'mutation' };
}

/** Without this, a field that the test double does not model would quietly be null. */
const resolveKnownField: GraphQLFieldResolver<object, unknown> = (source, args, context, info) => {
  if (!(info.fieldName in source))
    throw new Violation(`the test double lacks ${info.parentType.name}.${info.fieldName}`);
  return defaultFieldResolver(source, args, context, info);
};

function describeError(state: State, error: GraphQLError) {
  const cause = error.originalError;
  if (cause instanceof Refusal) return { type: errorTypes[cause.status], ...error.toJSON() };
  state.violations.push(`POST /graphql: ${error.message}`);
  return error.toJSON();
}
