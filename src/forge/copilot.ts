import type { CopilotReview, Session } from '../core/delegate/schema.js';
import type { Pull } from './forge.js';

/** The forge's own coding agent. Whatever speaks to it needs a person's token, and stops with what is missing. */
export interface Copilot {
  /** Stops unless the issue could be assigned to it. True if it is already. */
  isAssigned(issue: number): Promise<boolean>;
  assign(issue: number, task: { base: string; instructions: string }): Promise<void>;
  /** The pull requests that it has opened from a branch here, open or recent, oldest first. */
  pulls(): Promise<Pick<Pull, 'number' | 'body'>[]>;
  session(pull: number): Promise<Session>;
  /** In the name of the token's person, since Copilot listens to nobody else. */
  postVerdict(pull: number, verdict: Pick<CopilotReview, 'kind' | 'head'> & { body: string }): Promise<void>;
  /** Needs no person's token. False if the branch's protection keeps dismissing to certain people. */
  dismissReview(pull: number, review: number, message: string): Promise<boolean>;
}
