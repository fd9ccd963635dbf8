// Writes new files the way the repository writes its CI files, since its format check reads them too.

import { isMap, isPair, isScalar, parseDocument, Scalar, visit } from 'yaml';

export interface YamlStyle {
  indent: number;
  quote: typeof Scalar.QUOTE_SINGLE | typeof Scalar.QUOTE_DOUBLE;
}

/** A list in brackets that is longer than this may pass 80 columns, where a formatter would break it. */
const MAX_LIST_LENGTH = 50;

const isQuoted = ({ type }: Scalar): boolean => type === Scalar.QUOTE_SINGLE || type === Scalar.QUOTE_DOUBLE;

/** The indent and quotes that these files mostly use. With nothing to go by, Prettier's defaults. */
export function styleOf(texts: string[]): YamlStyle {
  const votes = { fourSpaces: 0, singleQuotes: 0 };
  for (const text of texts) {
    const firstIndent = /^( +)\w/m.exec(text)?.[1];
    if (firstIndent) votes.fourSpaces += firstIndent.length === 4 ? 1 : -1;
    visit(parseDocument(text, { logLevel: 'silent' }), {
      Scalar(_key, node) {
        // A text with a quote or a backslash in it leaves no choice.
        if (isQuoted(node) && !/['"\\]/.test(`${node.value}`))
          votes.singleQuotes += node.type === Scalar.QUOTE_SINGLE ? 1 : -1;
      },
    });
  }
  return {
    indent: votes.fourSpaces > 0 ? 4 : 2,
    quote: votes.singleQuotes > 0 ? Scalar.QUOTE_SINGLE : Scalar.QUOTE_DOUBLE,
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
      if (isQuoted(node)) node.type = quoteFor(`${node.value}`, style);
    },
    Collection(_key, node, parents) {
      const [start = 0, end = 0] = node.range ?? [];
      if (!node.flow || (!isMap(node) && end - start <= MAX_LIST_LENGTH)) return;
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
