import { classifying } from '../../agent/roles/classifier.js';
import { agentFor, type Context } from '../../context/context.js';
import type { Value } from '../../core/results/index.js';
import { Stop } from '../../core/stop.js';

export async function classify(context: Context<'classify'>): Promise<Value<'classify'>> {
  const { route, progress } = context;
  // A workflow that is wired by hand may not know, and would go on to plan.
  if (route.pass === 'retro') {
    const remedy =
      'When the `pass` output of `route` is `retro`, run the `retro` action in place of `classify` and `plan`.';
    throw new Stop('usage', 'A retro pass makes no plan.', remedy);
  }
  if (route.intake) return (await import('../../features/intake/index.js')).intake(context, route.intake);
  const agent = await agentFor(context, { allowance: route.allowance, deadline: 'plan' });
  const classification = await agent.run(classifying(route.issue));
  progress.note(`${classification.type}: ${classification.title}`);
  return classification;
}
