// Reads and writes references to issues and pull requests, in the syntax of any forge.
import { descendants, parseMarkdown } from '../markdown.js';

export interface IssueReference {
  /** Only a guess where the forge writes both kinds with `#`. */
  kind: 'issue' | 'pull';
  /** The full name, or undefined for the repository that the text is in. */
  repository?: string | undefined;
  number: number;
}

/** How a forge writes references. An issue is always `#7`. A pattern is a regular expression with no capturing group. */
export interface ReferenceSyntax {
  /** The host of the forge's web pages. Null if it has none. */
  host: string | null;
  /** A pattern for the path below which the forge is installed, such as `/code`. */
  root?: string;
  /** A pattern for a repository's full name. */
  repository: string;
  /** What precedes a pull request's number. With `#`, issues and pull requests share their numbers. */
  pullSign: '#' | '!';
  /** A pattern for what else may precede a number of this repository. */
  alias?: string;
  /** Patterns for what lies between the repository and the number in a URL. */
  urlPaths: Record<IssueReference['kind'], string>;
  /** What a link that starts with `/uploads/` is relative to, where attachments are written so. */
  uploadsUrl?: string;
}

export interface LinkedUrl {
  url: URL;
  /** True if it is shown in the page, as an image is, and not only linked. */
  embedded: boolean;
}

const NUMBER = String.raw`[1-9]\d{0,8}`;
const HTML_ADDRESS = /<(img|a)\s(?:[^<>]{0,1000}?\s)?(?:src|href)\s*=\s*["']?([^\s"'<>]+)/gi;
/** The parser leaves URLs as plain text in a paragraph that is too costly to parse. */
const BARE_ADDRESS = /https?:\/\/[^\s<>()"']{1,2000}/g;

/** Writes `#12` or `!12`, after the repository's name unless that is `home`. */
export function formatReference({ pullSign }: ReferenceSyntax, reference: IssueReference, home = ''): string {
  const { kind, repository = home, number } = reference;
  return `${repository.toLowerCase() === home.toLowerCase() ? '' : repository}${kind === 'pull' ? pullSign : '#'}${number}`;
}

/** A pattern for what precedes the number in a reference that is not a URL. */
export const shortPrefixPattern = ({ repository, pullSign, alias }: ReferenceSyntax): string =>
  `(?:(?:${repository})?[#${pullSign}]${alias ? `|${alias}` : ''})`;

/** A pattern for a whole reference, short or as a URL on any host. */
export function referencePattern(syntax: ReferenceSyntax): string {
  const { root = '', repository, urlPaths } = syntax;
  const url = String.raw`https?://[^/\s]+${root}/(?:${repository})/(?:${urlPaths.issue}|${urlPaths.pull})/`;
  return `(?:${url}|${shortPrefixPattern(syntax)})${NUMBER}`;
}

/** The issue or pull request that a URL's path names, whatever its host. */
export function referenceInPath({ pathname }: URL, syntax: ReferenceSyntax): IssueReference | undefined {
  const { root = '', repository: name, urlPaths } = syntax;
  const path = new RegExp(`^${root}/(${name})/(?:(${urlPaths.issue})|${urlPaths.pull})/(${NUMBER})(?:/|$)`);
  const [, repository, isIssue, number] = path.exec(pathname) ?? [];
  return number ? { kind: isIssue ? 'issue' : 'pull', repository, number: Number(number) } : undefined;
}

const referenceInUrl = (url: URL, syntax: ReferenceSyntax): IssueReference | undefined =>
  url.host.replace(/^www\./, '') === syntax.host ? referenceInPath(url, syntax) : undefined;

/** Parses a text that `referencePattern` matches. Undefined for a URL on another host. */
export function parseReference(text: string, syntax: ReferenceSyntax): IssueReference | undefined {
  if (/^https?:\/\//i.test(text)) return URL.canParse(text) ? referenceInUrl(new URL(text), syntax) : undefined;
  const [, repository, sign, number] = /^(?:([^#!]+)?([#!])|\D+)(\d+)$/.exec(text) ?? [];
  return number ? { kind: sign === '!' ? 'pull' : 'issue', repository, number: Number(number) } : undefined;
}

/**
 * The issues and URLs that a text refers to outside its code, in order. Pass it visible text, since it does not skip
 * hidden parts.
 */
export function referencesIn(
  text: string,
  syntax: ReferenceSyntax,
): { issues: IssueReference[]; addresses: LinkedUrl[] } {
  const issues: IssueReference[] = [];
  const addresses: LinkedUrl[] = [];
  const mayHaveAny = new RegExp(String.raw`(?:[#${syntax.pullSign}]|${syntax.alias ?? '#'})\d|://|/uploads/`, 'i');
  if (!mayHaveAny.test(text)) return { issues, addresses };
  const short = new RegExp(String.raw`(?<![\w&/.-])${shortPrefixPattern(syntax)}${NUMBER}(?![\w-])`, 'gi');

  function addAddress(written: string | undefined, embedded: boolean): void {
    const address = syntax.uploadsUrl && written?.startsWith('/uploads/') ? syntax.uploadsUrl + written : written;
    if (!address || !/^https?:/i.test(address) || !URL.canParse(address)) return;
    const url = new URL(address);
    const reference = referenceInUrl(url, syntax);
    if (reference) issues.push(reference);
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
      for (const [written] of node.value.matchAll(short)) {
        const reference = parseReference(written, syntax);
        if (reference) issues.push(reference);
      }
      for (const [address] of node.value.matchAll(BARE_ADDRESS)) addAddress(address, false);
    }
  }
  return { issues, addresses };
}
