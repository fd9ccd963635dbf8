/** What happens in a conversation, in the order in which it happens. */
export type ConversationEvent =
  | { kind: 'instruction' | 'briefing'; text: string }
  | { kind: 'reply'; model: string; text: string }
  | { kind: 'call'; tool: string; input: unknown }
  | { kind: 'result'; text: string; failed: boolean };

export type ConversationListener = (event: ConversationEvent) => void;

export interface Conversation {
  /** The role, and what tells it from others of that role. */
  name: string;
  happenings: ConversationEvent[];
}
