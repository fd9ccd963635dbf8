import { type Services, wordingForUser } from '../../context/context.js';
import { readUntilFresh } from '../../core/clock.js';
import { COMMANDS } from '../../core/ledger/command-table.js';
import { type Decision, nextStep } from '../../core/ledger/next-step.js';
import { withRunNoted } from '../../core/ledger/withdrawal.js';
import type { Value } from '../../core/results/index.js';
import { type ReviewOnly, withAnotherTry } from '../../core/review-only/rules.js';
import { Stop, stopRecord } from '../../core/stop.js';
import { toText } from '../../core/wording.js';
import { preflight } from '../../features/doctor/preflight.js';
import { admit } from '../../features/review-only/admit.js';
import { awaitTurn } from '../../features/review-only/wait-for-turn.js';
import { reply, stopText } from '../../render/comments.js';
import { standingOf } from '../../render/standing.js';
import { homeOf } from '../../state/adopt.js';
import { isBusy, whileBusy } from '../../state/busy.js';
import { replyToCommands, replyWithoutWork } from '../../state/commands.js';
import { decide } from '../../state/decide.js';
import {
  conclusionOf,
  type IssueState,
  readConfig,
  readIssueState,
  saveLedger,
  settingOf,
  waitedSinceRead,
} from '../../state/issue-state.js';
import { mentionRequester, withReviewersAsked } from '../../state/notifications.js';
import { clearStaleOutcome } from '../../state/outcome.js';
import type { PassInput } from '../../state/pass-input.js';
import { type Survey, survey } from '../../state/survey.js';
import { refuseTransferred } from '../../state/transferred.js';
import type { Trigger } from '../../state/trigger.js';
import { finishWithdrawal } from '../../state/withdraw.js';
import { noSuchBranch } from '../../workspace/repository.js';
import { PASS_CODE } from '../pass-code.js';
import { claim } from './claim.js';
import { openingLedger } from './initial-ledger.js';
import { routeSidePass } from './side-pass.js';
import { whyLabelIsNoWish } from './start-label.js';

const AT_WORK = 'Another run is at work, and will look again before it ends.';

const away = (note: string): Value<'route'> => ({ route: null, note });

/** Decides whether this run has work to do, and if so claims it and says which jobs it needs. */
export async function route(services: Services, trigger: Trigger): Promise<Value<'route'>> {
  const { forge, mode } = services;
  if (trigger.sender && !(await forge.canWrite(trigger.sender))) {
    return away(`${trigger.sender} does not have write access, so nothing was started.`);
  }
  try {
    const named = await freshBook(services, trigger);
    if (trigger.side) return await routeSidePass(services, named, trigger.side);
    const noWish = trigger.label && (await whyLabelIsNoWish(services, named, trigger.label, trigger.sender));
    if (noWish) return away(noWish);
    await refuseTransferred(forge, named);
    const home = await homeOf(forge, named);
    if (trigger.pushed) await clearStaleOutcome(services, named, home);
    const admission = await admit(services, home, trigger);
    if ('refusal' in admission) return away(toText(admission.refusal, wordingForUser(services)));
    const state = await awaitTurn(services, home, trigger);
    const { number, open } = state.issue;
    if (!open && !state.ledger) {
      if (!trigger.review) await replyWithoutWork(forge, state, trigger.comment);
      return away(`${state.issue.isPull ? 'Pull request' : 'Issue'} ${number} is closed.`);
    }
    if (mode.kind === 'workflow' && (trigger.relay || number !== trigger.number))
      return await relay(services, state, trigger);
    if (state.ledger && (await isBusy(services, state, state.ledger, trigger.command)))
      return away(trigger.review ? AT_WORK : await whileBusy(services, state, state.ledger));
    return await take(services, trigger.review ? state : await finishWithdrawal(services, state), trigger, admission);
  } catch (error) {
    // Whoever has only opened or edited an issue has asked nothing of us, and can mend nothing.
    const unasked = trigger.side && !trigger.sender;
    if (error instanceof Stop && error.reason === 'usage' && mode.kind !== 'terminal' && !unasked)
      await tell(services, trigger, error);
    throw error;
  }
}

/** A run can start before reads show the comment that started it, or the release of the run that dispatched it. */
function freshBook({ forge, run }: Services, { number, comment, sender, relay, side }: Trigger): Promise<IssueState> {
  return readUntilFresh(
    () => readIssueState(forge, number, { settings: true }),
    async ({ comments, ledger }) => {
      if (comment && !comments.some(({ id }) => id === comment)) return true;
      const owner = ledger?.owner;
      if (relay || side || !owner || owner.id === run.id || owner.expires !== null) return false;
      return !sender || !(await forge.runState(owner.id)).live;
    },
  );
}

/** The claim is queued under the issue's number, so only a run for that number may make it. */
async function relay(services: Services, state: IssueState, trigger: Trigger): Promise<Value<'route'>> {
  if (!trigger.sender && !state.ledger) return away('fix-issue is not working on this.');
  if (!trigger.sender && state.ledger && (await isBusy(services, state, state.ledger, undefined))) {
    return away(AT_WORK);
  }
  await services.forge.dispatch(state.issue.number);
  return away(`Passed on to a run for ${state.issue.number}.`);
}

async function take(
  services: Services,
  state: IssueState,
  trigger: Trigger,
  admission: ReviewOnly,
): Promise<Value<'route'>> {
  const { forge, mode } = services;
  const config = await readConfig(services);
  const opened = await openingLedger(services, state, config, trigger);
  const ledger = trigger.review ? { ...opened, work: { ...withAnotherTry(opened.work), watched: true } } : opened;
  const terms = { config, ledger, extra: trigger.command, withCi: true, reviewOnly: trigger.review && admission };
  const found = await survey(services, state, { ...terms, reviewOnlyIfLeft: admission });
  if (waitedSinceRead(forge, state)) return route(services, trigger);

  const trial = nextStep(found.situation);
  const obeyed = trial.answers.filter(({ refusal }) => refusal === undefined).map(({ command }) => command);
  const refusal = trial.answers.find(({ command }) => command === trigger.command)?.refusal;
  if (refusal && mode.kind === 'terminal') throw new Stop('usage', toText(refusal, wordingForUser(services)), '');
  const unasked = state.ledger
    ? obeyed.length === 0 && trial.answers.length > 0 && trial.step.kind !== 'rest'
    : obeyed.every(({ verb }) => COMMANDS[verb].cancelsRun === 'always');
  if (unasked && !trigger.review?.actor) {
    await replyToCommands(services, trial.answers);
    return away('Nobody has asked for anything that can be done.');
  }
  const { base, pull } = trial.ledger.work;
  if (!pull && state.issue.open && trial.step.kind === 'pass') await requireBase(services, base);
  if (!pull && trial.step.kind === 'pass' && trial.ledger.work.counts.passes === 0)
    await preflight(services, config, state.issue);

  const input = await preparePass(services, found, trial);
  const decision = await decide(services, { ...found, situation: { ...found.situation, ...input.facts } });
  if (trigger.review?.label) await forge.setLabel(trigger.number, trigger.review.label, false);
  const requester = (state.ledger && decision.ledger.work.requester) || (obeyed[0]?.by ?? '');
  const decided = { ...decision.ledger, work: { ...decision.ledger.work, requester } };
  if (decision.step.kind !== 'rest') {
    const mayBeWithdrawn = !trigger.review && (await forge.repository()).isPublic;
    const noted = mayBeWithdrawn ? withRunNoted(decided, services.run.id, state.comments.at(-1)?.id ?? 0) : decided;
    return { route: await claim(services, found, { ...decision, ledger: noted }, input), note: '' };
  }
  const resting = { ...decided, work: await withReviewersAsked(services, decided.work, config), owner: null };
  if (JSON.stringify(resting) !== JSON.stringify(state.ledger)) {
    await mentionRequester(services, { state, ledger: resting, config });
    await saveLedger(services, state, resting, config);
  }
  const { headline } = standingOf(resting, settingOf(services, config));
  return { ...away(`Nothing to do: ${headline}.`), conclusion: conclusionOf(services, state, resting, config) };
}

/** Reads what only the pass that is due needs. */
async function preparePass(services: Services, found: Survey, { step, ledger }: Decision): Promise<PassInput> {
  if (step.kind !== 'pass' || step.jobs.length === 0) return {};
  const prepare = await PASS_CODE[step.pass].prepare?.();
  return prepare?.(services, found, { work: ledger.work, jobs: step.jobs }) ?? {};
}

async function requireBase({ forge, mode }: Services, base: string): Promise<void> {
  // A workflow has been read from the default branch, so that one exists.
  if (mode.kind !== 'terminal' && base === (await forge.repository()).defaultBranch) return;
  if (!(await forge.branchHead(base))) throw noSuchBranch(base);
}

/** A mistake that stops `route` leaves no status comment to say so, and few people watch the Actions tab. */
async function tell({ forge, progress }: Services, trigger: Trigger, error: Stop): Promise<void> {
  const body = reply(
    trigger.comment ?? null,
    `**fix-issue did not start.** ${stopText(stopRecord(error), forge.wording)}`,
  );
  try {
    if ((await forge.comments(trigger.number)).at(-1)?.body !== body) await forge.addComment(trigger.number, body);
  } catch {
    progress.note('the reason could not be posted as a comment');
  }
}
