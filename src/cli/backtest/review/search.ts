import { redact } from '../../../text/redact.js';
import type { Repository } from '../../../workspace/git/repository.js';
import { resolveCommit } from '../../project/refs.js';
import type { BacktestContext } from '../context.js';
import { likelyFixes } from '../history.js';
import { titleOf } from '../past-fixes.js';
import type { SearchResults } from '../search.js';
import { DEFAULT_CASES, explainShortfall, ID_LENGTH, readNamedFixes, requireHistory } from '../search.js';
import { type BlamedLine, blameFix, isSourceCode } from './blame.js';

/** A bug: its fix, and the commit that the fix blames. */
export interface ReviewCase {
  id: string;
  title: string;
  fix: string;
  blamed: { commit: string; base: string; title: string; date: string };
  lines: BlamedLine[];
}

const FIXES_NO_BUG = /\b(?:lint(?:s|ers?|ing)?|typos?|spelling|pre-commit)\b/i;

export type ReviewSearch = Omit<SearchResults, 'cases'> & { cases: ReviewCase[] };

/** Goes back through the history until it has enough fixes that blame a commit. It runs nothing but git. */
export async function findReviewCases(
  { request, signal }: BacktestContext,
  repository: Repository,
  search: ReviewSearch,
): Promise<void> {
  const { git } = repository;
  await requireHistory(git, request);
  const from = request.from ?? 'HEAD';
  const wanted = request.case?.length ?? request.cases ?? DEFAULT_CASES;
  const fixes = request.case
    ? await readNamedFixes(repository, request.case)
    : likelyFixes(repository, await resolveCommit(git, '--from', from), (files) =>
        files.some(({ path }) => isSourceCode(path)),
      );
  for await (const fix of fixes) {
    signal.throwIfAborted();
    if (!request.case && FIXES_NO_BUG.test(titleOf(fix))) continue;
    const label = { id: fix.commit.slice(0, ID_LENGTH), title: redact(titleOf(fix)) };
    const blame = await blameFix(repository, fix);
    if ('why' in blame) {
      search.passedOver.push({ ...label, why: blame.why, detail: '' });
      continue;
    }
    const { commit, parents, date } = blame.commit;
    const blamed = { commit, base: parents[0] as string, title: redact(titleOf(blame.commit)), date };
    if (search.cases.push({ ...label, fix: fix.commit, blamed, lines: blame.lines }) === wanted) return;
  }
  if (!request.case) search.shortfall = await explainShortfall(git, from, 'existing code');
}
