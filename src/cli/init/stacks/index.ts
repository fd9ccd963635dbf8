import { MAX_CHECKS } from '../../../core/checks/checks.js';
import type { ProjectFiles } from '../../../features/doctor/project-files.js';
import type { WorkflowJob } from '../../../forge/github/workflow-file.js';
import { node } from './node.js';
import { go, java, make, ruby, rust } from './others.js';
import { python } from './python.js';
import type { Detector, SetupStep, Stack } from './stack.js';

const DETECTORS = { node, python, rust, go, java, ruby };
const MAX_PROJECTS = 4;
/** These hold manifests that are not the project's own, and a name with other characters would need quoting. */
const NO_PROJECT =
  /^(\.|_|-)|[^\w.-]|^(docs?|examples?|samples?|demos?|tests?|e2e|fixtures|bench(es|marks?)?|fuzz|vendor|third[-_]party|node_modules|templates?|scripts|tools|contrib|website)$/i;

export interface Tooling {
  names: string[];
  toolchain: SetupStep[];
  setup: string[];
  checks: Record<string, string | { run: string; cwd: string }>;
}

type Project = Stack & { kind: string; folder: string };

/** Each kind of project at the root, or else in the folders right below it. One without tests is only tooling. */
function projectsIn(files: ProjectFiles, ci: WorkflowJob[]): Project[] {
  const at = (kind: string, detect: Detector, folder: string): Project[] => {
    const stack = detect(files.within(folder), ci);
    return stack ? [{ ...stack, kind, folder }] : [];
  };
  const hasTests = ({ checks }: Project): boolean => Boolean(checks.test);
  const folders = files.list().filter((name) => !NO_PROJECT.test(name));
  const found = Object.entries(DETECTORS).flatMap(([kind, detect]) => {
    const own = at(kind, detect, '.');
    return own.some(hasTests) ? own : [...own, ...folders.flatMap((folder) => at(kind, detect, folder))];
  });
  const tested = found.filter(hasTests).sort((a, b) => Number(b.folder === '.') - Number(a.folder === '.'));
  if (tested.length > 0) return tested.slice(0, MAX_PROJECTS);
  return [...found.filter(({ folder }) => folder === '.'), ...at('make', make, '.')];
}

export function toolingOf(files: ProjectFiles, ci: WorkflowJob[]): Tooling {
  const projects = projectsIn(files, ci);
  const checks = projects.flatMap(({ kind, folder, checks: commands }) =>
    Object.entries(commands).flatMap(([check, run]) => {
      const shares = projects.filter((other) => other.folder === folder).length > 1;
      const name = [folder !== '.' && folder.slice(0, 40), shares && kind, check].filter(Boolean).join('-');
      return run ? [[name, folder === '.' ? run : { run, cwd: folder }] as const] : [];
    }),
  );
  const steps = projects.flatMap(({ toolchain }) => toolchain);
  const identity = (step: SetupStep): string => ('uses' in step ? step.uses : step.run);
  return {
    names: projects.map(({ name, folder }) => (folder === '.' ? name : `${name} in ${folder}/`)),
    toolchain: steps.filter((step, index) => steps.findIndex((other) => identity(other) === identity(step)) === index),
    setup: projects.flatMap(({ folder, setup }) =>
      folder === '.' || setup.length === 0 ? setup : [`cd ${folder} && ${setup.join(' && ')}`],
    ),
    checks: Object.fromEntries(checks.slice(0, MAX_CHECKS)),
  };
}
