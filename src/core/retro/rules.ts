// Decides when a retro is due. A retro changes nothing else in the work, and its failure never halts the work.

import { cutEnd } from '../../text/cut.js';
import type { Command } from '../ledger/command.js';
import type { Work } from '../ledger/ledger.js';
import type { Situation } from '../ledger/situation.js';
import { dollars, isExhausted } from '../ledger/spend.js';
import { passStep, type Step, taskStep } from '../ledger/step.js';
import { isLeftToReview } from '../review-only/rules.js';
import { giveCommand, toText } from '../wording.js';
import type { Retro } from './schema.js';

const MAX_GUIDANCE = 1000;

export const NO_RECORD = 'fix-issue has no record of work here, so there is nothing to look back on.';

const isClosed = ({ pull }: Situation): boolean => pull !== null && pull.state !== 'open';

const commentOf = (command?: Command): number | null =>
  command?.evidence?.kind === 'comment' ? command.evidence.id : null;

function newRetro({ retro }: Work, situation: Situation, command?: Command): Retro {
  return {
    state: 'asked',
    command: commentOf(command),
    guidance: cutEnd(command?.words ?? '', MAX_GUIDANCE),
    afterClose: isClosed(situation),
    read: retro?.read ?? null,
    proposals: null,
    note: '',
  };
}

export function withRetroAsked(work: Work, command: Command, situation: Situation): Work | string {
  if (isLeftToReview(work)) return 'fix-issue has only reviewed this, so there is no work of its own to look back on.';
  // The requester is empty only in a ledger that this command has just created.
  if (work.requester === '') return NO_RECORD;
  if (work.halt?.reason === 'vulnerability') return 'This may be a vulnerability, so nothing is filed about it.';
  if (work.retro?.state === 'filing') return { ...work, retro: { ...work.retro, command: commentOf(command) } };
  return { ...work, retro: newRetro(work, situation, command) };
}

export function withRetroAtClose(work: Work, situation: Situation): Work {
  const { retro, pull, delegation, pause, halt } = work;
  const isOurs = pull?.ours || (pull && delegation);
  const isBarred = pause?.why === 'stopped' || halt?.reason === 'vulnerability';
  const isDue = isOurs && isClosed(situation) && (!retro || (retro.state === 'done' && !retro.afterClose));
  return situation.config.retro.auto && isDue && !isBarred ? { ...work, retro: newRetro(work, situation) } : work;
}

/** Ends a retro with a note if it needs no model call, or the budget cannot pay for one. */
export function withNeedlessRetroEnded(work: Work, { retroEvidence: evidence, wording }: Situation): Work {
  if (work.retro?.state !== 'asked' || !evidence) return work;
  const ended = (note: string): Work => withRetroFiling(work, { note });
  if ('failure' in evidence) return ended(`It did not finish. ${evidence.failure}`);
  if (evidence.incidents === 0) return ended('The run was clean, so no model was asked and nothing was filed.');
  if (evidence.digest === work.retro.read)
    return ended('Nothing has happened since the last retro, so nothing more was filed.');
  if (!isExhausted(work.account)) return work;
  const { budget } = work.account;
  const remedy = toText(giveCommand('retro', { budget: Math.ceil(budget + 5) }), wording);
  return ended(`Too little of the ${dollars(budget)} budget is left for it. ${remedy}.`);
}

export function retroStep({ retro }: Work, { reviewOnly }: Situation): Step | undefined {
  if (!retro || retro.state === 'done' || reviewOnly) return undefined;
  return retro.state === 'asked' ? passStep('retro') : taskStep('file-proposals', 'retro');
}

/** Moves the retro on to filing, after which no model is called. */
export function withRetroFiling(work: Work, found: Partial<Pick<Retro, 'note' | 'read' | 'proposals'>>): Work {
  return { ...work, retro: work.retro && { ...work.retro, ...found, state: 'filing' } };
}

/** Cancels a retro that has not finished. */
export function withoutDueRetro(work: Work): Work {
  if (!work.retro || work.retro.state === 'done') return work;
  return { ...work, retro: { ...work.retro, state: 'done', proposals: null, note: 'It was stopped.' } };
}
