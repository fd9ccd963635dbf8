import { earlierWithCurrent } from '../stats/summary.js';
import { asksForNextItem, atNextItem, withItemChosen } from '../umbrella/rules.js';
import { isPhrase, type Phrase, PULL_REQUEST, phrase } from '../wording.js';
import type { Command } from './command.js';
import type { CommandRuleResult } from './command-rules.js';
import { COMMANDS } from './command-table.js';
import type { Ledger, Work } from './ledger.js';
import { refusals } from './refusals.js';
import type { Situation } from './situation.js';
import { dollars, totalCost } from './spend.js';
import { withReplanAsked } from './work.js';

/** Applies a command's `item=`, `base=` and `budget=` options, and "not a vulnerability". */
function withOptions(work: Work, command: Command, situation: Situation): CommandRuleResult {
  const { base, budget, cleared, item } = command;
  const picked = item === undefined ? work : withItemChosen(work, command, situation);
  if (typeof picked === 'string') return picked;
  let chosen = cleared ? { ...picked, cleared } : picked;
  if (base !== undefined && base !== work.base) {
    if (work.pull) return refusals(situation).hasPull;
    chosen = { ...withReplanAsked(chosen, { by: '', words: '' }), base };
  }
  if (budget === undefined) return chosen;
  const spent = totalCost(work.account.charges);
  if (budget <= spent)
    return `The budget is for the whole work, so it must be above the ${dollars(spent)} spent so far.`;
  return { ...chosen, ownBudget: true, account: { ...chosen.account, budget } };
}

/** Says which one is closed, since a command on our pull request counts for its issue. */
function whyClosed({ issue, pull }: Situation): Phrase {
  if (!issue.isPull) return 'The issue is closed. Reopen it first.';
  return phrase`The ${PULL_REQUEST} is ${pull?.state === 'merged' ? 'merged already' : 'closed. Reopen it first'}.`;
}

/** Applies one command. A refusal leaves the work as it was. */
export function applyCommand(
  ledger: Ledger,
  command: Command,
  situation: Situation,
): { ledger: Ledger; refusal?: Phrase } {
  const { apply, whenClosed, startsOver } = COMMANDS[command.verb];
  if (!apply) return { ledger };
  if (!situation.issue.open && !whenClosed) return { ledger, refusal: whyClosed(situation) };
  const startsNextItem = asksForNextItem(ledger.work, command, situation);
  const from = startsNextItem ? atNextItem(ledger, command, situation) : ledger;
  if (typeof from === 'string') return { ledger, refusal: from };
  const applied = startsNextItem ? withReplanAsked(from.work, command) : apply(ledger.work, command, situation);
  const work = isPhrase(applied) ? applied : withOptions(applied, command, situation);
  if (isPhrase(work)) return { ledger, refusal: work };
  if (!startsOver && !startsNextItem) return { ledger: { ...ledger, work } };
  return { ledger: { ...from, work, earlier: earlierWithCurrent(ledger) } };
}
