import { Stop } from '../../core/stop.js';
import { redact } from '../../text/redact.js';
import type { Git } from '../../workspace/git.js';
import type { Workspace } from '../../workspace/workspace.js';
import { commitOf } from '../branch.js';
import { isPartial, likelyFixes, MAX_COMMITS, type PastFix, pastCommits, withFiles } from './history.js';
import { objectionToShape, titleOf } from './past-fixes.js';
import type { Case, PassedOver } from './record.js';
import type { BacktestRequest, Setting } from './request.js';
import { statementFinder } from './statements.js';
import { verdictOn } from './trials.js';

const DEFAULT_CASES = 10;
/** Older commits only fit this machine worse. */
const MOST_UNRUNNABLE_IN_A_ROW = 8;
const ID_LENGTH = 10;

/** Filled as the search goes, so that one that is cancelled still has something to show. */
export interface Finds {
  cases: Case[];
  passedOver: PassedOver[];
  /** Why the search ended with fewer cases than were asked for. */
  shortfall: string;
}

async function namedFixes({ repository }: Workspace, names: string[]): Promise<PastFix[]> {
  const fixes = new Map<string, PastFix>();
  for (const name of names) {
    const [past] = await pastCommits(repository.git, await commitOf(repository.git, '--case', name), 1);
    if (!past?.parents.length)
      throw new Stop('usage', `${name} has no parent in this clone.`, 'Name the commit that fixed the bug.');
    fixes.set(past.commit, await withFiles(repository, past));
  }
  return [...fixes.values()];
}

async function requireHistory(clone: Git, { from, case: named }: BacktestRequest): Promise<void> {
  if (await isPartial(clone)) {
    const cause = 'This is a partial clone, which lacks the files of old commits.';
    throw new Stop('usage', cause, 'Run it in a clone that was made without `--filter`.');
  }
  if (from === undefined && !named && !(await clone.attempt(['rev-parse', '--verify', '--quiet', 'HEAD'])))
    throw new Stop('usage', 'There is no commit here yet.', 'Run it in a clone of a project with a past.');
}

async function whyNoMore(clone: Git, from: string): Promise<string> {
  const tip = await commitOf(clone, '--from', from);
  if (await clone.run(['rev-list', `--skip=${MAX_COMMITS}`, '--max-count=1', tip, '--']))
    return `The search ended after ${MAX_COMMITS.toLocaleString('en')} commits. \`--from\` begins it further back.`;
  return (await clone.run(['rev-parse', '--is-shallow-repository'])) === 'true'
    ? 'This clone is shallow. For more of the history, run `git fetch --unshallow`.'
    : 'The history has no other small commit that speaks of a fix and changes both code and tests. `--case` takes any commit.';
}

/** Goes back through the history until it has enough fixes whose tests fail on the parent and pass on the fix. */
export async function findCases(setting: Setting, source: Workspace, finds: Finds): Promise<void> {
  const { request, terminal, signal } = setting;
  const { repository } = source;
  await requireHistory(repository.git, request);
  const from = request.from ?? 'HEAD';
  const wanted = request.case?.length ?? request.cases ?? DEFAULT_CASES;
  const candidates = request.case
    ? await namedFixes(source, request.case)
    : likelyFixes(repository, await commitOf(repository.git, '--from', from));
  const statementFor = statementFinder(setting);
  let unrunnable = 0;

  for await (const fix of candidates) {
    signal.throwIfAborted();
    const named = { id: fix.commit.slice(0, ID_LENGTH), title: redact(titleOf(fix)) };
    terminal.heading(`${named.id} ${named.title}`);
    const objection = objectionToShape(fix.files);
    const verdict = objection
      ? { kept: false as const, why: objection, detail: '', unrunnable: false }
      : await verdictOn(setting, source, fix);
    const statement = verdict.kept ? await statementFor(fix, verdict.symptom) : undefined;
    if (verdict.kept && statement) {
      const { trial } = verdict;
      finds.cases.push({ ...named, base: trial.base, statement, past: { date: fix.date, trial } });
      terminal.progress.note(`case ${finds.cases.length} of ${wanted}: red without the fix, green with it`);
    } else {
      const { why, detail } = verdict.kept
        ? { why: 'It has no issue, and its test fails in silence.', detail: '' }
        : verdict;
      finds.passedOver.push({ ...named, why, detail });
      terminal.progress.note(`passed over. ${why}`);
    }
    unrunnable = !verdict.kept && verdict.unrunnable ? unrunnable + 1 : 0;
    if (finds.cases.length === wanted) return;
    if (!request.case && unrunnable === MOST_UNRUNNABLE_IN_A_ROW) {
      finds.shortfall = `The search ended after ${unrunnable} fixes in a row whose tests could not be made to pass here, even with the fix.`;
      return;
    }
  }
  if (!request.case) finds.shortfall = await whyNoMore(repository.git, from);
}
