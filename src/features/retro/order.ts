import { commandsAsText } from '../../agent/roles/planner.js';
import type { Services } from '../../context/context.js';
import { digestOf } from '../../core/digest.js';
import type { Work } from '../../core/ledger/ledger.js';
import { dollars, LEAST_USEFUL_BUDGET, left } from '../../core/ledger/spend.js';
import { withRetroRead } from '../../core/retro/rules.js';
import type { RetroOrder } from '../../core/retro/schema.js';
import { Stop } from '../../core/stop.js';
import { giveCommand, toText } from '../../core/wording.js';
import type { Survey } from '../../state/survey.js';
import { gatherIncidents } from './incidents.js';

/** What the model is to read, or, where code can tell that none need be paid, the work with the reason noted. */
export async function retroOrderFor(
  services: Services,
  found: Survey,
  work: Work,
): Promise<{ work: Work; order?: RetroOrder }> {
  const ended = (note: string): { work: Work } => ({ work: withRetroRead(work, { note }) });
  const { guidance = '', read } = work.retro ?? {};
  const incidents = await gatherIncidents(services, found, work).catch((error) =>
    error instanceof Stop && error.reason === 'forge' ? error : Promise.reject(error),
  );
  if (incidents instanceof Stop) return ended(`It did not finish. ${incidents.message}`);
  if (incidents.length === 0) return ended('The run was clean, so no model was asked and nothing was filed.');
  const digest = digestOf(guidance, ...incidents.map(({ what, text }) => `${what}\n${text}`));
  if (digest === read) return ended('Nothing has happened since the last retro, so nothing more was filed.');
  const { budget } = work.account;
  if (left(work.account) < LEAST_USEFUL_BUDGET) {
    const remedy = toText(giveCommand('retro', { budget: Math.ceil(budget + 5) }), services.forge.wording);
    return ended(`Too little of the ${dollars(budget)} budget is left for it. ${remedy}.`);
  }
  return { work, order: { story: storyOf(found, work), incidents, digest, guidance } };
}

function storyOf({ pull, plan, situation }: Survey, work: Work): string {
  const agreed = plan?.contract?.plan;
  return [
    agreed && `The plan (number ${work.revision}): ${agreed.summary}`,
    agreed && `Commands in the plan:\n${commandsAsText(agreed.setup, agreed.checks)}`,
    work.delegation && 'Copilot made the change, and fix-issue ran no commands before its pushes.',
    ...work.history.map((summary, index) => `Push ${index + 1}: ${summary}`),
    `Review rounds: ${work.round}. Lenses: ${situation.config.review.join(', ') || 'none'}.`,
    pull ? `The pull request is ${pull.state}.` : 'No pull request was opened.',
  ]
    .filter(Boolean)
    .join('\n');
}
