// Inputs for an action or command that is used on its own, with no `route` before it and no ledger.

import type { Services } from '../context/context.js';
import { type Config, configuredChecks } from '../core/config/config.js';
import { reserve } from '../core/ledger/spend.js';
import type { IssueText, ReviewOrder, Route } from '../core/results/index.js';
import { type Thread, threadOf } from '../core/thread.js';
import type { Pull } from '../forge/pulls.js';
import type { Issue } from '../forge/threads.js';
import { readConfig } from './issue-state.js';
import { issueTextOf } from './orders.js';
import { readPullClaims } from './pull-claims.js';
import { testerOrderFromClaims } from './tester-order.js';

/** The order for a first review, with no plan or earlier findings. The caller adds the commits. */
export function firstReviewOrder(config: Config, issue: IssueText): Omit<ReviewOrder, 'base' | 'head'> {
  const { reserved } = reserve({ budget: config.budget, charges: [], reserved: {} }, 'review');
  const exam = { setup: config.setup ?? [], checks: configuredChecks(config) ?? [] };
  return { round: 1, issue, agreed: '', earlier: [], exam, allowance: reserved.review ?? 0 };
}

/** A route with no ledger and no review, about an issue or pull request that has been read. */
export async function buildRouteAbout(services: Services, found: Issue | Pull): Promise<Route> {
  const { forge, run } = services;
  const config = await readConfig(services);
  const { defaultBranch, ciConfigPath, isPublic } = await forge.readRepository();
  const account = { budget: config.budget, charges: [], reserved: {} };
  return {
    run,
    claim: '',
    pass: 'first',
    jobs: [],
    thread: threadOf(found),
    issue: issueTextOf(found),
    status: null,
    config,
    gate: 'terminal',
    environment: null,
    base: config.base ?? defaultBranch,
    defaultBranch,
    ciConfigPath,
    allowance: reserve(account, 'plan').reserved.plan ?? 0,
    order: null,
    reviewOrder: null,
    discreet: isPublic,
    keptChange: null,
    keptPanel: null,
  };
}

/** Builds the `Route` that the `route` stage would have produced for this issue or pull request. */
export async function buildStandaloneRoute(services: Services, thread: Thread): Promise<Route> {
  const { forge } = services;
  if (thread.kind !== 'pull') return buildRouteAbout(services, await forge.readIssue(thread));
  const pull = await forge.readPull(thread.number);
  const route = await buildRouteAbout(services, pull);
  const claims = await readPullClaims(forge, pull, pull.head);
  const reviewOrder = {
    ...firstReviewOrder(route.config, route.issue),
    base: (await forge.compare(pull.base, pull.head)).mergeBase,
    head: pull.head,
    tip: await forge.readBranchHead(pull.base),
    claims,
    tester: testerOrderFromClaims(claims, route.config),
    ...(pull.fork && { exam: undefined }),
  };
  return { ...route, pass: 'review', base: pull.base, reviewOrder };
}
