// The hidden markers by which we recognise our own comments. A marker counts only if its author is trusted.

export type MarkerKind =
  | 'plan'
  | 'pull'
  | 'notes'
  | 'note-offer'
  | 'summary'
  | 'review'
  | 'review-part'
  | 'round'
  | 'finding'
  | 'findings'
  | 'escalation'
  | 'reply'
  | 'answer-in-thread'
  | 'diagnosis'
  | 'notice'
  | 'call'
  | 'request'
  | 'failed-run'
  | 'dispatch'
  | 'merged'
  | 'ask'
  | 'question'
  | 'answered'
  | 'intake'
  | 'upstream'
  | 'verdict'
  | 'stale-approval'
  | 'retro'
  | 'proposal'
  | 'remaining';

export function marker(kind: MarkerKind, fields: Record<string, string | number> = {}): string {
  const pairs = Object.entries(fields).map(([name, value]) => ` ${name}=${value}`);
  return `<!-- fix-issue:${kind}${pairs.join('')} -->`;
}

// Only the markers that open a text count, so that a quoted one has no effect.
const OPENING_MARKERS = /^(?:<!-- fix-[^>\n]{1,300}-->\s*)+/;

export const openingMarkersOf = (body: string): string => OPENING_MARKERS.exec(body)?.[0] ?? '';

/** The fields of the marker of that kind, or undefined when the text does not open with one. */
export function readMarker(body: string, kind: MarkerKind): Record<string, string> | undefined {
  const opening = openingMarkersOf(body);
  const fields = new RegExp(`<!-- fix-issue:${kind}((?: \\w+=\\S+)*) -->`).exec(opening)?.[1];
  if (fields === undefined) return undefined;
  return Object.fromEntries([...fields.matchAll(/(\w+)=(\S+)/g)].map(([, name, value]) => [name, value]));
}

/** Markers that other tools read. */
export const SHARED_MARKERS = {
  round: (round: number): string => `<!-- fix-bug-round:${round} -->`,
  summary: '<!-- fix-bug-fix-summary -->',
  approved: '<!-- fix-bug-approved -->',
  escalation: '<!-- fix-bug-escalation -->',
} as const;

/** Whether a text opens like one of our comments. It does not check the author. */
export function opensWithMarker(body: string): boolean {
  return body.startsWith('<!-- fix-issue:') || body.startsWith('<!-- fix-bug-');
}

/** Around the lines of a pull request's description that close and link its issues. */
export const LINKS_START = '<!-- fix-issue:links -->';
export const LINKS_END = '<!-- /fix-issue:links -->';
