export type LineEnding = '\n' | '\r\n';

export interface Line {
  text: string;
  /** Empty for a last line without one. */
  ending: LineEnding | '';
}

export function splitLines(text: string): Line[] {
  const parts = text.split('\n');
  const last = parts.pop();
  const lines: Line[] = parts.map((part) =>
    part.endsWith('\r') ? { text: part.slice(0, -1), ending: '\r\n' } : { text: part, ending: '\n' },
  );
  if (last) lines.push({ text: last, ending: '' });
  return lines;
}

export const joinLines = (lines: Line[]): string => lines.map(({ text, ending }) => text + ending).join('');

export const hasMixedEndings = (text: string): boolean => text.includes('\r\n') && /(?<!\r)\n/.test(text);

/**
 * Returns a function that chooses the ending for a line inserted before `lines[index]`. That is the ending of the lines
 * on both sides if they agree, and otherwise the file's most common one.
 */
export function endingsFor(lines: Line[]): (index: number) => LineEnding {
  const count = (wanted: LineEnding): number => lines.filter(({ ending }) => ending === wanted).length;
  const usual = count('\r\n') > count('\n') ? '\r\n' : '\n';
  return (index) => {
    const before = lines[index - 1]?.ending;
    return before && before === lines[index]?.ending ? before : usual;
  };
}

/**
 * Gives a model's line the file's ending. `read` shows no carriage returns, so a plain newline may mean either ending.
 */
export const withEnding = (line: Line, ending: Line['ending']): Line =>
  line.ending === '\n' ? { ...line, ending } : line;
