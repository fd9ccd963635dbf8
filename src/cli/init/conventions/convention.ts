// What a convention says about one kind of project.

import type { ProjectFiles } from '../../../features/doctor/project-files.js';
import type { CiStep, Variables } from '../ci/job.js';
import type { Language } from '../steps/programs.js';

export type Line = string | false | undefined;

export interface Convention {
  /** Files that mark such a project. */
  manifest: RegExp;
  language?: Language;
  tools?(files: ProjectFiles): CiStep[];
  install(files: ProjectFiles): Line[];
  checks(files: ProjectFiles): Line[];
}

export const action = (uses: string, inputs: Variables = {}): CiStep => ({ uses, with: inputs });

/** The input that names the project's version file, or else a version. */
export function versionOf(files: ProjectFiles, tool: string, names: string[], otherwise: string): Variables {
  const file = files.find(...names);
  return file
    ? { [`${tool}-version-file`]: `${files.folder}/${file}`.replace('./', '') }
    : { [`${tool}-version`]: otherwise };
}
