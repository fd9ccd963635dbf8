import type { Services } from '../../context/context.js';
import type { Config } from '../../core/config/config.js';
import type { Command } from '../../core/ledger/command.js';
import { type Ledger, newLedger, newWork } from '../../core/ledger/ledger.js';
import { Stop } from '../../core/stop.js';
import { PULL_REQUEST, phrase, threadName } from '../../core/wording.js';
import { adoptCopilotPull } from '../../features/delegate/adopt-pull.js';
import type { Forge } from '../../forge/forge.js';
import type { Pull } from '../../forge/pulls.js';
import type { Comment } from '../../forge/threads.js';
import { adoptPull, findIssueOfOwnPull, findLastOwnCommentId, findOpenPull } from '../../state/adopt.js';
import { type IssueState, readIssueState } from '../../state/issue-state.js';
import { recoverFindings, restoreOpenFindings } from '../../state/recover-findings.js';
import { recoverFromJournal } from '../../state/recover-journal.js';
import { recoverSavedResults } from '../../state/saved-results.js';
import type { LabelEvent } from '../../state/trigger.js';
import { findUmbrellaWorkingOn } from '../../state/umbrella/in-progress.js';
import { PASS_CODE } from '../pass-code.js';

interface StartEvent {
  command?: Command;
  comment?: number;
  label?: LabelEvent;
}

/** The ledger that a run starts from: the stored one plus whatever a dead run left behind, or a new one. */
export async function buildInitialLedger(
  services: Services,
  state: IssueState,
  config: Config,
  event: StartEvent,
): Promise<Ledger> {
  const { forge } = services;
  const base = config.base ?? (await forge.readRepository()).defaultBranch;
  const stored = state.ledger && (await recoverDeadRun(services, state.ledger, event));
  let ledger = stored ?? newLedger(newWork({ requester: '', base, budget: config.budget, now: Date.now() }));
  ledger = await adoptCopilotPull(forge, state.issue.number, ledger);
  const existing = await findExistingPull(forge, state, ledger);
  if (existing) ledger = await adoptPull(forge, ledger, existing.pull, existing.comments);
  const work = existing ? await restoreOpenFindings(forge, ledger.work) : ledger.work;
  ledger = { ...ledger, work: await recoverFindings(forge, work) };
  if (event.label?.set) ledger = { ...ledger, startLabel: event.label.name };
  if (stored) return ledger;
  const comment = await lastCommentToIgnore(forge, [...state.comments, ...(existing?.comments ?? [])], event);
  return { ...ledger, handled: { ...ledger.handled, comment } };
}

async function recoverDeadRun(services: Services, stored: Ledger, { command }: StartEvent): Promise<Ledger> {
  const recover = stored.owner && PASS_CODE[stored.owner.pass].recover;
  const saved = await recoverSavedResults(
    services,
    recover ? { ...stored, work: await recover(services, stored) } : stored,
  );
  return recoverFromJournal(services, { stored, recovered: saved }, command);
}

/** Finds an open pull request for the issue, which is adopted instead of planning. Only before there is a plan. */
async function findExistingPull(
  forge: Forge,
  state: IssueState,
  { work, taken }: Ledger,
): Promise<{ pull: Pull; comments: Comment[] } | undefined> {
  const { issue } = state;
  if (work.pull || work.plan || work.branch || work.replaces !== null || !issue.open) return undefined;
  // An umbrella's open pull requests are for its other items.
  if (work.item || taken) return undefined;
  if (issue.kind === 'pull') return { pull: await forge.readPull(issue.number), comments: state.comments };
  const pull = await findOpenPull(forge, issue.number);
  const umbrella = pull ? await findIssueOfOwnPull(forge, pull) : await findUmbrellaWorkingOn(forge, issue);
  if (!pull && umbrella) {
    const cause = `Work on this issue is under way, as an item of issue ${umbrella}.`;
    throw new Stop('usage', cause, 'Give your commands there.');
  }
  if (!pull) return undefined;
  const name = threadName(pull, forge.wording);
  // Where a command has to name its thread, the number alone would be another issue's.
  const command = forge.wording.about?.(pull).name({});
  const remedy = phrase`Give your commands on that ${PULL_REQUEST}${command ? ` (${command})` : ''}, or close it.`;
  if (umbrella && umbrella !== issue.number) {
    const cause = `${name} is open for this issue, as an item of issue ${umbrella}.`;
    throw new Stop('usage', cause, remedy);
  }
  const { ledger, comments } = await readIssueState(forge, pull);
  if (!ledger) return { pull, comments };
  const cause = `${name} is open for this issue, and fix-issue is tracking it there.`;
  throw new Stop('usage', cause, remedy);
}

/** The id of the last comment that a new ledger skips, so that starting the work does not run older commands. */
async function lastCommentToIgnore(
  forge: Forge,
  comments: Comment[],
  { command, comment }: StartEvent,
): Promise<number> {
  if (command) return comments.reduce((newest, { id }) => Math.max(newest, id), 0);
  return comment ? comment - 1 : findLastOwnCommentId(forge, comments);
}
