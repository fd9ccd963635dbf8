import { parse } from 'yaml';
import { z } from 'zod';
import { Stop } from '../stop.js';
import { LENS_FOLDER, Lens, lensNamed } from './lenses.js';

/** A lens that a repository wrote for itself. */
export interface OwnLens {
  name: Lens;
  text: string;
  /** Empty when it reads every file. */
  paths: string[];
}

const MAX_TEXT = 20_000;
const FRONT_MATTER = /^---[ \t]*\n(?:([\s\S]*?)\n)??---[ \t]*(?:\n|$)/;

// Taken for one glob, "src, lib" would match nothing, and nobody would be told.
const Globs = z.string().transform((text) => text.split(/,(?![^{]*\})/).map((glob) => glob.trim()));
const Paths = z
  .union([Globs, z.array(Globs).transform((lists) => lists.flat())])
  .pipe(z.array(z.string().max(200).regex(/^[^!]/)).min(1));

/** A Markdown file of instructions, which may open with front matter that holds `paths`. */
export function parseLens(file: string, content: string): OwnLens {
  const refuse = (cause: string): Stop =>
    new Stop('usage', `${LENS_FOLDER}/${file}: ${cause}.`, 'Correct the file on the base branch and try again.');
  const name = Lens.safeParse(lensNamed(file)).data;
  if (!name) throw refuse('a lens is named by at most 40 letters, digits, dashes and underscores');

  const whole = content.replace(/\r\n?/g, '\n').trimStart();
  const [opening = '', settings = ''] = FRONT_MATTER.exec(whole) ?? [];
  if (!opening && /^---[ \t]*\n/.test(whole)) throw refuse('the front matter has no closing "---"');
  const text = whole.slice(opening.length).trim();
  if (!text) throw refuse('it does not say what to look for');
  if (text.length > MAX_TEXT) throw refuse(`it is longer than ${MAX_TEXT.toLocaleString('en')} characters`);

  let values: unknown;
  try {
    values = parse(settings, { logLevel: 'error' }) ?? {};
  } catch {
    throw refuse('the front matter is not valid YAML. Put a glob that begins with "*" in quotes');
  }
  const map = z.record(z.string(), z.unknown()).safeParse(values).data;
  if (!map) throw refuse('the front matter must be "key: value" lines');
  const stray = Object.keys(map).find((key) => !['paths', 'name', 'description'].includes(key));
  if (stray !== undefined) throw refuse(`"${stray}" is not a setting. To limit the lens, use "paths"`);
  if (!('paths' in map)) return { name, text, paths: [] };
  const paths = Paths.safeParse(map.paths).data;
  if (!paths) throw refuse('"paths" must list paths or globs, such as migrations/**, and none may begin with "!"');
  return { name, text, paths };
}
