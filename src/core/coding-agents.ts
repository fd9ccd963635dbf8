import { isCopilot } from './delegate/schema.js';

/** The accounts of well-known coding agents, without the `[bot]` that ends each. */
const CODING_AGENTS = [
  'amazon-q-developer',
  'chatgpt-codex-connector',
  'claude',
  'coderabbitai',
  'cursor',
  'devin-ai-integration',
  'google-labs-jules',
];

/**
 * Whether the author is a coding agent. An agent commits what a person asked for, so its push counts as a person's,
 * unlike a formatter's.
 */
export function isCodingAgent(author: { login: string; bot: boolean }): boolean {
  return isCopilot(author) || (author.bot && CODING_AGENTS.includes(author.login.replace(/\[bot\]$/, '')));
}
