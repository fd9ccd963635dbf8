// What GitLab acts on in a text. These functions are pure, and share nothing with the product's own escaping.
export { CLOSING_PATTERN, findClosingReferences } from './closing.ts';
export { extractQuickActions, QUICK_ACTIONS, type QuickAction } from './quick-actions.ts';
export { findMentions, findReferences, type Reference } from './references.ts';
export { DRAFT_PREFIX, marksAsDraft, skipsCi } from './titles.ts';
