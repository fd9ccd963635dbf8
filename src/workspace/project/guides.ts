import { posix } from 'node:path';
import { globMatcher } from '../../core/config/globs.js';
import type { ShownNotes } from '../../core/notes/select.js';
import { cutMiddle } from '../../text/cut.js';
import type { Repository } from '../git/repository.js';
import { type RuleFile, readRuleFiles } from './rule-files.js';

/** A lack of spaces is not enough to tell a path, since a sentence in Chinese or Japanese has none. */
const ONLY_A_PATH = /^(?:[!-~]*|\S+\.mdc?)$/;
const MAX_GUIDE = 40_000;
/** The limit for the rules that apply everywhere, and again for those of the files in hand. */
const MAX_TOGETHER = 120_000;
/** The limit for rules about other files, for a role that may yet choose to change them. */
const MAX_OTHERS = 30_000;
const MAX_LISTED = 300;

/**
 * A repository's layout and contributor guides. They are read from a commit, so that a change cannot rewrite its own
 * rules.
 */
export interface Guides {
  layout: string;
  conventions: RuleFile[];
  /** Rules about other files, for which there was no room. */
  unshown?: RuleFile[];
  /** The team's notes, which `readGuidesAndNotes` adds. */
  notes?: ShownNotes | undefined;
}

const isScoped = ({ folder, globs }: RuleFile): boolean => Boolean(folder || globs);

function appliesTo({ folder, globs }: RuleFile, paths: string[]): boolean {
  const inside = folder ? paths.filter((path) => path.startsWith(`${folder}/`)) : paths;
  const matches = globs ? globMatcher(globs) : () => true;
  return inside.some((path) => matches(path) || (folder && matches(posix.relative(folder, path))));
}

/** Shortens the longest rules until all fit. */
function cutToFit(rules: RuleFile[]): RuleFile[] {
  let [room, maxLength] = [MAX_TOGETHER, MAX_GUIDE];
  for (const [index, length] of rules
    .map(({ text }) => text.length)
    .sort((a, b) => a - b)
    .entries()) {
    maxLength = Math.min(MAX_GUIDE, room / (rules.length - index));
    if (length > maxLength) break;
    room -= length;
  }
  return rules.map((rule) => ({ ...rule, text: cutMiddle(rule.text, maxLength) }));
}

/** Leaves out a file that only points to another, and a copy of a rule that already applies to the same files. */
function withoutRepeats(rules: RuleFile[]): RuleFile[] {
  const covers = (first: RuleFile, second: RuleFile): boolean =>
    first.text === second.text &&
    (!isScoped(first) || (first.folder === second.folder && `${first.globs}` === `${second.globs}`));
  return rules.filter(
    (rule, index) =>
      !ONLY_A_PATH.test(rule.text.trim()) && !rules.slice(0, index).some((earlier) => covers(earlier, rule)),
  );
}

/**
 * Reads the rules for the whole repository, and those for the `changed` files. A role that chooses which files to change
 * sets `mayChangeOthers`, and gets the other rules too.
 */
export async function readGuides(
  repository: Repository,
  commit: string,
  changed: string[] = [],
  { mayChangeOthers = false }: { mayChangeOthers?: boolean | undefined } = {},
): Promise<Guides> {
  const rules = withoutRepeats(await readRuleFiles(repository, commit));
  const scoped = rules.filter(isScoped);
  const applying = scoped.filter((rule) => appliesTo(rule, changed));
  const conventions = [...cutToFit(rules.filter((rule) => !isScoped(rule))), ...cutToFit(applying)];
  const unshown: RuleFile[] = [];
  let room = MAX_OTHERS;
  for (const rule of mayChangeOthers ? scoped.filter((each) => !applying.includes(each)) : []) {
    const fits = rule.text.length <= room;
    (fits ? conventions : unshown).push(rule);
    if (fits) room -= rule.text.length;
  }
  return { layout: describeLayout(await repository.listFiles(commit)), conventions, unshown };
}

/**
 * The file's folder at that depth, or the file itself if it is less deep. It avoids `split`, which would allocate far
 * more.
 */
function entryFor(file: string, depth: number): string {
  let end = 0;
  for (let level = 0; level < depth; level++) {
    end = file.indexOf('/', end) + 1;
    if (end === 0) return file;
  }
  return file.slice(0, end);
}

/** Lists every file if there are few. Otherwise lists folders with their file counts, as deep as fits. */
export function describeLayout(files: string[]): string {
  for (let depth = files.length > MAX_LISTED ? 4 : Number.POSITIVE_INFINITY; ; depth--) {
    const sizes = new Map<string, number>();
    for (const file of files) {
      const entry = entryFor(file, depth);
      sizes.set(entry, (sizes.get(entry) ?? 0) + 1);
      if (sizes.size > MAX_LISTED && depth > 1) break;
    }
    if (sizes.size > MAX_LISTED && depth > 1) continue;
    const lines = [...sizes].map(([entry, size]) => (entry.endsWith('/') ? `${entry} (${size} files)` : entry));
    const more = lines.length > MAX_LISTED ? [`… and ${lines.length - MAX_LISTED} more`] : [];
    return [...lines.slice(0, MAX_LISTED), ...more].join('\n');
  }
}

/** Reads the repository's pull request template: the file that matches the earliest of the patterns. */
export async function readPullTemplate(
  repository: Repository,
  commit: string,
  patterns: readonly RegExp[],
): Promise<string | undefined> {
  const found = await repository.listFiles(commit, (file) => patterns.some((pattern) => pattern.test(file)));
  const [path] = patterns.flatMap((pattern) => found.filter((file) => pattern.test(file)));
  return path && (await repository.git.readText(commit, path))?.replace(/\n$/, '');
}
