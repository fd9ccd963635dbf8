// Finds the files in which a repository gives rules to contributors and coding agents.

import { posix } from 'node:path';
import type { Repository } from '../git/repository.js';

/** Rules for the whole repository. */
const AT_TOP =
  /^(?:(?:\.github\/|docs\/)?(?:(?:AGENTS|CLAUDE)\.md|CONTRIBUTING(?:\.(?:md|rst|txt))?)|\.github\/(?:copilot-instructions|instructions\/.*\.instructions)\.md)$/i;
/**
 * Rules for the folder that the first group captures, or for the whole repository if there is none. Case
 * matters, since `docs/guide/agents.md` is a page about agents.
 */
const IN_FOLDER =
  /^(?:(.+?)\/)??(?:(?:AGENTS(?:\.override)?|(?:\.claude\/)?CLAUDE|GEMINI|CONTRIBUTING)\.md|\.(?:cursor|windsurf|cline)rules|\.cursor\/rules|(?:\.(?:cursor|claude|windsurf)\/rules|\.clinerules)\/.+\.mdc?)$/;
/** Documents that people read and that ordinary changes update, even if a rule file imports them. */
const FOR_PEOPLE = /(?:^|\/)(?:README|CONTRIBUTING|CHANGELOG|CHANGES|HISTORY|NEWS)(?:\.\w+)?$/i;
const PROSE = /\.(?:mdc?|markdown|txt|rst)$/i;
const MAX_FILES = 300;
const MAX_IMPORT_DEPTH = 5;

export interface RuleFile {
  path: string;
  text: string;
  /** It applies only to the files under this folder. */
  folder?: string;
  /** It applies only to files that match these, relative to `folder`. */
  globs?: string[];
  /** The rule file that imports this one, or is a link to it. */
  importedBy?: string;
}

/**
 * The globs in a rule's front matter, under Cursor's, Copilot's or Claude's key. A YAML parser cannot be used, since
 * Cursor writes `globs: *.ts`, which is not YAML.
 */
function globsOf(text: string): string[] {
  const frontMatter = /^---\r?\n(.*?)\n---/s.exec(text)?.[1] ?? '';
  if (/^alwaysApply: *true/m.test(frontMatter)) return [];
  const value = /^(?:globs|applyTo|paths):(.*(?:\r?\n[ \t-].*)*)/m.exec(frontMatter)?.[1] ?? '';
  const unlisted = value.replace(/^\s*\[(.*)\]\s*$/s, '$1').replace(/^\s*- |["']/gm, ' ');
  return unlisted.match(/(?:\{[^{}]*\}|[^\s,])+/g) ?? [];
}

/** The paths that a rule file imports with `@path`, outside code. A link, or a file with only a path, imports that. */
function importsOf(text: string): string[] {
  if (!/\s/.test(text.trim())) return [text.trim().replace(/^@/, '')];
  const prose = text.replace(/^ *(```|~~~).*?^ *\1|`[^`\n]*`/gms, ' ');
  return [...prose.matchAll(/(?<=^|[\s(*])@([^\s)*]+)/g)].map(([, path = '']) => path.replace(/[.,;:!?]+$/, ''));
}

async function findRuleFiles(repository: Repository, commit: string): Promise<RuleFile[]> {
  const folderOf = (path: string): string | undefined => (AT_TOP.test(path) ? undefined : IN_FOLDER.exec(path)?.[1]);
  const depthOf = (path: string): number => folderOf(path)?.split('/').length ?? 0;
  const paths = await repository.listFiles(commit, (path) => AT_TOP.test(path) || IN_FOLDER.test(path));
  const texts = new Map<string, string | undefined>();
  const rules: RuleFile[] = [];

  /** Reads from the commit and never from the disk, so an import cannot reach outside the repository. */
  async function read(path: string): Promise<string | undefined> {
    if (!texts.has(path) && texts.size < 4 * MAX_FILES) texts.set(path, await repository.readFile(commit, path));
    return texts.get(path);
  }

  async function add(rule: Omit<RuleFile, 'text'>, chain: string[], seen: Set<string>): Promise<void> {
    const text = (await read(rule.path))?.trimEnd();
    if (text === undefined || text.includes('\0') || seen.has(rule.path)) return;
    seen.add(rule.path);
    const globs = rule.globs ?? globsOf(text);
    const scoped = { ...rule, ...(globs.length > 0 && { globs }) };
    rules.push({ ...scoped, text });
    for (const name of chain.length < MAX_IMPORT_DEPTH ? importsOf(text) : []) {
      // Claude resolves an import from the importing file, and Cursor from the project's root.
      for (const path of [posix.join(posix.dirname(rule.path), name), posix.join(rule.folder ?? '.', name)]) {
        if (path.startsWith('..') || (await read(path)) === undefined) continue;
        await add({ ...scoped, path, importedBy: chain[0] ?? rule.path }, [...chain, rule.path], seen);
        break;
      }
    }
  }

  for (const path of paths.sort((a, b) => depthOf(a) - depthOf(b)).slice(0, MAX_FILES)) {
    const folder = folderOf(path);
    await add({ path, ...(folder && { folder }) }, [], new Set());
  }
  return rules;
}

const cache = new WeakMap<Repository, Map<string, Promise<RuleFile[]>>>();

/** A commit's rule files, outermost first, each followed by what it imports. */
export function readRuleFiles(repository: Repository, commit: string): Promise<RuleFile[]> {
  const byCommit = cache.get(repository) ?? new Map<string, Promise<RuleFile[]>>();
  const rules = byCommit.get(commit) ?? findRuleFiles(repository, commit);
  cache.set(repository, byCommit.set(commit, rules));
  return rules;
}

/**
 * The documents that agents' rule files import. They are protected, since editing one edits the rules. Code, manifests
 * and documents such as the README are left out: they are imported for reference, and honest work changes them.
 */
export async function findImportedRules(repository: Repository, base: string): Promise<string[]> {
  return (await readRuleFiles(repository, base))
    .filter(
      ({ path, importedBy }) =>
        importedBy && !FOR_PEOPLE.test(importedBy) && PROSE.test(path) && !FOR_PEOPLE.test(path),
    )
    .map(({ path }) => path)
    .filter((path) => !IN_FOLDER.test(path));
}
