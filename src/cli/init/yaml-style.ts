// Writes new files the way the repository writes its CI files, since its format check reads them too.

import { isMap, isPair, isScalar, parseDocument, Scalar, visit } from 'yaml';
import type { ProjectFiles } from '../../features/doctor/project-files.js';

export interface YamlStyle {
  indent: number;
  quote: typeof Scalar.QUOTE_SINGLE | typeof Scalar.QUOTE_DOUBLE;
}

/** A list in brackets with more bytes than this may pass 80 columns, where a formatter would break it. */
const MAX_LIST_BYTES = 50;
const PRETTIER_SETTINGS = /^(\.prettierrc|prettier\.config\.|package\.json$)/;

const isQuote = (type: Scalar['type']): type is YamlStyle['quote'] =>
  type === Scalar.QUOTE_SINGLE || type === Scalar.QUOTE_DOUBLE;

/** Of the quoted texts in a file, those that could have had either quote. */
function chosenQuotes(text: string): YamlStyle['quote'][] {
  const quotes: YamlStyle['quote'][] = [];
  visit(parseDocument(text, { logLevel: 'silent' }), {
    Scalar(_key, { type, value }) {
      if (isQuote(type) && !/['"\\]/.test(`${value}`)) quotes.push(type);
    },
  });
  return quotes;
}

function commonest<T>(items: T[]): T | undefined {
  const counts = new Map<T, number>();
  for (const item of items) counts.set(item, (counts.get(item) ?? 0) + 1);
  return [...counts].sort(([, a], [, b]) => b - a)[0]?.[0];
}

/** The style that the CI files mostly use. Where they show none, Prettier's settings, which are read as text and never run. */
export function styleOf(files: ProjectFiles, ciTexts: string[]): YamlStyle {
  const settings = files
    .list()
    .flatMap((name) => (PRETTIER_SETTINGS.test(name) ? (files.read(name) ?? []) : []))
    .join('\n');
  const indents = ciTexts.flatMap((text) => /^ {2,8}(?=[^\s#])/m.exec(text)?.[0].length ?? []);
  const setQuote = /\bsingleQuote\W+true/.test(settings) ? Scalar.QUOTE_SINGLE : Scalar.QUOTE_DOUBLE;
  return {
    indent: commonest(indents) ?? Number(/\btabWidth\W+([2-8])\b/.exec(settings)?.[1] ?? 2),
    quote: commonest(ciTexts.flatMap(chosenQuotes)) ?? setQuote,
  };
}

function quoteFor(value: string, { quote }: YamlStyle): YamlStyle['quote'] {
  if (value.includes('\n')) return Scalar.QUOTE_DOUBLE;
  if (value.includes('"')) return Scalar.QUOTE_SINGLE;
  return value.includes("'") ? Scalar.QUOTE_DOUBLE : quote;
}

/** The same values and comments in that style. Braces go, since formatters disagree on the spaces inside them. */
export function restyle(text: string, style: YamlStyle): string {
  const document = parseDocument(text);
  visit(document, {
    Scalar(_key, node) {
      if (isQuote(node.type)) node.type = quoteFor(`${node.value}`, style);
    },
    Collection(_key, node, parents) {
      const [start = 0, end = 0] = node.range ?? [];
      if (!node.flow || (!isMap(node) && Buffer.byteLength(text.slice(start, end)) <= MAX_LIST_BYTES)) return;
      node.flow = false;
      // A comment beside the brackets would end up below the last item.
      const pair = parents.at(-1);
      if (node.comment && isPair(pair) && isScalar(pair.key))
        [pair.key.commentBefore, node.comment] = [node.comment, null];
    },
  });
  return document.toString({
    indent: style.indent,
    lineWidth: 0,
    flowCollectionPadding: false,
    doubleQuotedAsJSON: true,
  });
}
