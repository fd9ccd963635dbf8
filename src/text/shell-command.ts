import { parse, type Statement, type SyntaxNode } from 'unbash';

/** One program call in a shell command. */
export interface ShellCall {
  /** Without quotes. Variables and globs are left as they were typed. */
  words: string[];
  /** It is in a loop, a condition or a function, so the text does not say whether or how often it runs. */
  conditional: boolean;
  /** Its output goes to a later call. */
  piped: boolean;
  /** Where it ends in the text. */
  end: number;
}

/** The calls of a shell command or script, in the order of the text. Undefined if it does not parse. */
export function parseShellCalls(text: string): ShellCall[] | undefined {
  const script = parse(text);
  return script.errors?.length ? undefined : callsOfAll(script.commands);
}

const callsOfAll = (nodes: readonly (SyntaxNode | Statement | undefined)[]): ShellCall[] =>
  nodes.flatMap((node) => (node ? callsOf(node) : []));

const asConditional = (calls: ShellCall[]): ShellCall[] => calls.map((call) => ({ ...call, conditional: true }));

function callsOf(node: SyntaxNode): ShellCall[] {
  switch (node.type) {
    case 'Command': {
      if (!node.name) return [];
      const args = node.args.map((arg) => (arg.type === 'Word' ? arg.value : arg.text));
      return [{ words: [node.name.value, ...args], conditional: false, piped: false, end: node.end }];
    }
    case 'Statement':
      return node.background ? asConditional(callsOf(node.command)) : callsOf(node.command);
    case 'Redirected':
      return callsOf(node.command);
    case 'CompoundList':
      return callsOfAll(node.commands);
    case 'Subshell':
    case 'BraceGroup':
      return callsOf(node.body);
    case 'Pipeline':
      return node.commands.flatMap((command, index) =>
        callsOf(command).map((call) => ({ ...call, piped: call.piped || index < node.commands.length - 1 })),
      );
    case 'AndOr':
      return node.commands.flatMap((command, index) =>
        node.operators[index - 1] === '||' ? asConditional(callsOf(command)) : callsOf(command),
      );
    case 'If':
      return asConditional(callsOfAll([node.clause, node.then, ...node.elif, node.else]));
    case 'Elif':
      return callsOfAll([node.clause, node.then]);
    case 'While':
      return asConditional(callsOfAll([node.clause, node.body]));
    case 'Case':
      return asConditional(callsOfAll(node.items));
    case 'CaseItem':
    case 'For':
    case 'ArithmeticFor':
    case 'Select':
    case 'Function':
    case 'Coproc':
      return asConditional(callsOf(node.body));
    default:
      return [];
  }
}

/** Quotes a word for bash, if it needs quoting. */
export function shellQuoted(word: string): string {
  return /^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;
}
