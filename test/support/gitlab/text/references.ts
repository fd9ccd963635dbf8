// Finds the people, issues and merge requests that a text refers to.
import { readings, walk } from './markdown.ts';

export interface Reference {
  kind: 'issue' | 'merge request';
  /** As it was written: a path, one relative to the group, or a URL. Absent for the text's own project. */
  project?: string;
  iid: number;
}

const PATH = String.raw`\w[\w.-]*(?:/\w[\w.-]*)*`;

/** The ways to write a reference, other than as a URL. */
export const SHORT_ISSUE_REFERENCE = String.raw`(?:${PATH})?#\d+|GL-\d+|\[(?:issue|work_item):(?:${PATH}/)?\d+\]`;

const REFERENCE = new RegExp(
  [
    String.raw`(?<url>https?://\S+?)(?:/-)?/(?<section>issues(?:/incident)?|work_items|merge_requests)/(?<linked>\d+)`,
    String.raw`(?<![\w/.-])(?<path>${PATH})?(?<sign>[#!])(?<short>\d+)`,
    String.raw`\bGL-(?<prefixed>\d+)`,
    String.raw`\[(?:issue|work_item):(?:(?<inside>${PATH})/)?(?<bracketed>\d+)\]`,
  ].join('|'),
  'g',
);

/** Every reference in plain text. */
export function scanReferences(text: string): Reference[] {
  return [...text.matchAll(REFERENCE)].map(({ groups = {} }) => {
    const { url, section, linked, path, sign, short, prefixed, inside, bracketed } = groups;
    const project = url ?? path ?? inside;
    return {
      kind: sign === '!' || section === 'merge_requests' ? 'merge request' : 'issue',
      ...(project && { project }),
      iid: Number(linked ?? short ?? prefixed ?? bracketed),
    };
  });
}

/** The issues and merge requests that Markdown refers to. */
export function findReferences(markdown: string): Reference[] {
  if (!/[#!]\d|GL-\d|\[\w+:|\/(?:issues|work_items|merge_requests)\//.test(markdown)) return [];
  const { texts, destinations } = readProse(markdown);
  return [...texts, ...destinations].flatMap(scanReferences);
}

const MENTION = /(?<!\w)@([\w.][\w.-]*(?:\/[\w.][\w.-]*)*)/g;

/**
 * The names after `@` in Markdown, each once: people, groups and `all`, whether or not they exist. Those in quotes and
 * after a backslash are in doubt, and count.
 */
export function findMentions(markdown: string): string[] {
  if (!/@|&#|&commat;|%40/.test(markdown)) return [];
  const { texts, destinations } = readProse(markdown);
  const names = [...texts, ...destinations.filter((url) => url.startsWith('@'))]
    .flatMap((text) => [...text.matchAll(MENTION)])
    .map(([, name = '']) => name.replace(/\.+$/, ''));
  return [...new Set(names.filter(Boolean))];
}

const HTML_PART = /<!--.*?(?:-->|$)|<(\/?)([a-z][\w-]*)([^>]*)>|[^<]+|</gis;

/** The text that is shown outside code and links, and where the links lead. */
function readProse(markdown: string) {
  const texts: string[] = [];
  const destinations: string[] = [];
  const addDestination = (url: string) => destinations.push(url.replaceAll('%40', '@'));
  for (const { tree } of readings(markdown.replaceAll('\r', '').split('\n'))) {
    let inCode = false;
    for (const node of walk(tree, ({ type }) => type === 'link' || type === 'linkReference')) {
      // An HTML element that is left open may end with its block.
      if (node.type === 'paragraph' || node.type === 'heading' || node.type === 'tableCell') inCode = false;
      if (node.type === 'text' && !inCode) texts.push(node.value);
      if (node.type === 'link' || node.type === 'definition') addDestination(node.url);
      if (node.type !== 'html') continue;
      for (const [part, slash, tag, attributes = ''] of node.value.matchAll(HTML_PART)) {
        const href = /\bhref=["']?([^\s"']+)/i.exec(attributes)?.[1];
        if (href) addDestination(decodeEntities(href));
        if (tag && /^(code|pre)$/i.test(tag)) inCode = !slash;
        if (!part.startsWith('<') && !inCode) texts.push(decodeEntities(part));
      }
    }
  }
  return { texts, destinations };
}

function decodeEntities(html: string): string {
  return html
    .replaceAll('&commat;', '@')
    .replace(/&#(x[\da-f]{1,5}|\d{1,6});?/gi, (_, code: string) => String.fromCodePoint(Number(`0${code}`)));
}
