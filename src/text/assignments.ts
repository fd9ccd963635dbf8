export interface Assignment {
  /** Counted from 1. Errors give this number and never quote the line, which may be a bare secret. */
  line: number;
  /** Undefined if the line is not of the form `NAME=value`. */
  name: string | undefined;
  value: string;
}

const ASSIGNMENT = /^(?:export\s+)?([A-Za-z_]\w*)\s*=([^\0]*)$/;

/** Reads `NAME=value` lines. Blank lines, comments, `export`, spaces around `=` and quotes around a value are dropped. */
export function readAssignments(text: string): Assignment[] {
  return text.split('\n').flatMap((raw, index) => {
    const line = raw.trim();
    if (line === '' || line.startsWith('#')) return [];
    const [, name, value = ''] = ASSIGNMENT.exec(line) ?? [];
    return { line: index + 1, name, value: value.trim().replace(/^(["'])(.*)\1$/, '$2') };
  });
}
