import { MAX_MESSAGE } from '../runner.js';

export interface Element {
  name: string;
  attributes: Record<string, string | undefined>;
  /** The start of the element's own text. */
  text: string;
  children: Element[];
}

const MAX_DEPTH = 100;

/**
 * Returns the root element, or undefined if the document is incomplete. saxes reads no DTD, so it expands no entities.
 */
export async function parseXml(xml: string): Promise<Element | undefined> {
  const { SaxesParser } = await import('saxes');
  const parser = new SaxesParser();
  const open: Element[] = [];
  let root: Element | undefined;
  const addText = (text: string): void => {
    const element = open.at(-1);
    if (element && element.text.length < MAX_MESSAGE) element.text += text.trim().slice(0, 2 * MAX_MESSAGE);
  };
  parser.on('opentag', ({ name, attributes }) => {
    const element = { name, attributes, text: '', children: [] };
    if (open.length < MAX_DEPTH) open.at(-1)?.children.push(element);
    open.push(element);
  });
  parser.on('closetag', () => {
    const element = open.pop();
    if (open.length === 0) root = element;
  });
  parser.on('text', addText);
  parser.on('cdata', addText);
  // Runners copy a test's output into the report, including characters that XML forbids. Ignoring those errors loses
  // nothing.
  parser.on('error', () => {});
  parser.write(xml).close();
  return root;
}

export const childOf = (element: Element | undefined, ...names: string[]): Element | undefined =>
  element?.children.find(({ name }) => names.includes(name));

export const descendantsOf = (element: Element, name: string): Element[] =>
  element.children.flatMap((child) => (child.name === name ? [child] : descendantsOf(child, name)));
