import { parse } from 'yaml';
import { z } from 'zod';
import { Stop } from '../stop.js';
import { LENS_FOLDER, Lens, lensNamed } from './lenses.js';

/** A custom lens, which a repository defines in a file. */
export interface CustomLens {
  name: Lens;
  text: string;
  /** Empty when it reads every file. */
  paths: string[];
}

const MAX_TEXT = 20_000;
const FRONT_MATTER = /^---[ \t]*\n(?:([\s\S]*?)\n)??---[ \t]*(?:\n|$)/;

// "src, lib" is split at the comma, because as a single glob it would silently match nothing.
const Globs = z.string().transform((text) => text.split(/,(?![^{]*\})/).map((glob) => glob.trim()));
const Paths = z
  .union([Globs, z.array(Globs).transform((lists) => lists.flat())])
  .pipe(z.array(z.string().max(200).regex(/^[^!]/)).min(1));

/** Parses a lens file: instructions in Markdown, with optional front matter that holds `paths`. */
export function parseLens(file: string, content: string, folder = LENS_FOLDER): CustomLens {
  const lensError = (cause: string): Stop =>
    new Stop('usage', `${folder}/${file}: ${cause}.`, 'Correct the file on the base branch and try again.');
  const name = Lens.safeParse(lensNamed(file)).data;
  if (!name) throw lensError('a lens is named by at most 40 letters, digits, dashes and underscores');

  const whole = content.replace(/\r\n?/g, '\n').trimStart();
  const [opening = '', settings = ''] = FRONT_MATTER.exec(whole) ?? [];
  if (!opening && /^---[ \t]*\n/.test(whole)) throw lensError('the front matter has no closing "---"');
  const text = whole.slice(opening.length).trim();
  if (!text) throw lensError('it does not say what to look for');
  if (text.length > MAX_TEXT) throw lensError(`it is longer than ${MAX_TEXT.toLocaleString('en')} characters`);

  let values: unknown;
  try {
    values = parse(settings, { logLevel: 'error' }) ?? {};
  } catch {
    throw lensError('the front matter is not valid YAML. Put a glob that begins with "*" in quotes');
  }
  const map = z.record(z.string(), z.unknown()).safeParse(values).data;
  if (!map) throw lensError('the front matter must be "key: value" lines');
  const unknownKey = Object.keys(map).find((key) => !['paths', 'name', 'description'].includes(key));
  if (unknownKey !== undefined) throw lensError(`"${unknownKey}" is not a setting. To limit the lens, use "paths"`);
  if (!('paths' in map)) return { name, text, paths: [] };
  const paths = Paths.safeParse(map.paths).data;
  if (!paths) throw lensError('"paths" must list paths or globs, such as migrations/**, and none may begin with "!"');
  return { name, text, paths };
}
