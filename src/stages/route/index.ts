import { requireEngine, type Services, wordingForUser } from '../../context/context.js';
import { readUntilFresh } from '../../core/clock.js';
import { COMMANDS } from '../../core/ledger/command-table.js';
import { type Decision, nextStep } from '../../core/ledger/next-step.js';
import { withRunRecorded } from '../../core/ledger/withdrawal.js';
import type { Value } from '../../core/results/index.js';
import { type ReviewOnly, withAnotherTry } from '../../core/review-only/rules.js';
import { Stop, stopRecord } from '../../core/stop.js';
import { isSameThread } from '../../core/thread.js';
import { threadName, toText } from '../../core/wording.js';
import { preflight } from '../../features/doctor/preflight.js';
import { admitEvent } from '../../features/review-only/admit.js';
import { awaitTurn } from '../../features/review-only/wait-for-turn.js';
import { replyComment, stopText } from '../../render/comments.js';
import { statusTextOf } from '../../render/status-text.js';
import { findLedgerHolder } from '../../state/adopt.js';
import { BUSY_NOTE, isBusy, respondWhileBusy } from '../../state/busy.js';
import { replyToCommands, replyWithoutWork } from '../../state/commands.js';
import { refuseConfidential } from '../../state/confidential.js';
import { decide } from '../../state/decide.js';
import {
  conclusionOf,
  type IssueState,
  readConfig,
  readIssueState,
  renderContextOf,
  saveLedger,
  waitedSinceRead,
} from '../../state/issue-state.js';
import { mentionRequester, requestReviewers } from '../../state/notifications.js';
import { clearStaleOutcomeLabel } from '../../state/outcome-label.js';
import type { PassInput } from '../../state/pass-input.js';
import { answerStrayCommands } from '../../state/stray-commands.js';
import { readSurvey, type Survey } from '../../state/survey.js';
import { refuseTransferred } from '../../state/transferred.js';
import type { Trigger } from '../../state/trigger.js';
import { finishWithdrawal } from '../../state/withdraw.js';
import { noSuchBranch } from '../../workspace/git/repository.js';
import { PASS_CODE } from '../pass-code.js';
import { claim } from './claim.js';
import { buildInitialLedger } from './initial-ledger.js';
import { isReplyToFinding } from './reply.js';
import { routeSidePass } from './side-pass.js';
import { whyLabelIsIgnored } from './start-label.js';

const noWork = (note: string): Value<'route'> => ({ route: null, note });

/** Decides whether this run has work to do, and if so claims it and says which jobs it needs. */
export async function route(services: Services, trigger: Trigger): Promise<Value<'route'>> {
  const { forge, mode } = services;
  if (trigger.sender && !(await forge.canWrite(trigger.sender))) {
    return noWork(`${trigger.sender} does not have write access, so nothing was started.`);
  }
  try {
    if (trigger.reply && !(await isReplyToFinding(forge, trigger.thread.number, trigger.reply.id))) {
      // With both workflows, only the main one answers.
      if (trigger.reply.isCommand && !(trigger.review && (await requireEngine(services).hasMainWorkflow())))
        await answerStrayCommands(forge, trigger.thread.number, trigger.reply.id);
      return noWork('The reply is not to a finding of fix-issue.');
    }
    const triggerState = await readFreshState(services, trigger);
    refuseConfidential(triggerState.issue);
    if (trigger.side) return await routeSidePass(services, triggerState, trigger.side);
    const whyIgnored =
      trigger.label && (await whyLabelIsIgnored(services, triggerState, trigger.label, trigger.sender));
    if (whyIgnored) return noWork(whyIgnored);
    await refuseTransferred(forge, triggerState);
    const workState = await findLedgerHolder(forge, triggerState);
    refuseConfidential(workState.issue);
    if (trigger.pushed) await clearStaleOutcomeLabel(services, triggerState, workState);
    const admission = await admitEvent(services, workState, trigger);
    if ('refusal' in admission) return noWork(toText(admission.refusal, wordingForUser(services)));
    const state = await awaitTurn(services, workState, trigger);
    if (!state.issue.open && !state.ledger) {
      if (!trigger.review) await replyWithoutWork(forge, state, trigger.comment);
      return noWork(`${threadName(state.issue, forge.wording)} is closed.`);
    }
    if (mode.kind === 'workflow' && (trigger.relay || !isSameThread(state.issue, triggerState.issue)))
      return await relay(services, state, trigger);
    if (state.ledger && (await isBusy(services, state, state.ledger, trigger.command)))
      return noWork(trigger.review ? BUSY_NOTE : await respondWhileBusy(services, state, state.ledger));
    // Where a comment starts no run, it is this run's to answer.
    const pull = state.ledger?.work.pull;
    if (pull && !forge.wording.startsByItself) await answerStrayCommands(forge, pull.number);
    return await decideAndClaim(
      services,
      trigger.review ? state : await finishWithdrawal(services, state),
      trigger,
      admission,
    );
  } catch (error) {
    // Someone who only opened or edited an issue did not ask us for anything, and cannot fix the mistake.
    const isAutomatic = trigger.side && !trigger.sender;
    if (error instanceof Stop && error.reason === 'usage' && mode.kind !== 'terminal' && !isAutomatic)
      await postFailureToStart(services, trigger, error);
    throw error;
  }
}

/**
 * Reads the issue until it is up to date. A run can start before GitHub shows the comment that started it, or shows
 * that the run that dispatched it has released its claim.
 */
function readFreshState(
  { forge, engine, run }: Services,
  { thread, comment, sender, relay, side }: Trigger,
): Promise<IssueState> {
  return readUntilFresh(
    () => readIssueState(forge, thread, { settings: true }),
    async ({ comments, ledger }) => {
      if (comment && !comments.some(({ id }) => id === comment)) return true;
      const owner = ledger?.owner;
      if (relay || side || !owner || owner.id === run.id || owner.expires !== null) return false;
      return !sender || !(await engine?.readRunState(owner.id))?.live;
    },
  );
}

/** Dispatches a run for the issue. Claims are queued by issue number, so only a run for that number may make one. */
async function relay(services: Services, state: IssueState, trigger: Trigger): Promise<Value<'route'>> {
  if (!trigger.sender && !state.ledger) return noWork('fix-issue is not working on this.');
  if (!trigger.sender && state.ledger && (await isBusy(services, state, state.ledger, undefined))) {
    return noWork(BUSY_NOTE);
  }
  await requireEngine(services).dispatch(state.issue);
  return noWork(`Passed on to a run for ${state.issue.number}.`);
}

/** Surveys the forge and applies the commands. Then claims the work, or saves the ledger if there is nothing to run. */
async function decideAndClaim(
  services: Services,
  state: IssueState,
  trigger: Trigger,
  admission: ReviewOnly,
): Promise<Value<'route'>> {
  const { forge, mode } = services;
  const config = await readConfig(services);
  const initial = await buildInitialLedger(services, state, config, trigger);
  // A reply leaves the work as it finds it.
  const startsReview = trigger.review && trigger.reply?.isCommand !== false;
  const ledger = startsReview ? { ...initial, work: { ...withAnotherTry(initial.work), watched: true } } : initial;
  const options = { config, ledger, extra: trigger.command, withCi: true, reviewOnly: trigger.review && admission };
  const survey = await readSurvey(services, state, { ...options, reviewOnlyIfLeft: admission });
  if (waitedSinceRead(forge, state)) return route(services, trigger);

  const preview = nextStep(survey.situation);
  const accepted = preview.answers.filter(({ refusal }) => refusal === undefined).map(({ command }) => command);
  const refusal = preview.answers.find(({ command }) => command === trigger.command)?.refusal;
  if (refusal && mode.kind === 'terminal') throw new Stop('usage', toText(refusal, wordingForUser(services)), '');
  const nothingRequested = state.ledger
    ? accepted.length === 0 && preview.answers.length > 0 && preview.step.kind !== 'idle'
    : accepted.every(({ verb }) => COMMANDS[verb].cancelsRun === 'always');
  if (nothingRequested && !trigger.review?.actor) {
    await replyToCommands(services, preview.answers);
    return noWork('Nobody has asked for anything that can be done.');
  }
  const { base, pull } = preview.ledger.work;
  if (!pull && state.issue.open && preview.step.kind === 'pass') await requireBase(services, base);
  if (!pull && preview.step.kind === 'pass' && preview.ledger.work.counts.passes === 0)
    await preflight(services, config, state.issue);

  const input = await preparePass(services, survey, preview);
  const decision = await decide(services, { ...survey, situation: { ...survey.situation, ...input.facts } });
  if (trigger.review?.label) await forge.labels?.set(trigger.thread, trigger.review.label, false);
  const requester = (state.ledger && decision.ledger.work.requester) || (accepted[0]?.by ?? '');
  const decided = { ...decision.ledger, work: { ...decision.ledger.work, requester } };
  if (decision.step.kind !== 'idle') {
    const mayBeWithdrawn = !trigger.review && (await forge.readRepository()).isPublic;
    const noted = mayBeWithdrawn ? withRunRecorded(decided, services.run.id, state.comments.at(-1)?.id ?? 0) : decided;
    return { route: await claim(services, survey, { ...decision, ledger: noted }, input), note: '' };
  }
  const released = { ...decided, work: await requestReviewers(services, decided.work, config), owner: null };
  if (JSON.stringify(released) !== JSON.stringify(state.ledger)) {
    await mentionRequester(services, { state, ledger: released, config });
    await saveLedger(services, state, released, config);
  }
  const { headline } = statusTextOf(released, renderContextOf(services, config));
  return { ...noWork(`Nothing to do: ${headline}.`), conclusion: conclusionOf(services, state, released, config) };
}

/** Reads the input that only the next pass needs. */
async function preparePass(services: Services, survey: Survey, { step, ledger }: Decision): Promise<PassInput> {
  if (step.kind !== 'pass' || step.jobs.length === 0) return {};
  return PASS_CODE[step.pass].prepare?.(services, survey, { work: ledger.work, jobs: step.jobs }) ?? {};
}

async function requireBase({ forge, mode }: Services, base: string): Promise<void> {
  // The workflow was read from the default branch, so that branch exists.
  if (mode.kind !== 'terminal' && base === (await forge.readRepository()).defaultBranch) return;
  if (!(await forge.readBranchHead(base))) throw noSuchBranch(base);
}

/** Posts why `route` stopped. There is no status comment to say so, and few people watch the Actions tab. */
async function postFailureToStart({ forge, progress }: Services, trigger: Trigger, error: Stop): Promise<void> {
  const body = replyComment(
    trigger.comment ?? null,
    `**fix-issue did not start.** ${stopText(stopRecord(error), forge.wording)}`,
  );
  try {
    if ((await forge.listComments(trigger.thread)).at(-1)?.body !== body) await forge.addComment(trigger.thread, body);
  } catch {
    progress.note('the reason could not be posted as a comment');
  }
}
