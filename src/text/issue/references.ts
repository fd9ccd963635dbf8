import { descendants, parseMarkdown } from '../markdown.js';

export interface IssueReference {
  /** `owner/name`, or undefined for the repository that the text is in. */
  repository: string | undefined;
  number: number;
}

export interface LinkedUrl {
  url: URL;
  /** True if it is shown in the page, as an image is, and not only linked. */
  embedded: boolean;
}

const SHORT_REFERENCE = /(?<![\w&/.-])(?:(?:([\w-]{1,39}\/[\w.-]{1,100}))?#|gh-)([1-9]\d{0,8})(?![\w-])/gi;
const ISSUE_PATH = /^\/([\w-]+\/[\w.-]+)\/(?:issues|pull)\/([1-9]\d{0,8})(?:\/|$)/;
const HTML_ADDRESS = /<(img|a)\s(?:[^<>]{0,1000}?\s)?(?:src|href)\s*=\s*["']?([^\s"'<>]+)/gi;
/** The parser leaves URLs as plain text in a paragraph that is too costly to parse. */
const BARE_ADDRESS = /https?:\/\/[^\s<>()"']{1,2000}/g;

/**
 * The issues and URLs that a text refers to outside its code, in order. Pass it visible text, since it does not skip
 * hidden parts.
 */
export function referencesIn(text: string, host: string): { issues: IssueReference[]; addresses: LinkedUrl[] } {
  const issues: IssueReference[] = [];
  const addresses: LinkedUrl[] = [];
  if (!/#\d|gh-\d|:\/\//i.test(text)) return { issues, addresses };

  function addAddress(address: string | undefined, embedded: boolean): void {
    if (!address || !/^https?:/i.test(address) || !URL.canParse(address)) return;
    const url = new URL(address);
    const [, repository, number] = (url.host.replace(/^www\./, '') === host && ISSUE_PATH.exec(url.pathname)) || [];
    if (number) issues.push({ repository, number: Number(number) });
    else addresses.push({ url, embedded });
  }

  const nodes = [...descendants(parseMarkdown(text))];
  const images = new Set(nodes.flatMap((node) => (node.type === 'imageReference' ? node.identifier : [])));
  // "#12" as the text of a link to another tracker is not our issue 12.
  const labels = new Set(nodes.flatMap((node) => (node.type === 'link' ? node.children : [])));
  for (const node of nodes) {
    if (node.type === 'link' || node.type === 'image') addAddress(node.url, node.type === 'image');
    else if (node.type === 'definition') addAddress(node.url, images.has(node.identifier));
    else if (node.type === 'html') {
      for (const [, tag = '', address] of node.value.matchAll(HTML_ADDRESS))
        addAddress(address?.replaceAll('&amp;', '&'), tag.toLowerCase() === 'img');
    } else if (node.type === 'text' && !labels.has(node)) {
      for (const [, repository, number] of node.value.matchAll(SHORT_REFERENCE))
        issues.push({ repository, number: Number(number) });
      for (const [address] of node.value.matchAll(BARE_ADDRESS)) addAddress(address, false);
    }
  }
  return { issues, addresses };
}
