import { decisionText } from '../../agent/roles/answered.js';
import { classifyTask } from '../../agent/roles/classifier.js';
import { type Context, openStageAgent } from '../../context/context.js';
import { warnOfMissingFiles } from '../../context/missing-files.js';
import type { Value } from '../../core/results/index.js';

/** Has the classifier give the issue a type and a title. */
export async function classify(context: Context<'classify'>): Promise<Value<'classify'>> {
  const { route, progress } = context;
  await warnOfMissingFiles(context);
  const agent = await openStageAgent(context, { allowance: route.allowance, deadline: 'plan' });
  const guidance = [...(route.answered ? [decisionText(route.answered)] : []), ...(route.guidance ?? [])];
  const classification = await agent.run(classifyTask(route.issue, guidance));
  progress.note(`${classification.type}: ${classification.title}`);
  return classification;
}
