// Builds the tester's input. It must hold nothing that the author of the change wrote.

import { loadJson, type Services } from '../context/context.js';
import type { Config } from '../core/config/config.js';
import type { Work } from '../core/ledger/ledger.js';
import type { PlanRecord } from '../core/plan/plan.js';
import type { IssueText, TesterOrder } from '../core/results/index.js';
import { BlindSuite } from '../core/review/blind-tests.js';
import type { Claims } from '../core/review/lenses.js';
import { parseIssue } from '../text/issue.js';

/** The input for somebody's pull request. Its own text describes the change, so the issues that it closes are used. */
export function testerOrderFromClaims(claims: Claims, config: Config): TesterOrder {
  const closed = claims.filter(({ isIssue }) => isIssue);
  const body = closed.map(({ text }) => text).join('\n\n');
  return {
    ours: false,
    issue: closed.length > 0 ? { number: 0, title: 'The issues that the change closes', body } : null,
    criteria: closed.flatMap(({ text }) => parseIssue(text).criteria),
    interfaces: [],
    instructions: [],
    setup: config.setup ?? [],
  };
}

/** `issue` is undefined when the work is on a pull request alone. `setup` is the approved one, not the implementer's. */
export async function buildTesterOrder(
  services: Services,
  work: Work,
  facts: {
    config: Config;
    issue: IssueText | undefined;
    claims: Claims;
    contract: PlanRecord | undefined;
    instructions: string[];
    setup: string[];
  },
): Promise<TesterOrder> {
  const { issue, contract } = facts;
  const subject = issue
    ? { issue, criteria: contract?.criteria ?? parseIssue(issue.body).criteria }
    : testerOrderFromClaims(facts.claims, facts.config);
  return {
    ...subject,
    ours: work.pull?.ours === true,
    interfaces: contract?.plan.interfaces ?? [],
    instructions: [...work.guidance.map(({ words }) => words), ...facts.instructions].filter(Boolean),
    setup: facts.setup,
    state: work.tester,
    // The review job may not read another run's artifacts, so the tests travel in its order.
    suite: work.tester?.suite && (await loadJson(services, work.tester.suite, BlindSuite)),
  };
}
