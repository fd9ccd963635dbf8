import { classifyTask } from '../../agent/roles/classifier.js';
import { type Context, openStageAgent } from '../../context/context.js';
import { warnOfMissingFiles } from '../../context/missing-files.js';
import type { Value } from '../../core/results/index.js';

/** Has the classifier give the issue a type and a title. */
export async function classify(context: Context<'classify'>): Promise<Value<'classify'>> {
  const { route, progress } = context;
  await warnOfMissingFiles(context);
  const agent = await openStageAgent(context, { allowance: route.allowance, deadline: 'plan' });
  const classification = await agent.run(classifyTask(route.issue, route.guidance));
  progress.note(`${classification.type}: ${classification.title}`);
  return classification;
}
