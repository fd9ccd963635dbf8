// Prism's grammars, by file name. Prism is used only to tell comments and strings from code.

import 'prismjs/components/prism-core.js';
import 'prismjs/components/prism-markup.js';
import 'prismjs/components/prism-markup-templating.js';
import 'prismjs/components/prism-css.js';
import 'prismjs/components/prism-scss.js';
import 'prismjs/components/prism-clike.js';
import 'prismjs/components/prism-javascript.js';
import 'prismjs/components/prism-typescript.js';
import 'prismjs/components/prism-c.js';
import 'prismjs/components/prism-cpp.js';
import 'prismjs/components/prism-csharp.js';
import 'prismjs/components/prism-fsharp.js';
import 'prismjs/components/prism-java.js';
import 'prismjs/components/prism-scala.js';
import 'prismjs/components/prism-kotlin.js';
import 'prismjs/components/prism-groovy.js';
import 'prismjs/components/prism-go.js';
import 'prismjs/components/prism-rust.js';
import 'prismjs/components/prism-swift.js';
import 'prismjs/components/prism-dart.js';
import 'prismjs/components/prism-zig.js';
import 'prismjs/components/prism-php.js';
import 'prismjs/components/prism-python.js';
import 'prismjs/components/prism-ruby.js';
import 'prismjs/components/prism-perl.js';
import 'prismjs/components/prism-elixir.js';
import 'prismjs/components/prism-erlang.js';
import 'prismjs/components/prism-haskell.js';
import 'prismjs/components/prism-clojure.js';
import 'prismjs/components/prism-lua.js';
import 'prismjs/components/prism-julia.js';
import 'prismjs/components/prism-r.js';
import 'prismjs/components/prism-bash.js';
import 'prismjs/components/prism-sql.js';
import 'prismjs/components/prism-json.js';
import 'prismjs/components/prism-yaml.js';
import 'prismjs/components/prism-toml.js';
import type * as PrismApi from 'prismjs';

// Prism's parts find each other through this global.
const { Prism } = globalThis as unknown as { Prism: typeof PrismApi };

/**
 * Which white space between tokens has a meaning. Each kind includes those before it: `lines` may end a statement,
 * `indentation` makes blocks, and with `spaces` a space separates arguments or is shown to the user.
 */
export type Layout = 'free' | 'lines' | 'indentation' | 'spaces';

export interface Language {
  name: string;
  layout: Layout;
}

const LANGUAGES: [extensions: string, name: string, layout: Layout][] = [
  ['js cjs mjs jsx', 'javascript', 'lines'],
  ['ts cts mts tsx', 'typescript', 'lines'],
  ['c', 'c', 'free'],
  ['h cc cpp cxx hh hpp hxx m mm', 'cpp', 'free'],
  ['cs', 'csharp', 'free'],
  ['fs fsx', 'fsharp', 'indentation'],
  ['java', 'java', 'free'],
  ['scala', 'scala', 'indentation'],
  ['kt kts', 'kotlin', 'lines'],
  ['groovy', 'groovy', 'lines'],
  ['go', 'go', 'lines'],
  ['rs', 'rust', 'free'],
  ['swift', 'swift', 'lines'],
  ['dart', 'dart', 'free'],
  ['zig', 'zig', 'free'],
  ['php', 'php', 'free'],
  ['py pyi', 'python', 'indentation'],
  ['rb', 'ruby', 'lines'],
  ['pl pm', 'perl', 'free'],
  ['ex exs', 'elixir', 'lines'],
  ['erl hrl', 'erlang', 'free'],
  ['hs', 'haskell', 'indentation'],
  ['clj cljs cljc', 'clojure', 'free'],
  ['lua', 'lua', 'free'],
  ['jl', 'julia', 'lines'],
  ['r', 'r', 'lines'],
  ['sh bash zsh', 'bash', 'spaces'],
  ['sql', 'sql', 'free'],
  ['json jsonc', 'json', 'free'],
  ['yml yaml', 'yaml', 'spaces'],
  ['toml', 'toml', 'lines'],
  ['css', 'css', 'free'],
  ['scss less', 'scss', 'free'],
  ['html htm xml svg vue svelte', 'markup', 'spaces'],
];

const INTERPRETERS: [RegExp, string][] = [
  [/^#!.*\b(?:ba|z)?sh\b/, 'sh'],
  [/^#!.*\bpython/, 'py'],
  [/^#!.*\bnode\b/, 'js'],
  [/^#!.*\bruby\b/, 'rb'],
];

/** The language of a file, by its extension or else its `#!` line. */
export function languageOf(path: string, text: string): Language | undefined {
  const extension = /\.(\w+)$/.exec(path)?.[1]?.toLowerCase() ?? INTERPRETERS.find(([line]) => line.test(text))?.[1];
  const found = LANGUAGES.find(([extensions]) => extensions.split(' ').includes(extension ?? ''));
  return found && { name: found[1], layout: found[2] };
}

export function tokenize(text: string, { name }: Language): (string | PrismApi.Token)[] {
  return Prism.tokenize(text, Prism.languages[name] as PrismApi.Grammar);
}
