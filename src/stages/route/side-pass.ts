import { requireEngine, type Services, wordingForUser } from '../../context/context.js';
import { nextStep } from '../../core/ledger/next-step.js';
import { PASSES } from '../../core/ledger/pass-table.js';
import type { Value } from '../../core/results/index.js';
import { toText } from '../../core/wording.js';
import { type IssueState, readConfig } from '../../state/issue-state.js';
import { buildRouteAbout } from '../../state/standalone.js';
import type { SideTrigger } from '../../state/trigger.js';
import { PASS_CODE } from '../pass-code.js';

/** Routes a side pass. It claims nothing and writes no ledger, so it can start no work. */
export async function routeSidePass(
  services: Services,
  state: IssueState,
  { pass, request }: SideTrigger,
): Promise<Value<'route'>> {
  const { run } = services;
  const config = await readConfig(services);
  const admission = await PASS_CODE[pass].admit(services, state, { request, config });
  if ('refusal' in admission) return { route: null, note: admission.refusal };

  const { daily } = PASSES[pass].limits(config);
  const isCommanded = request.cause === 'command';
  const isOverDailyCap =
    !isCommanded && daily !== undefined && !(await requireEngine(services).isWithinDailyCap(run.id, daily.runs));
  const { step } = nextStep({ config, sidePass: pass, isOverDailyCap });
  if (step.kind === 'decline') return { route: null, note: toText(step.why, wordingForUser(services)) };
  const { jobs, allowance } = step;
  const route = { ...(await buildRouteAbout(services, state.issue)), ...admission.route, pass, jobs, allowance };
  return { route, note: '' };
}
