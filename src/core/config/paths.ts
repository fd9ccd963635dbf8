import picomatch from 'picomatch';
import { LENS_FOLDER } from '../review/lenses.js';
import { CONFIG_PATHS, type Config, SETUP_ACTION_PATH } from './config.js';
import { globMatcher, rootedMatcher } from './globs.js';

const isInSetupAction = rootedMatcher([SETUP_ACTION_PATH]);

/** The runner reads these from the checkout, outside the sandbox, so they are not even written there. */
const isSealed = (path: string): boolean => /^\.github(\/actions)?$/i.test(path) || isInSetupAction(path);

/** What would run with the repository's secrets once pushed, or sets the rules of the work. */
const ALWAYS_PROTECTED = ['.github/workflows', ...CONFIG_PATHS];
const isAlwaysProtected = rootedMatcher(ALWAYS_PROTECTED);

/** What workflows run, who must review, and what steers coding agents, ours among them. */
const PROTECTED = [
  '.github/actions',
  LENS_FOLDER,
  '{,.github/,docs/}CODEOWNERS',
  '**/{AGENTS,AGENTS.override,CLAUDE,CLAUDE.local,GEMINI}.md',
  '**/{.claude,.codex,.cursor,.gemini,.agents,.windsurf}',
  '**/{.cursorrules,.windsurfrules,.clinerules,.mcp.json}',
  '.github/{copilot-instructions.md,instructions,prompts,agents,skills,hooks}',
];

/** Whether only a person may push a change to a path. */
export function protectedBy({ protect }: Pick<Config, 'protect'>): (path: string) => boolean {
  const [builtIn, listed, excepted] = [
    rootedMatcher(PROTECTED),
    globMatcher(protect.paths),
    rootedMatcher(protect.except),
  ];
  return (path) => isSealed(path) || isAlwaysProtected(path) || ((builtIn(path) || listed(path)) && !excepted(path));
}

/** The same, in words for a model. */
export function protectedAsText({ protect }: Pick<Config, 'protect'>): string {
  const globs = [...ALWAYS_PROTECTED, ...PROTECTED, ...protect.paths].join('\n');
  return protect.except.length > 0 ? `${globs}\nBut not: ${protect.except.join(', ')}` : globs;
}

/** A protected file that the approved plan names may be committed, so that a person can be handed the patch. */
export function forbiddenBy(config: Pick<Config, 'protect'>, planned: string[]): (path: string) => boolean {
  const isProtected = protectedBy(config);
  return (path) => isProtected(path) && (!planned.includes(path) || isSealed(path));
}

export const looksLikeScratch: (path: string) => boolean = picomatch(
  [
    '**/*.{bak,orig,rej,tmp,swp,log,pyc,o}',
    '**/*~',
    '**/{nohup.out,a.out,.DS_Store}',
    '**/{node_modules,__pycache__,.pytest_cache,.venv}/**',
    '{scratch,tmp,temp}/**',
    '{scratch,tmp,temp,debug,repro,reproduce,notes,plan}{,[-_.]*}',
  ],
  { dot: true, nocase: true },
);
