// Every job of a pass asks git the same things about the same commits. Git is started only for the first.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { GitResult, StartGit } from '../../src/workspace/git/git.ts';

const ID = '[0-9a-f]{40}';
const IDS = `(?: ${ID})+`;

/** Questions that only a repository's objects answer. Line counts and patches are not here: attributes change them. */
const ABOUT_OBJECTS = new RegExp(
  `^(?:${[
    `cat-file (?:-e ${ID}\\^\\{commit\\}|blob ${ID}:.*|--batch|--batch-check)`,
    `diff-tree -r -z --raw --no-renames(?: -[\\w=-]+)*(?:${IDS})?`,
    `grep --quiet --fixed-strings \\S+${IDS} -- .*`,
    `ls-tree(?: -[\\w-]+)* ${ID}(?: -- .*)?`,
    `merge-base --is-ancestor${IDS}`,
    `rev-list(?: --(?:reverse|topo-order|parents|first-parent))* ${ID} --not${IDS} --`,
    `rev-parse ${ID}\\^\\{tree\\}`,
  ].join('|')})$`,
);
const ONLY_IDS = new RegExp(`^(?:${ID}\\n)*$`);
const LONGEST_KEPT = 65_536;
const MOST_KEPT = 500;

/** Where a shallow clone's history ends, which a fetch can move. Undefined for any other folder. */
function edgeOf(cwd: string): string | undefined {
  try {
    return readFileSync(join(cwd, '.git/shallow'), 'utf8');
  } catch {
    return undefined;
  }
}

/** An object that is missing may yet be fetched, so only an answer about objects that are there is settled. */
function isSettled({ exitCode, stdout, stderr }: GitResult): boolean {
  return exitCode <= 1 && !stderr && stdout.length <= LONGEST_KEPT && !/ missing$/m.test(stdout);
}

/** Remembers answers for each shallow clone by itself, so a job that forgets to fetch a commit still fails. */
export function withSettledAnswers(start: StartGit): StartGit {
  const answers = new Map<string, GitResult>();
  return async (args, cwd, call) => {
    const words = args.join(' ').replace(/^(?:--(?:git-dir|work-tree)=\S+ |-c \S+ )*/, '');
    const edge = ABOUT_OBJECTS.test(words) && ONLY_IDS.test(call.input ?? '') ? edgeOf(cwd) : undefined;
    if (edge === undefined) return start(args, cwd, call);
    const question = [cwd, edge, words, call.input, call.encoding].join('\0');
    const answer = answers.get(question) ?? (await start(args, cwd, call));
    if (answers.size === MOST_KEPT) answers.clear();
    if (isSettled(answer)) answers.set(question, answer);
    return answer;
  };
}
