// The Copilot coding agent. It does nothing by itself: a test plays its part through the controls.
import { authorize } from './access.ts';
import type { Identity, Issue } from './records.ts';
import { Refusal, Violation } from './refusal.ts';
import type { State } from './state.ts';

/** REST shows this account as `Copilot`, and GraphQL as `copilot-swe-agent`. */
export const COPILOT = 'copilot-swe-agent[bot]';
export const COPILOT_NODE = { __typename: 'Bot', id: 'BOT_copilot', login: 'copilot-swe-agent' };

const FEATURE = 'issues_copilot_assignment_api_support';

export interface Assignment {
  issue: number;
  by: string;
  base: string;
  instructions: string;
}

export const isAssignable = (state: State, identity: Identity) => state.settings.copilot && !identity.permissions;

interface Asked {
  assigneeIds: string[];
  agentAssignment?: { baseRef?: string; customInstructions?: string };
}

/** Every call that GitHub would take is kept, so that a test sees one that was repeated. */
export function assignCopilot(state: State, identity: Identity, issue: Issue, asked: Asked, features: string): void {
  authorize(state, identity, 'issues:write');
  if (asked.assigneeIds.join() !== COPILOT_NODE.id) throw new Violation('the test double assigns only Copilot');
  if (!features.split(',').includes(FEATURE)) throw new Violation(`GraphQL-Features must name ${FEATURE}`);
  if (!isAssignable(state, identity)) throw new Refusal(403, 'Bot does not have access to the repository.');
  const { baseRef: base = state.defaultBranch, customInstructions: instructions = '' } = asked.agentAssignment ?? {};
  if (!state.git.branch(base)) throw new Refusal(422, `There is no branch ${base}`);
  issue.copilotAssigned = true;
  state.assignments.push({ issue: issue.number, by: identity.login, base, instructions });
}
