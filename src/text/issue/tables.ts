import { isActualBehaviourLabel, meaningOf } from './labels.js';

const cellsOf = (cells: (string | undefined)[]): string => cells.filter(Boolean).join(' | ');

export function rowsOf(rows: string[][]): string[] {
  return rows.map(cellsOf);
}

/**
 * The cells of a table's "expected" row or column. A column's cell comes with the cells before it, which say what it is
 * about.
 */
export function expectationsIn(header: string[], rows: string[][]): string[] {
  const isLabel = (cell = ''): boolean => meaningOf(cell, false) === 'criteria';
  const hasFields = header.length === 2 && meaningOf(header[1] ?? '', true) === 'unknown';
  const labelled = (hasFields ? [header, ...rows] : rows).filter((cells) => cells.length === 2 && isLabel(cells[0]));
  if (labelled.length > 0) return labelled.map(([, answer = '']) => answer);
  const column = header.findIndex(isLabel);
  if (column < 0) return [];
  const isAbout = (name: string, at: number): boolean =>
    at < column && !/^(?:#|no\.?|id)$/i.test(name) && !isActualBehaviourLabel(name);
  return rows
    .filter((cells) => cells[column])
    .map((cells) => cellsOf(cells.filter((_cell, at) => at === column || isAbout(header[at] ?? '', at))));
}
