import { commandsAsText } from '../../agent/roles/planner.js';
import { digestOf } from '../../core/digest.js';
import type { Work } from '../../core/ledger/ledger.js';
import { Stop } from '../../core/stop.js';
import type { PreparePass } from '../../state/pass-input.js';
import type { Survey } from '../../state/survey.js';
import { gatherIncidents } from './incidents.js';

/** Gathers the retro's input in `route`. `nextStep` then decides whether it is worth a model call. */
export const prepareRetro: PreparePass = async (services, survey, { work }) => {
  const incidents = await gatherIncidents(services, survey, work).catch((error) =>
    error instanceof Stop && error.reason === 'forge' ? error : Promise.reject(error),
  );
  if (incidents instanceof Stop) return { facts: { retroEvidence: { failure: incidents.message } } };
  const guidance = work.retro?.guidance ?? '';
  const digest = digestOf(guidance, ...incidents.map(({ what, text }) => `${what}\n${text}`));
  return {
    facts: { retroEvidence: { incidents: incidents.length, digest } },
    route: { retro: { story: summariseWork(survey, work), incidents, digest, guidance } },
  };
};

/** A summary of the work for the model: the plan, the pushes and the reviews. */
function summariseWork({ pull, plan, situation }: Survey, work: Work): string {
  const agreed = plan?.contract?.plan;
  return [
    agreed && `The plan (number ${work.revision}): ${agreed.summary}`,
    agreed && `Commands in the plan:\n${commandsAsText(agreed.setup, agreed.checks)}`,
    work.delegation && 'Copilot made the change, and fix-issue ran no commands before its pushes.',
    ...work.history.map((summary, index) => `Push ${index + 1}: ${summary}`),
    `Review rounds: ${work.round}. Lenses: ${situation.config.review.join(', ') || 'none'}.`,
    pull ? `The change was offered for review, and is ${pull.state}.` : 'No change was offered for review.',
  ]
    .filter(Boolean)
    .join('\n');
}
