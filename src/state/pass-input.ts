// The hooks through which a pass gives `route` the input that only that pass needs. See `stages/pass-code.ts`.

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
  /** Facts that cost too much to read in every survey. `nextStep` is called again with them. */
  facts?: Partial<Situation>;
  /** Extra fields for the route and its order. They are dropped if the pass turns out to have no jobs. */
  route?: Partial<Route>;
  order?: Partial<Order>;
}

/** Reads a pass's input, and must write nothing. `due` is the provisional answer of `nextStep`. */
export type PreparePass = (services: Services, survey: Survey, due: { work: Work; jobs: Job[] }) => Promise<PassInput>;

/** Refuses a request for a side pass, or returns the pass's input. */
export type AdmitSidePass = (
  services: Services,
  state: IssueState,
  asked: { request: SideRequest; config: Config },
) => Promise<{ refusal: string } | { route: Partial<Route> }>;
