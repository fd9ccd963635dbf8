/** One entry in the record of a conversation, from which the transcript file is written. */
export type ConversationEvent =
  | { kind: 'instruction' | 'briefing'; text: string }
  | { kind: 'reply'; model: string; text: string }
  | { kind: 'call'; tool: string; input: unknown }
  | { kind: 'result'; text: string; failed: boolean };

export type ConversationListener = (event: ConversationEvent) => void;

export interface Conversation {
  /** The role, plus a label if several conversations have that role. */
  name: string;
  events: ConversationEvent[];
}
