// How a pass's own code gives `route` the input that only that pass needs.
import type { Services } from '../context/context.js';
import type { Config } from '../core/config/config.js';
import type { Work } from '../core/ledger/ledger.js';
import type { Job } from '../core/ledger/sequence.js';
import type { SideRequest } from '../core/ledger/side-request.js';
import type { Situation } from '../core/ledger/situation.js';
import type { Order, Route } from '../core/results/index.js';
import type { IssueState } from './issue-state.js';
import type { Survey } from './survey.js';

export interface PassInput {
  /** Facts that are too costly to read in every survey. `nextStep` is asked again with them. */
  facts?: Partial<Situation>;
  /** Fields for the route and its order. They are dropped if the pass has no jobs after all. */
  route?: Partial<Route>;
  order?: Partial<Order>;
}

/** `due` is what `nextStep` has answered so far. It may only read. */
export type Prepare = (services: Services, found: Survey, due: { work: Work; jobs: Job[] }) => Promise<PassInput>;

export type AdmitSidePass = (
  services: Services,
  state: IssueState,
  asked: { request: SideRequest; config: Config },
) => Promise<{ refusal: string } | { route: Partial<Route> }>;
