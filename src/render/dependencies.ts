import type { NewDependencies } from '../core/results/index.js';
import { cutEnd } from '../text/cut.js';
import { codeSpan } from '../text/escape.js';
import { blocks, bullets } from './markdown.js';

const MAX_LINES = 30;
const MAX_LENGTH = 100;

const span = (text: string): string => codeSpan(cutEnd(text, MAX_LENGTH));

export function dependencyList(found: NewDependencies[]): string | undefined {
  const lines = found.flatMap(({ manifest, added }) =>
    added
      ? added.map(([name, wanted]) => `${span(name)}${wanted && ` ${span(wanted)}`} in ${span(manifest)}`)
      : `${span(manifest)} could not be read, so look at its diff`,
  );
  if (lines.length === 0) return undefined;
  const more = lines.length > MAX_LINES && `and ${lines.length - MAX_LINES} more`;
  return blocks('**New dependencies:**', bullets([...lines.slice(0, MAX_LINES), more]));
}
