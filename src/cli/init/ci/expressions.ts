// Evaluates a workflow's `${{ }}` expressions as GitHub would for an ordinary pull request. It is taken to come from a fork, since
// the checks get no secrets either.

import { data, Evaluator, Lexer, Parser } from '@actions/expressions';
import { type PullBranches, WHOLE_ENV } from '../../../forge/github/workflow-file.js';
import { CHECKOUT, SECRET, UNKNOWN, type Variables } from './job.js';

export interface Scope {
  event: 'pull_request' | 'push';
  branches: PullBranches;
  /** Undefined if another job computes the matrix. */
  matrix: Record<string, unknown> | undefined;
  env: Variables;
  inputs: Record<string, unknown>;
  /** The `job` context. */
  job?: object;
  os?: string;
  /** Set if the job does not run for a pull request from a fork. */
  isFromOwnBranch?: boolean;
  /** The outputs that earlier steps are known to set, by step. */
  outputs?: Record<string, Variables>;
}

type Value = data.ExpressionData;

const EXPRESSION = /\$\{\{(.*?)\}\}(?!\})/gs;
const OUTPUT_CONTAINS = /(?<!! *)contains\( *(fromJSON\()?(needs|steps)\.[\w-]+\.outputs\.[\w-]+\)?, *'[^']*' *\)/gi;
const toData = (value: unknown): Value => JSON.parse(JSON.stringify(value), data.reviver);

const FUNCTIONS = new Map(
  Object.entries({ success: true, always: true, failure: false, cancelled: false, hashfiles: UNKNOWN }).map(
    ([name, result]) => [name, { name, minArgs: 0, maxArgs: 255, call: () => toData(result) }],
  ),
);

/** A context that has a value for every key. */
class OpenContext extends data.Dictionary {
  constructor(
    private readonly otherwise: (key: string) => Value,
    known: object = {},
  ) {
    super(...(toData(known) as data.Dictionary).pairs());
  }

  override get(key: string): Value {
    return super.get(key) ?? this.otherwise(key);
  }
}

const unknownExcept = (known?: object): Value => new OpenContext(() => toData(UNKNOWN), known);

function githubContext({ event, branches, isFromOwnBranch }: Scope, expression: string): Value {
  // A workflow compares these with its own repository's names, to stay off forks.
  const ownName = (key: string): string =>
    new RegExp(`github\\.${key} *[!=]= *'([^']*)'`).exec(expression)?.[1] ?? UNKNOWN;
  const repository = ownName('repository');
  const own = { full_name: repository, fork: false };
  const pull = {
    number: UNKNOWN,
    title: UNKNOWN,
    body: UNKNOWN,
    draft: false,
    merged: false,
    labels: [],
    user: { login: UNKNOWN },
    base: { ref: branches.base, sha: UNKNOWN, repo: own },
    head: {
      ref: branches.branch,
      sha: UNKNOWN,
      repo: isFromOwnBranch ? own : { full_name: `${UNKNOWN}/fork`, fork: true },
    },
  };
  return unknownExcept({
    event_name: event,
    ref: event === 'push' ? `refs/heads/${branches.branch}` : `refs/pull/${UNKNOWN}/merge`,
    repository,
    repository_owner: ownName('repository_owner'),
    workspace: CHECKOUT,
    event: event === 'push' ? {} : { action: 'synchronize', number: UNKNOWN, pull_request: pull },
  });
}

function evaluateWith(expression: string, scope: Scope, outputOf: (name: string) => Value): Value {
  const earlier = (outcome: object, known: Scope['outputs'] = {}): Value =>
    new OpenContext((id) => new OpenContext(() => new OpenContext(outputOf, known[id]), outcome));
  const contexts = {
    github: githubContext(scope, expression),
    matrix: scope.matrix ? toData(scope.matrix) : unknownExcept(),
    env: toData(scope.env),
    inputs: toData(scope.inputs),
    job: toData(scope.job ?? {}),
    // A build folder beside the checkout moves into it, since the sandbox can write nowhere else.
    runner: unknownExcept({
      os: scope.os ?? 'Linux',
      arch: 'X64',
      debug: '',
      workspace: CHECKOUT,
      temp: '$RUNNER_TEMP',
    }),
    needs: earlier({ result: 'success' }),
    steps: earlier({ outcome: 'success', conclusion: 'success' }, scope.outputs),
    secrets: new OpenContext((name) => toData(name.toUpperCase() === 'GITHUB_TOKEN' ? UNKNOWN : SECRET)),
    vars: unknownExcept(),
    strategy: unknownExcept(),
  };
  try {
    const tree = new Parser(new Lexer(expression).lex().tokens, Object.keys(contexts), [...FUNCTIONS.values()]).parse();
    const all = new data.Dictionary(...Object.entries(contexts).map(([key, value]) => ({ key, value })));
    return new Evaluator(tree, all, FUNCTIONS).evaluate();
  } catch {
    return toData(UNKNOWN);
  }
}

/** Where an earlier job or step decides whether this one is needed, as a path filter does, the answer is taken to be yes. */
function evaluate(expression: string, scope: Scope): Value {
  const saysYes = (name: string): Value => toData(String(!/skip|only|cache-hit/i.test(name)));
  const result = evaluateWith(expression.replace(OUTPUT_CONTAINS, 'true'), scope, saysYes);
  return result.kind === data.Kind.Boolean ? result : evaluateWith(expression, scope, () => toData(UNKNOWN));
}

export function fill(text: string, scope: Scope): string {
  return text.replace(EXPRESSION, (_whole, expression: string) => {
    const value = evaluate(expression, scope);
    return value.primitive ? value.coerceString() : UNKNOWN;
  });
}

export function fillAll({ [WHOLE_ENV]: whole, ...texts }: Variables, scope: Scope): Variables {
  const value = whole === undefined ? undefined : evaluate(whole.replace(EXPRESSION, '($1)'), scope);
  if (value instanceof data.Dictionary)
    return Object.fromEntries(value.pairs().map((pair) => [pair.key, pair.value.coerceString()]));
  return Object.fromEntries(Object.entries(texts).map(([name, text]) => [name, fill(text, scope)]));
}

/** The value of a condition such as `if`, with or without the braces. */
export function holds(condition: string, scope: Scope): boolean {
  const value = evaluate(condition.replace(EXPRESSION, '($1)'), scope);
  return value.kind === data.Kind.String ? value.value !== '' : !value.primitive || Boolean(value.number());
}

/** A list that is written as one expression, such as `fromJSON('[20, 22]')`. */
export function listFrom(text: string, scope: Scope): unknown[] {
  const value = evaluate(text.replace(EXPRESSION, '($1)'), scope);
  return value.kind === data.Kind.Array ? JSON.parse(JSON.stringify(value, data.replacer)) : [UNKNOWN];
}
