import { randomUUID } from 'node:crypto';
import { loadJson, type Services } from '../../context/context.js';
import type { Ledger, Work } from '../../core/ledger/ledger.js';
import type { Step } from '../../core/ledger/next-step.js';
import type { Job } from '../../core/ledger/sequence.js';
import { reserve } from '../../core/ledger/spend.js';
import { Change, Panel, type Route } from '../../core/results/index.js';
import { retroOrderFor } from '../../features/retro/order.js';
import { saveLedger } from '../../state/issue-state.js';
import { orderFor, reviewOrderFor } from '../../state/orders.js';
import { withReviewBegun } from '../../state/salvage.js';
import type { Survey } from '../../state/survey.js';
import { subjectOf } from '../../state/umbrella/subject.js';

const TERMINAL_CLAIM_MS = 8 * 3_600_000;

/** Takes the work for this run, reserves its first job's allowance, and gathers what its jobs will need. */
export async function claim(services: Services, found: Survey, ledger: Ledger, step: Step): Promise<Route> {
  const { forge, run, mode } = services;
  const { config, reviewOnly } = found.situation;
  // A pass never starts at a gate that cannot work, but the run that escalates may.
  const gate = typeof found.situation.gate === 'string' ? found.situation.gate : 'comment';
  let { work } = ledger;
  let jobs: Job[] = step.kind === 'pass' ? step.jobs : [];
  // GitHub's approval records do not say which attempt they are from, so a re-run hands the gate to a fresh run.
  if (gate === 'environment' && jobs.includes('approve') && run.attempt > 1) jobs = [];

  const isOnOwnCommits = jobs.includes('validate') && !(step.kind === 'pass' && step.pass === 'recheck');
  const loaded = isOnOwnCommits ? await keptChangeOf(services, work) : null;
  // Commits that did reach the branch, as they are or signed, are built on there like any others.
  const arrived = work.head !== null && (loaded?.head === work.head || loaded?.start !== work.head);
  const keptChange = jobs.includes('implement') && arrived ? null : loaded;
  if (isOnOwnCommits && work.kept && !keptChange) {
    services.progress.warn('The unpublished commits have expired, or are on another machine, so they are made again.');
    work = { ...work, kept: null };
    if (!jobs.includes('implement')) jobs = jobs.toSpliced(jobs.indexOf('validate'), 0, 'implement');
  }
  const retro =
    step.kind === 'pass' && step.pass === 'retro' && jobs.length > 0
      ? await retroOrderFor(services, found, work)
      : undefined;
  if (retro) work = retro.work;
  if (retro && !retro.order) jobs = [];
  const [first] = jobs;
  work = {
    ...work,
    counts: { ...work.counts, passes: work.counts.passes + 1 },
    account: first === 'plan' || first === 'implement' ? reserve(work.account, first) : work.account,
    plan: work.plan && first === 'approve' ? { ...work.plan, gate, run: run.id } : work.plan,
  };
  if (first === 'review') work = withReviewBegun(work);
  const consented = first === 'implement' || first === 'validate';
  // An umbrella's item may have been chosen since the survey.
  const subject = await subjectOf(forge, found.state.issue, work.item);
  const order = consented ? await orderFor(services, { ...found, state: { ...found.state, subject } }, work) : null;
  const reviewOrder =
    first === 'review' ? await reviewOrderFor(services, found, work, await spanOf(services, found, work)) : null;
  const keptPanel = first === 'review' && work.keptPanel ? await loadJson(services, work.keptPanel, Panel) : undefined;

  const pass = step.kind === 'pass' ? step.pass : 'wake-up';
  const owner = {
    ...run,
    claim: randomUUID().slice(0, 8),
    pass,
    reviewOnly: reviewOnly && true,
    expires: mode.kind === 'terminal' ? Date.now() + TERMINAL_CLAIM_MS : null,
  };
  services.journal?.beginPass(owner.claim, work.account.charges, found.state.ledger?.owner ?? null);
  return {
    run,
    claim: owner.claim,
    pass,
    retro: retro?.order,
    jobs: [...jobs, 'finalize'],
    issue: subject,
    status: await saveLedger(services, found.state, { ...ledger, owner, work }, config),
    pull: work.pull?.number,
    config,
    gate,
    environment: mode.kind === 'workflow' ? mode.environment : null,
    base: work.base,
    defaultBranch: (await forge.repository()).defaultBranch,
    allowance: work.account.reserved.plan ?? 0,
    order,
    reviewOrder,
    reviewOnly,
    discreet: (await forge.repository()).isPublic && !work.cleared,
    keptChange,
    keptPanel: keptPanel ?? null,
  };
}

async function spanOf({ forge }: Services, { pull }: Survey, work: Work): Promise<{ base: string; head: string }> {
  const head = work.head ?? pull?.head ?? '';
  return { base: work.mergeBase ?? (await forge.compare(pull?.base ?? work.base, head)).mergeBase, head };
}

async function keptChangeOf(services: Services, { kept }: Work): Promise<Route['keptChange']> {
  if (!kept || (kept.bundle && !(await services.store.get(kept.bundle)))) return null;
  const change = await loadJson(services, kept.record, Change);
  return change ? { ...change, record: kept.record } : null;
}
