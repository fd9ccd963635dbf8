import { type IssueReference, parseReference, type ReferenceSyntax, referencePattern } from './references.js';

const MAX_READ = 1000;

/** The issue that a list item refers to. `alone` is true if the item has no other text. */
export function issueOfItem(text: string, syntax: ReferenceSyntax): (IssueReference & { alone: boolean }) | undefined {
  const pattern = `(${referencePattern(syntax)})`;
  // On GitLab, `#12+` shows the issue's title.
  const opens = new RegExp(String.raw`^${pattern}(?:\+s?)?(?=$|[\s:.,)])`, 'i');
  // A reference at the end counts only if it is set apart: "Crash (#12)" is that issue, and "Crash since #12" is not.
  const ends = new RegExp(String.raw`(?:[(\[]|(?:\s[-–—→]|:)\s)${pattern}[)\]]?$`, 'i');
  const [whole, written] = opens.exec(text.slice(0, MAX_READ)) ?? ends.exec(text.slice(-MAX_READ)) ?? [];
  const reference = written ? parseReference(written, syntax) : undefined;
  if (!reference || /^\.|\/\.+$/.test(reference.repository ?? '')) return undefined;
  return { ...reference, alone: whole === text };
}
