// A script's variables: puts in the values that are known, and writes the rest in front of a command.

import { parse, type Statement, type SyntaxNode } from 'unbash';
import { parseShellCalls, shellQuoted } from '../../../text/shell-command.js';
import { isKnown, SECRET, UNKNOWN, type Variables } from '../ci/job.js';

/** One word for the shell, so that a script with an unknown value still parses. */
export const UNKNOWN_WORD = '$RUNNER_UNKNOWN';
const VARIABLE = /'[^']*'|\\.|\$\{(\w+):\+[^}]*\}|\$\{(\w+)(?::?[-?][^}]*)?\}|\$(\w+)/g;

export const withoutMarkers = (text: string): string =>
  text.replaceAll(UNKNOWN, UNKNOWN_WORD).replaceAll(SECRET, UNKNOWN_WORD);

/** Puts in the values that are plain enough to mean the same wherever they stand. */
export function substitute(text: string, values: Variables): string {
  return text.replace(VARIABLE, (whole, optional?: string, braced?: string, bare?: string) => {
    const name = optional ?? braced ?? bare;
    const value = name && Object.hasOwn(values, name) ? values[name] : undefined;
    if (value === undefined) return whole;
    if (optional) return value && isKnown(value) ? whole : '';
    if (!isKnown(value)) return UNKNOWN_WORD;
    if (value === '' && whole.includes(':-')) return whole;
    return /^([\w@%+=:,./ -]|\$GITHUB_WORKSPACE|\$\(nproc\))*$/.test(value) ? value : whole;
  });
}

/** The name and value of `NAME=value` or `export NAME=value`. A value that is computed is unknown. */
export function readAssignment(text: string): [name: string, value: string] {
  const [, name = '', quoted = ''] = /^(?:export +)?(\w+)=(.*)$/s.exec(text) ?? [];
  const value = quoted.replace(/^(["'])(.*)\1$/s, '$2').replace('`nproc`', '$(nproc)');
  return [name, /^\(|[$`]/.test(value.replace(/\$\(nproc\)|\$GITHUB_WORKSPACE/g, '')) ? UNKNOWN : value];
}

export const assignedIn = (script: string): string[] =>
  [...script.matchAll(/(?:^\s*|(?:then|else|do|export|[;)]) +)(\w+)=/gm)].map(([, name = '']) => name);

/** The result of a test such as `[ "linux" = "linux" ]`. Undefined for any other condition. */
function compareConstants(condition: string): boolean | undefined {
  const [call, ...more] = parseShellCalls(condition.replace(/^\[\[(.*)\]\]/s, '[$1]')) ?? [];
  if (/^(true|false)$/.test(condition)) return condition === 'true';
  const [program, left, operator = '', right, end] = call?.words ?? [];
  if (more.length > 0 || program !== '[' || end !== ']' || !/^(==?|!=)$/.test(operator) || /[$`*?]/.test(condition))
    return undefined;
  return (left === right) === (operator !== '!=');
}

/** The statements that an `if` or a `case` runs, where it only compares known values, as it does with a matrix's. */
export function branchTaken(
  node: SyntaxNode,
  textOf: (part: { pos: number; end: number }) => string,
): readonly Statement[] | undefined {
  if (node.type === 'Case') {
    const word = (part: { pos: number; end: number }): string => textOf(part).replace(/^(["'])(.*)\1$/, '$2');
    const value = word(node.word);
    const isPlain = [value, ...node.items.flatMap(({ pattern }) => pattern.map(word))].every((each) =>
      /^([\w./-]+|\*)$/.test(each),
    );
    const item = node.items.find(({ pattern }) => pattern.some((each) => [value, '*'].includes(word(each))));
    return isPlain ? (item?.body.commands ?? []) : undefined;
  }
  if (node.type !== 'If') return undefined;
  for (const { clause, then } of [node, ...node.elif]) {
    const holds = compareConstants(textOf(clause).trim().replace(/;$/, ''));
    if (holds === undefined) return undefined;
    if (holds) return then.commands;
  }
  return node.else?.commands ?? [];
}

/** The command with its variables in front, in a form that can follow `&&`. `$PWD` in a value stays live. */
export function withVariables(text: string, env: Variables): string {
  const quote = (value: string): string =>
    /^[\w:/=]*\$PWD[\w./-]*(:\$PATH)?$/.test(value) ? `"${value}"` : shellQuoted(value);
  const settings = Object.entries(env).map(([name, value]) => `${name}=${quote(value)}`);
  const type = parse(text).commands[0]?.command.type;
  // Without the braces, the second half of `a || b` would also run when the `cd` before it fails.
  const whole = type === 'AndOr' ? `{ ${text}; }` : text;
  if (settings.length === 0) return whole;
  const isSimple = type === 'Command' && !Object.keys(env).some((name) => text.includes(name));
  return isSimple ? `${settings.join(' ')} ${text}` : `export ${settings.join(' ')} && ${whole}`;
}
