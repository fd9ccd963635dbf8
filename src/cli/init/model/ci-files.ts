// Collects the files that make up a repository's CI, for the model to read and for its answer to be checked against.

import { posix } from 'node:path';
import { isPair, parseAllDocuments, visit } from 'yaml';
import { z } from 'zod';
import type { ProjectFiles } from '../../../features/doctor/project-files.js';

const MAX_FILES = 200;
/** The keys under which one CI file brings in another. */
const INCLUDES = /^(uses|include|local)$/;
const SCRIPTS = /^(run|script|before_script|before_install|install|commands?)$/;
/** The keys under which CI gives values to names. */
const DEFINITIONS = /^(matrix|env|with|inputs|variables|environment)$/;
const BLANK = /\$\{\{(.*?)\}\}|\$\{(\w+)(?::?-([^}]*))?\}|\$(\w+)/;
const MAX_NESTING = 3;

const Action = z.object({ uses: z.string(), with: z.record(z.string(), z.string().catch('')).catch({}) });

/** A value in a YAML file, with the keys above it, outermost first. */
interface Entry {
  keys: string[];
  value: string;
}

const pathIn = (text: string): string => posix.normalize(text.replace(/^\$?\//, ''));

/** With the failsafe schema, the version 3.10 stays a text. */
function parse(text: string): { entries: Entry[]; actions: z.infer<typeof Action>[] } {
  const found: ReturnType<typeof parse> = { entries: [], actions: [] };
  for (const document of parseAllDocuments(text, { schema: 'failsafe', logLevel: 'silent' }))
    visit(document, {
      Scalar(place, { value }, parents) {
        const keys = parents.filter(isPair).map(({ key }) => `${key}`);
        if (place !== 'key') found.entries.push({ keys, value: `${value}`.trim() });
      },
      Map(_place, map) {
        const action = map.has('uses') && Action.safeParse(map.toJSON()).data;
        if (action) found.actions.push(action);
      },
    });
  return found;
}

/** The values in a YAML file whose key is one of these. */
export const valuesUnder = (text: string, key: RegExp): string[] =>
  parse(text).entries.flatMap(({ keys, value }) => (key.test(keys.at(-1) ?? '') ? value : []));

export class CiFiles {
  /** The CI service's own files, by path. */
  readonly texts = new Map<string, string>();
  readonly actions: z.infer<typeof Action>[] = [];
  /** The shell scripts in those files, and the ones that they call. */
  readonly scripts: string[] = [];
  readonly #valuesByName = new Map<string, Set<string>>();

  /** `first` are the files and folders that CI starts from. Local actions, workflows and includes are followed. */
  constructor(files: ProjectFiles, first: string[]) {
    const paths = new Set(first.flatMap((path) => [path, ...files.list(path).map((name) => `${path}/${name}`)]));
    for (const path of paths) {
      const text = this.texts.size < MAX_FILES && files.read(path);
      if (!text) continue;
      this.texts.set(path, text);
      const { entries, actions } = parse(text);
      this.actions.push(...actions);
      for (const { keys, value } of entries) {
        const key = keys.at(-1) ?? '';
        if (keys.slice(0, -1).some((each) => DEFINITIONS.test(each))) {
          const name = (key === 'default' && keys.at(-2)) || key;
          this.#valuesByName.set(name, (this.#valuesByName.get(name) ?? new Set()).add(value));
        } else if (SCRIPTS.test(key)) this.scripts.push(value);
        if (!INCLUDES.test(key)) continue;
        const named = pathIn(value);
        paths.add(files.find(`${named}/action.yml`, `${named}/action.yaml`) ?? (/\.ya?ml$/.test(named) ? named : path));
      }
    }
    for (const path of new Set(this.scripts.flatMap((script) => script.match(/[\w./-]+/g) ?? []).map(pathIn))) {
      const text = /\.(ba)?sh$|\/[\w-]+$/.test(path) && files.read(path);
      if (text && (/\.(ba)?sh$/.test(path) || /^#!.*sh\b/.test(text))) this.scripts.push(text);
    }
  }

  /** The text, and what it becomes if its first expression or variable takes each value that CI gives it. */
  expand(template: string): string[] {
    const blank = BLANK.exec(template);
    return [template, ...(blank ? this.#valuesFor(blank).map((value) => template.replace(BLANK, () => value)) : [])];
  }

  /** Whether `text` is `template`, with each expression or variable kept, or replaced by a value that CI gives it. */
  fills(text: string, template: string, depth = 0): boolean {
    const blank = BLANK.exec(template);
    if (!blank) return text === template;
    if (!text.startsWith(template.slice(0, blank.index))) return false;
    const [whole] = blank;
    const [rest, after] = [text.slice(blank.index), template.slice(blank.index + whole.length)];
    if (rest.startsWith(whole) && this.fills(rest.slice(whole.length), after, depth)) return true;
    return this.#valuesFor(blank).some((value) => {
      const nesting = depth + Number(BLANK.test(value));
      return nesting <= MAX_NESTING && this.fills(rest, value + after, nesting);
    });
  }

  #valuesFor([, expression = '', braced, fallback, bare]: RegExpExecArray): string[] {
    const names = expression.match(/(?<=\.)[\w-]+/g) ?? [braced ?? bare ?? ''];
    const literals = [...expression.matchAll(/'(.*?)'/g)].map(([, literal = '']) => literal);
    return [...names.flatMap((name) => [...(this.#valuesByName.get(name) ?? [])]), ...literals, fallback ?? []].flat();
  }
}
