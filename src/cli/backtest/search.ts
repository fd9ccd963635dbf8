import { objectionToShape, titleOf } from '../../core/backtest/past-fixes.js';
import type { Case, PassedOver } from '../../core/backtest/record.js';
import { Stop } from '../../core/stop.js';
import { redact } from '../../text/redact.js';
import { likelyFixes, type PastFix, pastCommits, withFiles } from '../../workspace/backtest/history.js';
import type { Workspace } from '../../workspace/workspace.js';
import { commitOf } from '../branch.js';
import type { Setting } from './request.js';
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

/** Goes back through the history until it has enough fixes whose tests fail on the parent and pass on the fix. */
export async function findCases(setting: Setting, source: Workspace, finds: Finds): Promise<void> {
  const { request, terminal, signal } = setting;
  const { repository } = source;
  const wanted = request.case?.length ?? request.cases ?? DEFAULT_CASES;
  const candidates = request.case
    ? await namedFixes(source, request.case)
    : likelyFixes(repository, await commitOf(repository.git, '--from', request.from ?? 'HEAD'));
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
      finds.shortfall = `The search ended after ${unrunnable} fixes in a row whose tests do not pass here even with the fix.`;
      return;
    }
  }
  if (request.case) return;
  const isShallow = (await repository.git.run(['rev-parse', '--is-shallow-repository'])) === 'true';
  finds.shortfall = isShallow
    ? 'This clone is shallow. For more of the history, run `git fetch --unshallow`.'
    : 'The history has no other commit that speaks of a fix and changes both code and tests. `--case` takes any commit.';
}
