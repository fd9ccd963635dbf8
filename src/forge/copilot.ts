import type { CopilotReview, Session } from '../core/delegate/schema.js';
import type { Pull } from './pulls.js';

/** The forge's coding agent. Calls that instruct it need a user's token, and throw a stop that says what is missing. */
export interface Copilot {
  /** Whether the issue is already assigned to Copilot. Throws if it could not be assigned. */
  isAssigned(issue: number): Promise<boolean>;
  assign(issue: number, task: { base: string; instructions: string }): Promise<void>;
  /** Copilot's open and recent pull requests from branches of this repository, oldest first. */
  listPulls(): Promise<Pick<Pull, 'number' | 'body'>[]>;
  readSession(pull: number): Promise<Session>;
  /** Posts a review as the token's user, since Copilot only acts on reviews by people. */
  postVerdict(pull: number, verdict: Pick<CopilotReview, 'kind' | 'head'> & { body: string }): Promise<void>;
  /** Needs no user's token. False if branch protection lets only certain people dismiss reviews. */
  dismissReview(pull: number, review: number, message: string): Promise<boolean>;
}
