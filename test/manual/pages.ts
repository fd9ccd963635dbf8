import { readdirSync, readFileSync } from 'node:fs';
import type { Nodes } from 'mdast';
import { fromMarkdown } from 'mdast-util-from-markdown';
import { gfmFromMarkdown } from 'mdast-util-gfm';
import { gfm } from 'micromark-extension-gfm';

export const ROOT = new URL('../../', import.meta.url);
export const read = (path: string) => readFileSync(new URL(path, ROOT), 'utf8');

const pagesIn = (folder: string) =>
  readdirSync(new URL(folder, ROOT)).flatMap((name) => (name.endsWith('.md') ? folder + name : []));
export const MANUAL = pagesIn('docs/');
export const PAGES = [...pagesIn(''), ...pagesIn('test/'), ...pagesIn('bench/'), ...MANUAL];

const flattened = (node: Nodes): Nodes[] => [node, ...('children' in node ? node.children.flatMap(flattened) : [])];
const parsed = new Map<string, Nodes[]>();

export function nodesOf(page: string): Nodes[] {
  if (!parsed.has(page))
    parsed.set(
      page,
      flattened(fromMarkdown(read(page), { extensions: [gfm()], mdastExtensions: [gfmFromMarkdown()] })),
    );
  return parsed.get(page) as Nodes[];
}
