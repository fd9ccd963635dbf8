/** What makes a merge request a draft, at the start of its title. */
export const DRAFT_PREFIX = /^(?:draft:|\[draft\]|\(draft\))\s*/i;

/** Whether pushing a commit with this message turns its merge request into a draft. */
export function marksAsDraft(message: string): boolean {
  const [subject = ''] = message.trimStart().split('\n');
  return DRAFT_PREFIX.test(subject) || /(?:fixup|squash)!\s/.test(subject);
}

export const skipsCi = (message: string): boolean => /\[(?:skip[-_ ]ci|ci[-_ ]skip)\]/i.test(message);
