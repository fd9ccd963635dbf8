import type { Nodes, Root } from 'mdast';
import { fromMarkdown } from 'mdast-util-from-markdown';
import { gfmFromMarkdown } from 'mdast-util-gfm';
import { gfm } from 'micromark-extension-gfm';

const EXTENSIONS = { extensions: [gfm()], mdastExtensions: [gfmFromMarkdown()] };

export const parse = (text: string): Root => fromMarkdown(text, EXTENSIONS);

/** In the order of the text. The children of a node that `stop` accepts are left out. */
export function* walk(node: Nodes, stop: (node: Nodes) => boolean = () => false): Generator<Nodes> {
  yield node;
  if ('children' in node && !stop(node)) for (const child of node.children) yield* walk(child, stop);
}

/**
 * The ways to read a text, each as a tree and the index of the line at which it starts. GitLab's front matter and its
 * `>>>` quotes end whatever was opened inside them, such as a code fence. So the text after one is also read afresh.
 */
export function* readings(lines: string[], from = 0): Generator<{ tree: Root; from: number }> {
  const tree = parse(lines.slice(from).join('\n'));
  yield { tree, from };
  const frontMatter = from === 0 && /^(---|\+\+\+|;;;)/.exec(lines[0] ?? '')?.[1];
  const frontMatterEnd = lines.findIndex((line, index) => index > 0 && line.trim() === frontMatter);
  if (frontMatterEnd > 0) yield* readings(lines, frontMatterEnd + 1);

  const fenceOf = (index: number) => /^ {0,3}(>{3,})\s*$/.exec(lines[index] ?? '')?.[1]?.length ?? 0;
  const opening = tree.children.map((node) => from + (node.position?.start.line ?? 1) - 1).find(fenceOf);
  if (opening === undefined) return;
  const closing = lines.findIndex((_, index) => index > opening && fenceOf(index) >= fenceOf(opening));
  if (closing > 0) yield* readings(lines, closing + 1);
}
