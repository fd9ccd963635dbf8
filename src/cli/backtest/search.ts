import { Stop } from '../../core/stop.js';
import { redact } from '../../text/redact.js';
import type { Git } from '../../workspace/git/git.js';
import type { Repository } from '../../workspace/git/repository.js';
import type { Workspace } from '../../workspace/workspace.js';
import { resolveCommit } from '../project/refs.js';
import type { BacktestContext, BacktestRequest } from './context.js';
import { verifyCase } from './grading.js';
import { isPartialClone, likelyFixes, listCommits, MAX_COMMITS, type PastFix, withChangedFiles } from './history.js';
import { titleOf, whyUnsuitable } from './past-fixes.js';
import type { Case, SkippedCommit } from './record.js';
import { statementFinder } from './statements.js';

export const DEFAULT_CASES = 10;
/** The search gives up after this many, since older commits are even less likely to run on this machine. */
const MAX_UNRUNNABLE_IN_A_ROW = 8;
export const ID_LENGTH = 10;

/** Filled in as the search goes, so that a cancelled search still has results to show. */
export interface SearchResults {
  cases: Case[];
  passedOver: SkippedCommit[];
  /** Why the search ended with fewer cases than were asked for. */
  shortfall: string;
}

export async function readNamedFixes(repository: Repository, names: string[]): Promise<PastFix[]> {
  const fixes = new Map<string, PastFix>();
  for (const name of names) {
    const [past] = await listCommits(repository.git, await resolveCommit(repository.git, '--case', name), 1);
    if (!past?.parents.length)
      throw new Stop('usage', `${name} has no parent in this clone.`, 'Name the commit that fixed the bug.');
    fixes.set(past.commit, await withChangedFiles(repository, past));
  }
  return [...fixes.values()];
}

export async function requireHistory(clone: Git, { from, case: named }: BacktestRequest): Promise<void> {
  if (await isPartialClone(clone)) {
    const cause = 'This is a partial clone, which lacks the files of old commits.';
    throw new Stop('usage', cause, 'Run it in a clone that was made without `--filter`.');
  }
  if (from === undefined && !named && !(await clone.tryRun(['rev-parse', '--verify', '--quiet', 'HEAD'])))
    throw new Stop('usage', 'There is no commit here yet.', 'Run it in a clone of a project that has some history.');
}

export async function explainShortfall(clone: Git, from: string, changes = 'both code and tests'): Promise<string> {
  const tip = await resolveCommit(clone, '--from', from);
  if (await clone.run(['rev-list', `--skip=${MAX_COMMITS}`, '--max-count=1', tip, '--']))
    return `The search ended after ${MAX_COMMITS.toLocaleString('en')} commits. \`--from\` begins it further back.`;
  return (await clone.run(['rev-parse', '--is-shallow-repository'])) === 'true'
    ? 'This clone is shallow. For more of the history, run `git fetch --unshallow`.'
    : `The history has no other small commit that mentions a fix and changes ${changes}. \`--case\` takes any commit.`;
}

/** Goes back through the history until it has enough fixes whose tests fail on the parent and pass on the fix. */
export async function findCases(context: BacktestContext, source: Workspace, search: SearchResults): Promise<void> {
  const { request, terminal, signal } = context;
  const { repository } = source;
  await requireHistory(repository.git, request);
  const from = request.from ?? 'HEAD';
  const wanted = request.case?.length ?? request.cases ?? DEFAULT_CASES;
  const candidates = request.case
    ? await readNamedFixes(repository, request.case)
    : likelyFixes(repository, await resolveCommit(repository.git, '--from', from));
  const statementFor = statementFinder(context);
  let unrunnable = 0;

  for await (const fix of candidates) {
    signal.throwIfAborted();
    const label = { id: fix.commit.slice(0, ID_LENGTH), title: redact(titleOf(fix)) };
    terminal.heading(`${label.id} ${label.title}`);
    const unsuitable = whyUnsuitable(fix.files);
    const verdict = unsuitable
      ? { kept: false as const, why: unsuitable, detail: '', unrunnable: false }
      : await verifyCase(context, source, fix);
    const statement = verdict.kept ? await statementFor(fix, verdict.symptom) : undefined;
    if (verdict.kept && statement) {
      const { trial } = verdict;
      search.cases.push({ ...label, base: trial.base, statement, past: { date: fix.date, trial } });
      terminal.progress.note(`case ${search.cases.length} of ${wanted}: fails without the fix, passes with it`);
    } else {
      const { why, detail } = verdict.kept
        ? { why: 'It has no issue, and its test fails without any output.', detail: '' }
        : verdict;
      search.passedOver.push({ ...label, why, detail });
      terminal.progress.note(`skipped. ${why}`);
    }
    unrunnable = !verdict.kept && verdict.unrunnable ? unrunnable + 1 : 0;
    if (search.cases.length === wanted) return;
    if (!request.case && unrunnable === MAX_UNRUNNABLE_IN_A_ROW) {
      search.shortfall = `The search ended after ${unrunnable} fixes in a row whose tests could not be made to pass here, even with the fix.`;
      return;
    }
  }
  if (!request.case) search.shortfall = await explainShortfall(repository.git, from);
}
