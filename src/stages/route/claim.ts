import { randomUUID } from 'node:crypto';
import { vendorSoFar, withProviders } from '../../agent/access.js';
import { isWiredForConversation, loadJson, type Services } from '../../context/context.js';
import type { Config } from '../../core/config/config.js';
import type { Work } from '../../core/ledger/ledger.js';
import type { Decision } from '../../core/ledger/next-step.js';
import { PASSES } from '../../core/ledger/pass-table.js';
import { reserve } from '../../core/ledger/spend.js';
import { passStep } from '../../core/ledger/step.js';
import { Panel, type Route } from '../../core/results/index.js';
import { threadOf } from '../../core/thread.js';
import { saveLedger } from '../../state/issue-state.js';
import { buildOrder, buildReviewOrder } from '../../state/orders.js';
import type { PassInput } from '../../state/pass-input.js';
import { verifyAnswer } from '../../state/question.js';
import { withReviewBegun } from '../../state/saved-results.js';
import type { Survey } from '../../state/survey.js';
import { readSubject } from '../../state/umbrella/subject.js';

const TERMINAL_CLAIM_MS = 8 * 3_600_000;

/** Claims the work for this run, reserves its first job's allowance, and gathers what its jobs will need. */
export async function claim(services: Services, survey: Survey, decision: Decision, input: PassInput): Promise<Route> {
  const { forge, run, mode } = services;
  const { ledger, step, reviewOnly } = decision;
  const { config } = survey.situation;
  // An unusable gate stops any pass that needs it. The run that escalates still needs a value here.
  const gate = typeof survey.situation.gate === 'string' ? survey.situation.gate : 'comment';
  let { work } = ledger;
  // Only `finalize` can escalate, so that takes a pass too.
  const { pass, jobs, maxAllowance } = step.kind === 'pass' ? step : passStep('wake-up');
  const [firstJob] = jobs;
  work = {
    ...work,
    counts: { ...work.counts, passes: work.counts.passes + (PASSES[pass].isAside ? 0 : 1) },
    account: firstJob === 'plan' || firstJob === 'implement' ? reserve(work.account, firstJob) : work.account,
    plan: work.plan && firstJob === 'approve' ? { ...work.plan, gate, run: run.id } : work.plan,
  };
  if (firstJob === 'review') work = withReviewBegun(work, maxAllowance);
  const needsOrder = firstJob === 'implement' || firstJob === 'validate';
  // An umbrella's item may have been chosen since the survey.
  const subject = await readSubject(forge, survey.state.issue, work.item);
  const order = needsOrder
    ? await buildOrder(services, { ...survey, state: { ...survey.state, subject } }, work)
    : null;
  const reviewOrder =
    firstJob === 'review'
      ? await buildReviewOrder(services, survey, work, await readReviewRange(services, survey, work))
      : null;
  const keptPanel =
    firstJob === 'review' && work.keptPanel ? await loadJson(services, work.keptPanel, Panel) : undefined;

  const { share = 1 } = PASSES[pass];
  const owner = {
    ...run,
    claim: randomUUID().slice(0, 8),
    pass,
    reviewOnly: reviewOnly && true,
    expires: mode.kind === 'terminal' ? Date.now() + TERMINAL_CLAIM_MS : null,
  };
  services.journal?.beginPass(owner.claim, work.account.charges, survey.state.ledger?.owner ?? null);
  return {
    run,
    claim: owner.claim,
    pass,
    jobs: [...jobs, 'finalize'],
    thread: threadOf(survey.state.issue),
    issue: subject,
    guidance: jobs.includes('plan') ? work.guidance.map(({ words }) => words) : undefined,
    conversation: isWiredForConversation(services),
    mayAsk: config.questions !== false && isWiredForConversation(services) && !work.question,
    answered: await verifyAnswer(services, work, survey.comments),
    status: await saveLedger(services, survey.state, { ...ledger, owner, work }, config),
    pull: work.pull?.number,
    config: withEarlierVendor(services, config, work),
    gate,
    environment: mode.kind === 'workflow' ? mode.environment : null,
    base: work.base,
    defaultBranch: (await forge.readRepository()).defaultBranch,
    ciConfigPath: (await forge.readRepository()).ciConfigPath,
    allowance: (work.account.reserved.plan ?? 0) * share,
    order: order && { ...order, ...input.order, allowance: order.allowance * share },
    reviewOrder: reviewOrder && { ...reviewOrder, allowance: reviewOrder.allowance * share },
    reviewOnly,
    discreet: (await forge.readRepository()).isPublic && !work.cleared,
    keptChange: null,
    keptPanel: keptPanel ?? null,
    ...(jobs.length > 0 && input.route),
  };
}

/** At a terminal, work stays with the vendor that it began with, whichever keys this shell happens to have. */
function withEarlierVendor({ mode, models }: Services, config: Config, { account }: Work): Config {
  const vendor = mode.kind === 'terminal' && vendorSoFar(models, config, account.charges);
  return vendor ? withProviders(models, config, vendor) : config;
}

async function readReviewRange(
  { forge }: Services,
  { pull }: Survey,
  work: Work,
): Promise<{ base: string; head: string }> {
  const head = work.head ?? pull?.head ?? '';
  return { base: work.mergeBase ?? (await forge.compare(pull?.base ?? work.base, head)).mergeBase, head };
}
