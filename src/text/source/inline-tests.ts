import { type CodeToken, closes, opens } from './tokens.js';

/** How tests start in languages that keep them in the source file. It is matched against tokens joined by spaces. */
const TEST_STARTS: [file: RegExp, start: RegExp][] = [
  [/\.rs$/, /^# \[ (?:cfg \( (?:all \( )?test |(?:\w+ (?:: :|::) )*(?:test|rstest|bench) )/],
  [/\.zig$/, /^test (?:"|\{)/],
  [/\.[cm]?[jt]sx?$/, /^if \( import \. meta \. vitest /],
];
const LOOK_AHEAD = 10;

/** The index of the token that ends the item which starts at `start`: its closing brace, or its semicolon. */
function findEnd(tokens: CodeToken[], start: number): number {
  let depth = 0;
  for (let index = start; index < tokens.length; index++) {
    const token = tokens[index] as CodeToken;
    depth += Number(opens(token)) - Number(closes(token));
    if (depth < 0) return index - 1;
    if (depth === 0 && (token.text === '}' || token.text === ';')) return index;
  }
  return tokens.length - 1;
}

/** The lines of a source file that hold its tests, counted from 1. */
export function inlineTestLines(path: string, tokens: CodeToken[]): Set<number> {
  const lines = new Set<number>();
  const start = TEST_STARTS.find(([file]) => file.test(path))?.[1];
  for (let index = 0; start && index < tokens.length; index++) {
    const first = tokens[index] as CodeToken;
    if (!/^(?:#|test|if)$/.test(first.text)) continue;
    const ahead = tokens.slice(index, index + LOOK_AHEAD).map(({ text }) => text);
    if (!start.test(ahead.join(' '))) continue;
    index = findEnd(tokens, index);
    for (let line = first.line; line <= (tokens[index] as CodeToken).lastLine; line++) lines.add(line);
  }
  return lines;
}
