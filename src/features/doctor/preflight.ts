import type { Services } from '../../context/context.js';
import type { Config } from '../../core/config/config.js';
import { fillPattern, slugOf } from '../../core/config/patterns.js';
import { Stop } from '../../core/stop.js';
import { joinPhrases, phrase, START } from '../../core/wording.js';
import type { Issue } from '../../forge/forge.js';
import { type Caller, callerIn, pushesAsAnother } from '../../forge/github/caller-workflow.js';
import { readWorkflow } from '../../forge/github/workflow-file.js';
import { latePitfalls } from './caller.js';
import { isFault, type Line } from './checkup.js';
import { unsignedPush } from './rules.js';

/** A workflow of the same name in another repository may wrap ours, and pass it secrets and inputs of its own. */
function sureFaults(caller: Caller, config: Config): Line[] {
  const mayBeWrapped = caller.calls !== null && !/^[\w-]+\/fix-issue\//.test(caller.job.uses ?? '');
  return latePitfalls(caller, config).filter((line) => isFault(line) && (!mayBeWrapped || line.topic === 'triggers'));
}

/**
 * What `route` can rule out before the first model call, mostly from what it has read already. Only what is sure to end
 * the work belongs here, since nobody can overrule it. The gate and the base are part of every survey.
 */
export async function preflight({ forge, mode }: Services, config: Config, issue: Issue): Promise<void> {
  const source = mode.kind === 'terminal' ? undefined : await forge.callerFile();
  const workflow = source && readWorkflow(source.path, source.text);
  const caller = workflow && callerIn(workflow);
  const faults = caller ? sureFaults(caller, config) : [];
  const branch = fillPattern(config.patterns.branch, { number: issue.number, slug: slugOf(issue.title), type: 'fix' });
  const mayBypass = caller && pushesAsAnother(caller);
  if (config['sign-commits'] === false && !mayBypass && (await forge.signing?.isRequiredOn(branch)))
    faults.push(unsignedPush(branch));
  if (faults.length === 0) return;
  const remedy = joinPhrases([...faults.map(({ mend }) => mend), phrase`Then ${START}.`]);
  throw new Stop('usage', faults.map(({ message }) => message).join(' '), remedy);
}
