// What the default budget pays for: a later review's input against the first's, and a hard task.
import { dollars, totalCost } from '../../src/core/ledger/spend.ts';
import { closeShells } from '../../test/support/launcher.ts';
import { detail, type Figure, type Kit } from '../figure.ts';
import { dollarsOf } from '../peer/bill.ts';
import { type HardTask, runHardTask } from './hard-task.ts';
import { runTwoReviews } from './later-review.ts';

/** What the task needs if its second review takes as many turns as the first. With $18, the last reply is cut off. */
const LARGER_BUDGET = 19;

const fits = ({ finished, conversations }: HardTask) => finished && conversations.every(({ forcedAt }) => !forcedAt);

function outcomeOf(task: HardTask): string {
  const verdict = fits(task) ? 'finishes' : task.finished ? 'is cut short' : 'stops unfinished';
  return `${verdict} at ${dollars(totalCost(task.charges))} of $${task.budget}`;
}

function noticesOf({ conversations }: HardTask): string {
  const list = (key: 'warnedAt' | 'forcedAt') =>
    conversations.flatMap((one) => (one[key] ? `${one.name} in turn ${one[key]} of ${one.size.turns}` : [])).join(', ');
  return `Warned: ${list('warnedAt') || 'none'}. Made to submit: ${list('forcedAt') || 'none'}`;
}

export async function measure({ scratch }: Kit): Promise<Figure[]> {
  const [first, later] = await runTwoReviews();
  const scaled = await runHardTask(scratch, { scalesTurns: true });
  const unscaledOnDefault = await runHardTask(scratch, { scalesTurns: false });
  const unscaled = await runHardTask(scratch, { scalesTurns: false, budget: LARGER_BUDGET });
  await closeShells();

  const ratio = later.dollars / first.dollars;
  const spent = (task: HardTask) => ({ dollars: totalCost(task.charges), budget: task.budget });
  const stages = scaled.charges.map(({ stage, usd }) => `${stage} ${dollars(usd)}`);
  const second = scaled.conversations
    .filter(({ name }) => name.endsWith(' 2'))
    .map(({ name, size }) => `${name}: ${size.turns} turns from ${size.context} tokens`);
  return [
    {
      table: 'targets',
      name: 'Review of a 50-line push against that of 2,000 lines: input cost',
      target: 'at most ×0.3',
      measured: `×${ratio.toFixed(2)} (${dollarsOf(later)} against ${dollarsOf(first)})`,
      holds: ratio <= 0.3,
      numbers: { ratio, laterDollars: later.dollars, firstDollars: first.dollars },
    },
    {
      table: 'targets',
      name: 'A scripted hard task, through a second review that is scaled to its push',
      target: 'the default budget',
      measured: outcomeOf(scaled),
      holds: fits(scaled),
      numbers: spent(scaled),
    },
    {
      table: 'targets',
      name: 'The same, if the second review takes as many turns as the first',
      target: '',
      measured: `${outcomeOf(unscaledOnDefault)}; ${outcomeOf(unscaled)}`,
      holds: undefined,
      numbers: spent(unscaled),
    },
    detail('Hard task: stages', `${stages.join(', ')}. ${noticesOf(scaled)}`, spent(scaled)),
    detail('Hard task: second review', second.join('; '), {}),
  ];
}
