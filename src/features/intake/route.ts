import type { Services } from '../../context/context.js';
import type { IntakeRequest } from '../../core/intake/rules.js';
import { bears, TRIAGE_LABELS } from '../../core/ledger/labels.js';
import type { Value } from '../../core/results/index.js';
import { Stop } from '../../core/stop.js';
import { reply } from '../../render/comments.js';
import { type IssueState, postOnce, readConfig } from '../../state/issue-state.js';
import { mirror } from '../../state/labels.js';
import { routeForOne } from '../../state/standalone.js';
import { answers, lastIntake, reasonToStandBack } from './record.js';

/** An intake pass is `classify` and nothing else. It claims no work and writes no ledger, so it can start none. */
export async function routeIntake(
  services: Services,
  state: IssueState,
  request: IntakeRequest,
): Promise<Value<'route'>> {
  const { forge, mode, run, progress } = services;
  const { issue } = state;
  const away = (note: string): Value<'route'> => ({ route: null, note });
  const config = await readConfig(services);
  const earlier = (await lastIntake(forge, state.comments))?.record;
  const repeated = earlier !== undefined && answers(earlier, request, state);
  const reopening = request.cause === 'command' && !repeated;
  const asItWillBe = reopening ? { ...state, issue: { ...issue, open: true } } : state;
  const reason = await reasonToStandBack(forge, asItWillBe, { request, config, earlier });
  if (reason && mode.kind === 'terminal') throw new Stop('usage', reason, '');
  if (reason && reopening) await postOnce(forge, issue.number, 'reply', reply(request.comment, reason));
  if (reason) return away(reason);

  if (reopening) {
    // A courtesy, for which no work should be lost.
    if (request.comment) await forge.react(request.comment, 'eyes').catch(({ message }) => progress.warn(message));
    if (!issue.open) await forge.reopen(issue.number);
    await mirror(forge, config, issue, { family: TRIAGE_LABELS, wanted: null });
  } else if (repeated) {
    const done = bears(issue.labels, config.labels[earlier.outcome]) && !earlier.original?.close;
    if (done) return away('Nothing has been said since the last triage.');
  }
  if (request.cause !== 'command') {
    const most = config.triage['per-day'];
    if (!(await forge.isWithinDailyCap(run.id, most))) {
      const command = forge.wording.name({ verb: 'triage' });
      return away(`The ${most} runs a day of \`triage.per-day\` are used up. ${command} still works.`);
    }
  }
  const alone = await routeForOne(services, issue);
  const route = { ...alone, pass: 'intake', intake: request, allowance: config.triage.budget } as const;
  return { route: { ...route, jobs: ['plan'] }, note: '' };
}
