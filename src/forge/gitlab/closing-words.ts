// GitLab's default closing pattern. It is matched on the raw text, so a code block does not protect.
import { type IssueReference, parseReference, type ReferenceSyntax } from '../../text/issue/references.js';

const VERB = '(?:clos(?:e[sd]?|ing)|fix(?:e[sd]|ing)?|resolv(?:e[sd]?|ing)|implement(?:s|ed|ing)?)';
/** An issue, or what only continues the list: any URL, or another tracker's key such as `ABC-12`. */
const ITEM = String.raw`https?://[^\s>,]+|[\w./-]{0,500}#\d+|\[(?:issue|work_item):[\w./-]+\]|[a-z]\w{1,100}-\d+`;
const STATEMENT = new RegExp(String.raw`\b${VERB}:? +((?:(?:issues? +)?(?:${ITEM})[ ,]*(?:and +)?)+)`, 'gi');

/** Matches a closing word that has anything after it that GitLab could close. */
export const CLOSING_WORD = new RegExp(String.raw`\b${VERB}(?=:? +(?:issues? +)?(?:${ITEM}))`, 'gi');

/** `project` is the path of the project that the text is in. A name without a group is one beside it. */
export function issuesClosedBy(text: string, syntax: ReferenceSyntax, project: string): IssueReference[] {
  const items = [...text.matchAll(STATEMENT)].flatMap(([, list = '']) => list.match(new RegExp(ITEM, 'gi')) ?? []);
  return items.flatMap((item) => {
    const written = item
      .replace(/^\[\w+:(?:(.+)\/)?(\d+)\]$/, '$1#$2')
      .replace(/^gl-(?=\d+$)/i, '#')
      .replace(/(?<=\d)[.:;!?)]+$/, '');
    const reference = /^http|#/i.test(written) ? parseReference(written, syntax) : undefined;
    if (reference?.kind !== 'issue') return [];
    const { repository } = reference;
    const isBeside = repository !== undefined && !repository.includes('/');
    return isBeside ? { ...reference, repository: project.replace(/[^/]+$/, repository) } : reference;
  });
}
