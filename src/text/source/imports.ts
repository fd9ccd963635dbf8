const IMPORT_LINE =
  /^\s*(?:import [^()]+|from \S+ import [^()]+|use [\w:\\{}, *]+;|(?:const|let|var) [^=]+= require\([^()]+\)[\w.]*;?)\s*$/;
const GO_IMPORT_LINE = /^\s*(?:import )?(?:(\w+) )?"(?:[\w.-]+\/)*([\w-]+)"\s*$/;
const RUBY_IMPORT_LINE = /^\s*require(?:_relative)? ["'](?:[\w.-]+\/)*(\w+)["']\s*$/;
const KEYWORDS = new Set(['import', 'use', 'const', 'let', 'var', 'as', 'type', 'static', 'self', 'function']);

const wordsOf = (line: string): string[] => line.match(/[\w$]+/g) ?? [];

/** The names that a line imports. Undefined unless the line is one whole import. */
export function importedNames(path: string, line: string): string[] | undefined {
  if (path.endsWith('.go')) {
    const [, alias, name] = GO_IMPORT_LINE.exec(line) ?? [];
    return name === undefined ? undefined : [alias ?? name];
  }
  if (path.endsWith('.rb')) return RUBY_IMPORT_LINE.exec(line)?.slice(1);
  if (!IMPORT_LINE.test(line)) return undefined;
  const names = line.replace(/^\s*from \S+| from .*|= require.*|["'].*/g, '').replace(/\w+(?:\.|::|\\)/g, '');
  return wordsOf(names).filter((word) => !KEYWORDS.has(word));
}

/** Whether a line uses an imported name. In Ruby, requiring `open_struct` or `stringio` gives a constant of that name. */
export function usesName(path: string, line: string, name: string): boolean {
  if (!path.endsWith('.rb')) return wordsOf(line).includes(name);
  return wordsOf(line).some((word) => /^[A-Z]/.test(word) && word.toLowerCase() === name.replaceAll('_', ''));
}
