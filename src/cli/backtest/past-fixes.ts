// Heuristics for which commits look like a bug fix with a test. They only pick candidates: running the test decides.
import picomatch from 'picomatch';
import { isTestFile } from '../../core/checks/test-files.js';
import type { ChangedFile } from '../../core/results/index.js';

export interface PastCommit {
  commit: string;
  parents: string[];
  /** The day on which it was committed. */
  date: string;
  message: string;
}

const MAX_FILES = 30;
const MAX_CODE_LINES = 500;

const SAYS_BUG =
  /(?<![a-z\d])(?:(?:bug|hot)?fix(?:e[sd]|ing)?|bugs?|regression|crash(?:e[sd])?|incorrect(?:ly)?|wrong(?:ly)?|broken)(?![a-z])/i;
export const CLOSES =
  /\b(?:clos(?:e[sd]?|ing)|fix(?:e[sd]|ing)?|resolv(?:e[sd]?|ing)):?\s+(?:issues? )?(?:\S*#|\S+\/(?:issues|work_items)\/|gh-)\d/i;
const OTHER_WORK =
  /^(?:(?:feat(?:ure)?|docs?|chore|refactor|tests?|style|ci|build|perf|deps)(?:\([^)]*\))?!?:|revert\b)/i;
const MERGES_PULL = /^Merge pull request #(\d{1,9})\b/;
/** The last line of GitLab's merge commits. */
const SEE_MERGE_REQUEST = /^See merge request (\S*)!(\d{1,9})$/m;
const ENDS_IN_REFERENCE = /\(([#!])(\d{1,9})\)$/;

const isProse = picomatch(
  [
    '**/*.{md,mdx,rst,adoc,txt}',
    '**/{CHANGE*,HISTORY*,NEWS*,AUTHORS*}',
    '{doc,docs,.github,.changeset,changelog.d}/**',
  ],
  { dot: true },
);

const subjectOf = ({ message }: PastCommit): string => message.split('\n', 1)[0]?.trim() ?? '';

/** The commit's subject. For a forge's merge commits it is the pull request's title, which comes below the subject. */
export function titleOf(past: PastCommit): string {
  const [subject = '', next] = past.message.split('\n').flatMap((line) => line.trim() || []);
  const isGitLabMerge = subject.startsWith("Merge branch '") && SEE_MERGE_REQUEST.test(past.message);
  return ((MERGES_PULL.test(subject) || isGitLabMerge) && !SEE_MERGE_REQUEST.test(next ?? '') && next) || subject;
}

/** The pull request that a commit says it came from, with the sign before its number. After `#` it may be an issue. */
export function originOf(past: PastCommit): { sign: string; number: number; repository?: string } | undefined {
  const [, repository, request] = SEE_MERGE_REQUEST.exec(past.message) ?? [];
  if (request) return { sign: '!', number: Number(request), ...(repository && { repository }) };
  const [, pull] = MERGES_PULL.exec(subjectOf(past)) ?? [];
  if (pull) return { sign: '#', number: Number(pull) };
  const [, sign, number] = ENDS_IN_REFERENCE.exec(subjectOf(past)) ?? [];
  return sign ? { sign, number: Number(number) } : undefined;
}

/**
 * Whether the message suggests a bug fix. A merge counts only if it merges a pull request, or a branch named for a fix.
 */
export function looksLikeFix(past: PastCommit): boolean {
  const [subject, title] = [subjectOf(past), titleOf(past)];
  if (past.parents.length === 0 || OTHER_WORK.test(title)) return false;
  if (past.parents.length > 1 && !originOf(past)) return SAYS_BUG.test(subject.replace(/ into \S+$/, ''));
  return SAYS_BUG.test(`${subject}\n${title}`) || CLOSES.test(past.message);
}

/** Why a change cannot be a case, whatever its message says. */
export function whyUnsuitable(files: ChangedFile[]): string | undefined {
  const code = files.filter(({ path }) => !isTestFile(path) && !isProse(path));
  if (!files.some(({ path, added }) => isTestFile(path) && added > 0)) return 'It adds nothing to a test file.';
  if (code.length === 0) return 'It changes no code but tests.';
  return undefined;
}

export function isSmallEnough(files: ChangedFile[]): boolean {
  const code = files.filter(({ path }) => !isTestFile(path) && !isProse(path) && !/[.-]lock\b/.test(path));
  return files.length <= MAX_FILES && code.reduce((sum, file) => sum + file.added + file.removed, 0) <= MAX_CODE_LINES;
}

const IS_CODE = /\.(?:[cm]?[jt]sx?|py|rb|go|rs|java|kt|php|exs?|cs|swift|scala|dart|lua|sh|bats|t|feature)$/;
const IS_SUPPORT =
  /(?:^|\/)(?:_*(?:fixtures?|mocks?|snapshots?)_*|support|helpers?|(?:test)?data)\/|(?:^|\/)(?:conftest|__init__|(?:\w+_)?helpers?|setup)\.\w+$/;

/** Filters a fix's test files to those that can be passed to a test runner, which leaves out fixtures and helpers. */
export function runnableTests(tests: string[]): string[] {
  const code = tests.filter((path) => IS_CODE.test(path) && !IS_SUPPORT.test(path));
  const named = code.filter((path) => isTestFile(path.slice(path.lastIndexOf('/') + 1)));
  return named.length > 0 ? named : code;
}
