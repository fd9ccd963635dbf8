// Which files a change may not touch, and which look like scratch files.

import picomatch from 'picomatch';
import { GITLAB_CI_PATH } from '../gitlab-ci/file.js';
import { includeMatcher } from '../gitlab-ci/includes.js';
import type { PipelineFiles } from '../gitlab-ci/pipeline-files.js';
import { LENS_FOLDER } from '../review/lenses.js';
import { CONFIG_PATHS, type Config, GITLAB_CONFIG_PATHS, SETUP_ACTION_PATH } from './config.js';
import { globMatcher, rootedMatcher } from './globs.js';
import { CONFIG_PATHS_ON_GITLAB, notesPaths } from './locations.js';

const isInSetupAction = rootedMatcher([SETUP_ACTION_PATH]);

/**
 * Paths that cannot even be written in the sandbox, because the runner later reads them from the checkout, outside it.
 */
const isReadOnly = (path: string): boolean => /^\.github(\/actions)?$/i.test(path) || isInSetupAction(path);

/** Files that would run with the repository's secrets once pushed, or that set the rules of the work. */
const ALWAYS_PROTECTED = [
  '.github/workflows',
  ...CONFIG_PATHS,
  GITLAB_CI_PATH,
  ...GITLAB_CONFIG_PATHS,
  ...notesPaths(CONFIG_PATHS_ON_GITLAB),
];
export const isAlwaysProtected = rootedMatcher(ALWAYS_PROTECTED);

/**
 * Protected unless `protect.except` lists them: what workflows run, who must review, and the instructions for coding
 * agents, including ours.
 */
const PROTECTED = [
  '.github/actions',
  '.gitlab',
  LENS_FOLDER,
  '{,.github/,docs/}CODEOWNERS',
  '**/{AGENTS,AGENTS.override,CLAUDE,CLAUDE.local,GEMINI}.md',
  '**/{.claude,.codex,.cursor,.gemini,.agents,.windsurf}',
  '**/{.cursorrules,.windsurfrules,.clinerules,.mcp.json}',
  '.github/{copilot-instructions.md,instructions,prompts,agents,skills,hooks}',
];

/** The settings, and what `withProtectedPaths` found in the repository. */
export interface Protection extends Pick<Config, 'protect'> {
  pipelineFiles?: PipelineFiles;
}

/** Whether only a person may push a change to a path. What GitLab CI includes is protected as a workflow is. */
export function protectedBy({ protect, pipelineFiles }: Protection): (path: string) => boolean {
  const isIncluded = includeMatcher(pipelineFiles?.included ?? [], { ignoreCase: true });
  const mayBeIncluded = includeMatcher(pipelineFiles?.possible ?? [], { ignoreCase: true });
  const [builtIn, listed, excepted] = [
    rootedMatcher(PROTECTED),
    globMatcher(protect.paths),
    rootedMatcher(protect.except),
  ];
  return (path) =>
    isReadOnly(path) ||
    isAlwaysProtected(path) ||
    isIncluded(path) ||
    ((builtIn(path) || listed(path) || mayBeIncluded(path)) && !excepted(path));
}

/** The protected paths as text, for a prompt. */
export function protectedAsText({ protect, pipelineFiles }: Protection): string {
  const ofPipelines = [...(pipelineFiles?.included ?? []), ...(pipelineFiles?.possible ?? [])].map((pattern) =>
    pattern.replace(/\*$/, '*.{yml,yaml}'),
  );
  const globs = [...new Set([...ALWAYS_PROTECTED, ...ofPipelines, ...PROTECTED, ...protect.paths])].join('\n');
  return protect.except.length > 0 ? `${globs}\nBut not: ${protect.except.join(', ')}` : globs;
}

/**
 * Whether a path may not be committed. A protected file that the approved plan names may be, so that a person can be
 * given the patch.
 */
export function forbiddenBy(config: Protection, planned: string[]): (path: string) => boolean {
  const isProtected = protectedBy(config);
  return (path) => isProtected(path) && (!planned.includes(path) || isReadOnly(path));
}

const ANY_CASE = { dot: true, nocase: true };

/** Whether a file is in a folder of installed packages or caches, which tools fill by themselves. */
export const isInToolFolder: (path: string) => boolean = picomatch(
  '**/{node_modules,__pycache__,.pytest_cache,.mypy_cache,.ruff_cache,.tox,.venv}/**',
  ANY_CASE,
);

/** A test's input may be a file of any kind, such as a truncated log. It may be in any subfolder of the tests. */
const isInTestData = picomatch(
  [
    '**/{test{,-,_}{data,files},{,test-,test_}fixture{,s},__fixtures__,golden,corpus}/**',
    '**/{test,tests,spec}/*/**/*',
  ],
  ANY_CASE,
);

export function looksLikeScratch(path: string): boolean {
  return isInToolFolder(path) || /(\.swp|~|\.DS_Store)$/.test(path) || (hasScratchName(path) && !isInTestData(path));
}

const hasScratchName = picomatch(
  [
    '**/*.{bak,orig,rej,tmp,log,pyc,o}',
    '**/{nohup.out,a.out}',
    '{scratch,tmp,temp}/**',
    '{scratch,tmp,temp,debug,repro,reproduce,notes,plan}{,[-_.]*}',
  ],
  ANY_CASE,
);
