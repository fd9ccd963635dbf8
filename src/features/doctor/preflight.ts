import type { Services } from '../../context/context.js';
import type { Config } from '../../core/config/config.js';
import { fillPattern, slugOf } from '../../core/config/patterns.js';
import { Stop } from '../../core/stop.js';
import { joinPhrases, phrase, START } from '../../core/wording.js';
import { type Caller, callerIn, hasPushCredential } from '../../forge/github/caller-workflow.js';
import { readWorkflow } from '../../forge/github/workflow-file.js';
import type { Issue } from '../../forge/threads.js';
import { unsignedPush } from './branch-rules.js';
import { lateFailureLines } from './caller.js';
import { type DoctorLine, isFault } from './line.js';

/**
 * The faults that are certain. The caller may call a wrapper of the same name in another repository, which passes its
 * own secrets and inputs to ours. Then only a missing trigger is certain.
 */
function certainFaults(caller: Caller, config: Config): DoctorLine[] {
  const mayBeWrapped = caller.calls !== null && !/^[\w-]+\/fix-issue\//.test(caller.job.uses ?? '');
  return lateFailureLines(caller, config).filter(
    (line) => isFault(line) && (!mayBeWrapped || line.topic === 'triggers'),
  );
}

/**
 * Stops in `route`, before the first model call, if the setup is sure to make the work fail. It mostly uses what
 * `route` has already read. Nobody can override it, so only certain failures belong here. The gate and the base are not
 * checked here, because every survey covers them.
 */
export async function preflight({ forge, engine, mode }: Services, config: Config, issue: Issue): Promise<void> {
  const source = mode.kind === 'terminal' ? undefined : await engine?.readCallerFile();
  const workflow = source && readWorkflow(source.path, source.text);
  const caller = workflow && callerIn(workflow);
  const faults = caller ? certainFaults(caller, config) : [];
  const branch = fillPattern(config.patterns.branch, { number: issue.number, slug: slugOf(issue.title), type: 'fix' });
  const mayBypass = caller && hasPushCredential(caller);
  if (config['sign-commits'] === false && !mayBypass && (await forge.signing?.isRequiredOn(branch)))
    faults.push(unsignedPush(branch));
  if (faults.length === 0) return;
  const remedy = joinPhrases([...faults.map(({ mend }) => mend), phrase`Then ${START}.`]);
  throw new Stop('usage', faults.map(({ message }) => message).join(' '), remedy);
}
