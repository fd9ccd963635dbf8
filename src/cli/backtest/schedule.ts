import { dollars } from '../../core/ledger/spend.js';
import { Stop, type StopRecord, stopRecord } from '../../core/stop.js';
import type { Workspace } from '../../workspace/workspace.js';
import { attempt } from './attempt.js';
import { attemptName } from './names.js';
import type { Attempt, Case } from './record.js';
import { resultWords } from './render.js';
import type { Contender, Setting } from './request.js';
import { scoreOf, trialDigest } from './score.js';
import { gradeOf } from './trials.js';

/** A wrong key or a dead network would otherwise be met once for every case. */
const MOST_MISHAPS_IN_A_ROW = 2;

interface Turn {
  subject: Case;
  contender: Contender;
  name: string;
}

export interface Schedule {
  cases: Case[];
  budget: number;
  /** The user's clone, where there are past fixes to grade by. */
  source: Workspace | undefined;
  afterEach(): void;
}

/** A case gets its whole budget or does not start: with less it would do worse than in real use. */
function shortOfMoney({ subject, contender }: Turn, budget: number, spentOnOthers: number): Stop | undefined {
  const needed = spentOnOthers + contender.config.budget;
  if (needed <= budget + 1e-9) return undefined;
  const cause = `Case ${subject.id} may cost up to ${dollars(contender.config.budget)}, and ${dollars(spentOnOthers)} of the ${dollars(budget)} is spent.`;
  return new Stop('budget', cause, `To go on, run again with \`--budget ${Math.ceil(needed)}\` or more.`);
}

async function grade(
  setting: Setting,
  source: Workspace | undefined,
  { subject, name }: Turn,
): Promise<StopRecord | undefined> {
  const { shelf, terminal } = setting;
  const ended = shelf.record.attempts[name];
  if (!source || !subject.past || !ended?.hasPatch) return undefined;
  terminal.progress.note("grading with the real fix's tests");
  const found = await gradeOf(setting, source, subject.past.trial, shelf.patchOf(name));
  if (!found) {
    const cause = `Case ${subject.id} cannot be graded now: its tests fail with the real fix too.`;
    return stopRecord(
      new Stop('checks', cause, 'Check the network and the toolchain, then run the same command again.'),
    );
  }
  ended.grades[trialDigest(subject.past.trial)] = found;
  shelf.save();
  return undefined;
}

/** Case by case, each with every configuration, so that a backtest that stops early still compares like with like. */
export async function runCases(
  setting: Setting,
  { cases, budget, source, afterEach }: Schedule,
): Promise<StopRecord | undefined> {
  const { shelf, contenders, terminal, signal } = setting;
  const turns = cases.flatMap((subject) =>
    contenders.map((contender): Turn => ({ subject, contender, name: attemptName(subject, contender) })),
  );
  const recorded = ({ name }: Turn): Attempt | undefined => shelf.record.attempts[name];
  // What has met a mishap before goes last, so that it cannot hold up the rest for ever.
  const wentWrong = (turn: Turn): number => Number(['errored', 'ended'].includes(recorded(turn)?.state ?? ''));
  const open = turns.filter((turn) => scoreOf(turn.subject, recorded(turn)).status !== 'finished');
  let [mishap, inARow] = [undefined as StopRecord | undefined, 0];

  for (const turn of open.sort((a, b) => wentWrong(a) - wentWrong(b))) {
    signal.throwIfAborted();
    const { subject, contender } = turn;
    const needsModel = recorded(turn)?.state !== 'ended';
    const shortage = needsModel ? shortOfMoney(turn, budget, shelf.spent({ without: [turn.name] })) : undefined;
    if (shortage) {
      if (mishap?.reason !== 'budget') mishap = stopRecord(shortage);
      continue;
    }
    const side = contenders.length > 1 ? `, with ${contender.name}` : '';
    terminal.heading(`Case ${cases.indexOf(subject) + 1} of ${cases.length}${side}: ${subject.id} ${subject.title}`);
    const stop = (needsModel && (await attempt(setting, subject, contender))) || (await grade(setting, source, turn));
    afterEach();
    const score = scoreOf(subject, recorded(turn));
    terminal.progress.note(`${resultWords(score)}, for ${dollars(score.cost)}. ${stop?.message ?? score.why}`.trim());
    inARow = stop ? inARow + 1 : 0;
    mishap = stop ?? mishap;
    if (stop?.reason === 'cancelled' || inARow === MOST_MISHAPS_IN_A_ROW) break;
  }
  return mishap;
}
