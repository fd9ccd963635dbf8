import type { ProjectFiles } from '../../../features/doctor/project-files.js';
import type { WorkflowJob } from '../../../forge/github/workflow-file.js';

/** Each is the commit of that release's tag. None keeps a cache, since the sandbox has caches of its own. */
const ACTIONS = {
  'actions/setup-node': ['820762786026740c76f36085b0efc47a31fe5020', 'v7.0.0'],
  'actions/setup-python': ['5fda3b95a4ea91299a34e894583c3862153e4b97', 'v7.0.0'],
  'actions/setup-go': ['b7ad1dad31e06c5925ef5d2fc7ad053ef454303e', 'v7.0.0'],
  'actions/setup-java': ['b6effb05e454b25005698d916606bdc6ffcbf961', 'v5.7.0'],
  'astral-sh/setup-uv': ['20cfd1bf945f4377ade1205e4dbc17946fc9a30d', 'v10.0.1'],
  'oven-sh/setup-bun': ['0c5077e51419868618aeaa5fe8019c62421857d6', 'v2.2.0'],
  'ruby/setup-ruby': ['0dafeac902942906541bc140009cdbf32665b601', 'v1.315.0'],
} as const;

export type SetupStep =
  { uses: string; release: string; with: Record<string, string | boolean> } | { name: string; run: string };

export function using(action: keyof typeof ACTIONS, inputs: Record<string, string | boolean>): SetupStep {
  const [commit, release] = ACTIONS[action];
  return { uses: `${action}@${commit}`, release, with: inputs };
}

export interface Stack {
  name: string;
  /** Run outside the sandbox, from the default branch. */
  toolchain: SetupStep[];
  /** These and the checks run in the sandbox, in the project's folder. */
  setup: string[];
  checks: Record<string, string | undefined | false>;
}

export type Detector = (files: ProjectFiles, ci: WorkflowJob[]) => Stack | undefined;

/** Anything else in a version could end a command or begin an expression. */
export const VERSION = /^\w[\w.*/-]*$/;

export const pathFromRoot = ({ folder }: ProjectFiles, path: string): string =>
  folder === '.' ? path : `${folder}/${path}`;

/** A folder that a set-up makes must not look like part of the change. */
export function ignoring(files: ProjectFiles, folder: string): string[] {
  const rules = `${files.read('.gitignore')}\n${files.within('.').read('.gitignore')}`.split(/\r?\n/);
  const isIgnored = rules.some((rule) => rule.trim().replace(/^\/|\/$/g, '') === folder);
  return isIgnored ? [] : [`mkdir -p ${folder} && echo '*' > ${folder}/.gitignore`];
}
