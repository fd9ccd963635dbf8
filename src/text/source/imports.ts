const IMPORT_LINE =
  /^\s*(?:import [^()]+|from \S+ import [^()]+|use [\w:\\{}, *]+;|(?:const|let|var) [^=]+= require\([^()]+\)[\w.]*;?)\s*$/;
const GO_IMPORT_LINE = /^\s*(?:import )?(?:(\w+) )?"(?:[\w.-]+\/)*([\w-]+)"\s*$/;
const KEYWORDS = new Set(['import', 'use', 'const', 'let', 'var', 'as', 'type', 'static', 'self', 'function']);

export const wordsOf = (line: string): string[] => line.match(/[\w$]+/g) ?? [];

/** The names that a line imports. Undefined unless the line is one whole import. */
export function importedNames(path: string, line: string): string[] | undefined {
  if (path.endsWith('.go')) {
    const [, alias, name] = GO_IMPORT_LINE.exec(line) ?? [];
    return name === undefined ? undefined : [alias ?? name];
  }
  if (!IMPORT_LINE.test(line)) return undefined;
  const names = line.replace(/^\s*from \S+| from .*|= require.*|["'].*/g, '').replace(/\w+(?:\.|::|\\)/g, '');
  return wordsOf(names).filter((word) => !KEYWORDS.has(word));
}
