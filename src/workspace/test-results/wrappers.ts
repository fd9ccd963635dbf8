// Recognises programs that only start another one, such as `npx` and `python -m`.

import { posix } from 'node:path';

interface Wrapper {
  /** Matches the first words. */
  start: RegExp;
  /** Its options that take the next word as their value. */
  optionsWithValue?: RegExp;
}

const WRAPPERS: Wrapper[] = [
  { start: /^(?:npx|pnpx|bunx|npm (?:exec|x)|(?:pnpm|yarn) (?:exec|dlx)) /, optionsWithValue: /^(?:-p|--package)$/ },
  {
    start: /^(?:(?:uv|poetry|pdm|pipenv|hatch|rye|pixi) run|uvx) /,
    optionsWithValue: /^(?:--(?:with|extra|group|python|package|project|from|env)|-p|-e)$/,
  },
  { start: /^(?:bundle|composer|mise) exec / },
  { start: /^(?:python[\d.]*|pypy3?|py)(?: -[BbEIOsu]+| -[WX] ?\S+)* -m / },
  { start: /^coverage run(?: --?(?!m )\S+)* -m / },
  {
    start: /^(?:c8|nyc) (?!report|check-coverage|merge|instrument)/,
    optionsWithValue: /^(?:-[rnxo]|--(?:reporter|include|exclude|require|lines|branches|functions|statements|config))$/,
  },
  { start: /^(?:env|cross-env|exec|time|nice|command|xvfb-run) /, optionsWithValue: /^-[un]$/ },
  { start: /^timeout(?: -\S+)* \d\S* / },
  // `node node_modules/.bin/jest`, `php vendor/bin/phpunit`
  { start: /^(?:node|php)(?: -\S+)* (?=\S*(?:node_modules|vendor)\/)/ },
];

/** A program's name without its folder, version or script extension: `node_modules/.bin/jest` is `jest`. */
export function programName(word: string): string {
  const name = posix.basename(word).replace(/(?<=.)@.*/, '');
  return /(?:node_modules|vendor)\//.test(word) ? name.replace(/\.[cm]?js$/, '') : name;
}

/** The command that a wrapper starts, or undefined if the first word is not a wrapper. */
export function unwrapCommand([first = '', ...args]: string[]): string[] | undefined {
  const line = [programName(first), ...args.map((arg) => arg.replace(/\s/g, '_') || '_'), ''].join(' ');
  for (const { start, optionsWithValue } of WRAPPERS) {
    const opening = start.exec(line)?.[0];
    if (!opening) continue;
    const rest = args.slice(opening.trim().split(' ').length - 1);
    while (rest[0] !== undefined && /^(?:-|\w+=)/.test(rest[0]))
      rest.splice(0, optionsWithValue?.test(rest[0]) ? 2 : 1);
    return rest.length > 0 ? rest : undefined;
  }
  return undefined;
}
