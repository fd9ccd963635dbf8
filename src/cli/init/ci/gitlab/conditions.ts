// Evaluates the expressions in `rules:if` and `only:variables`.

import type { Variables } from '../job.js';

const TOKEN = /\$\{?\w+\}?|"[^"]*"|'[^']*'|\/(?:\\.|[^/\\])+\/[a-zA-Z]*|[=!][=~]|&&|\|\||[!()]|\w+/g;

type Value = string | boolean | null;

/** Whether a text matches a `/pattern/`. Anything else on the right is searched for the text, as GitLab does. */
export function matchesPattern(text: string, pattern: string): boolean {
  const [, source, flags = ''] = /^\/(.*)\/([a-zA-Z]*)$/s.exec(pattern) ?? [];
  if (source === undefined) return pattern !== '' && pattern.includes(text);
  const asJavaScript = source.replace('(?i)', '').replace(/\\A/g, '^').replace(/\\z/g, '$').replaceAll('(?P<', '(?<');
  try {
    return new RegExp(asJavaScript, flags.includes('i') || source.includes('(?i)') ? 'i' : '').test(text);
  } catch {
    // RE2 has syntax that JavaScript lacks. Most patterns pick out special branches, which ours is not.
    return false;
  }
}

/** A variable that is not given is null, as one that nobody has set. */
export function holds(expression: string, variables: Variables): boolean {
  const tokens: string[] = expression.match(TOKEN) ?? [];
  const take = (...wanted: string[]): string | undefined =>
    wanted.includes(tokens[0] ?? '') ? tokens.shift() : undefined;

  function operand(): Value {
    if (take('!')) return !operand();
    if (take('(')) {
      const value = either();
      take(')');
      return value;
    }
    const token = tokens.shift() ?? 'null';
    if (token.startsWith('$')) return variables[token.replace(/\W/g, '')] ?? null;
    if (token === 'null' || token === 'false') return null;
    return /^["']/.test(token) ? token.slice(1, -1) : token;
  }

  function comparison(): boolean {
    const left = operand();
    const operator = take('==', '!=', '=~', '!~');
    if (!operator) return Boolean(left);
    const right = operand();
    const agrees = operator.endsWith('~') ? matchesPattern(`${left ?? ''}`, `${right ?? ''}`) : left === right;
    return agrees === operator.startsWith('=');
  }

  function both(): boolean {
    let value = comparison();
    while (take('&&')) value = comparison() && value;
    return value;
  }

  function either(): boolean {
    let value = both();
    while (take('||')) value = both() || value;
    return value;
  }
  return either();
}
