// Collects the files that make up a repository's CI, for the model to read and for its answer to be checked against.

import { posix } from 'node:path';
import { isPair, parseAllDocuments, visit } from 'yaml';
import type { ProjectFiles } from '../../../features/doctor/project-files.js';

const MAX_FILES = 200;
/** The keys under which one CI file brings in another. */
const INCLUDES = /^(uses|include|local)$/;

export interface CiFiles {
  /** The CI service's own files, by path. */
  definitions: Map<string, string>;
  /** Every key and value in those. */
  values: string[];
  /** The text of the shell scripts that they name. */
  scripts: string[];
}

const pathIn = (text: string): string => posix.normalize(text.replace(/^\$?\//, ''));

/** `first` are the files that CI starts from. Local actions, workflows and includes are followed. */
export function readCiFiles(files: ProjectFiles, first: string[]): CiFiles {
  const definitions = new Map<string, string>();
  const values = new Set<string>();
  const paths = new Set(first);
  for (const path of paths) {
    const text = definitions.size < MAX_FILES && files.read(path);
    if (!text) continue;
    definitions.set(path, text);
    // With this schema, the version 3.10 stays a text.
    for (const document of parseAllDocuments(text, { schema: 'failsafe', logLevel: 'silent' }))
      visit(document, {
        Scalar(_key, { value }, parents) {
          values.add(`${value}`.trim());
          if (!INCLUDES.test(`${parents.findLast(isPair)?.key}`)) return;
          const named = pathIn(`${value}`);
          const included = /\.ya?ml$/.test(named) ? named : files.find(`${named}/action.yml`, `${named}/action.yaml`);
          if (included) paths.add(included);
        },
      });
  }
  const words = new Set([...values].flatMap((value) => value.match(/[\w./-]+/g) ?? []).map(pathIn));
  const scripts = [...words].flatMap((path) => {
    const text = /\.(ba)?sh$|\/[\w-]+$/.test(path) && files.read(path);
    return text && (/\.(ba)?sh$/.test(path) || /^#!.*sh\b/.test(text)) ? text : [];
  });
  return { definitions, values: [...values], scripts };
}
