// Reads the gate and the posted plan, and verifies approvals and fix requests against their evidence on the forge. The
// ledger's record of them is never enough.

import { DEFAULT_ENVIRONMENT, type RunMode, requireEngine, type Services } from '../context/context.js';
import type { Config } from '../core/config/config.js';
import { parseCommand } from '../core/ledger/command.js';
import type { Evidence, Gate, Work } from '../core/ledger/ledger.js';
import type { Situation } from '../core/ledger/situation.js';
import { issueDigest, type PlanRecord } from '../core/plan/plan.js';
import { decodePlan } from '../core/plan/plan-format.js';
import type { FindingThread } from '../core/replies/schema.js';
import { newStopRecord, type StopRecord } from '../core/stop.js';
import { thenResume } from '../core/wording.js';
import type { GateDecision } from '../forge/engine.js';
import type { Forge } from '../forge/forge.js';
import type { Review } from '../forge/pulls.js';
import type { Comment } from '../forge/threads.js';
import { findOwnComments, type IssueState } from './issue-state.js';

export const USE_COMMENT_GATE = 'set `approval: comment` in .github/fix-issue.yml';

const environmentOf = (mode: RunMode): string => (mode.kind === 'workflow' ? mode.environment : DEFAULT_ENVIRONMENT);

/**
 * Works out which gate applies, or why the configured one cannot work. An environment without reviewers does not pause
 * the run, so it never counts as a gate.
 */
export async function resolveGate(
  services: Pick<Services, 'engine' | 'mode'>,
  { approval }: Config,
): Promise<Gate | StopRecord> {
  const { mode } = services;
  const unusable = (message: string, remedy: string): StopRecord =>
    newStopRecord('gate-unusable', message, thenResume(`${remedy}, or ${USE_COMMENT_GATE}`, {}));
  if (approval === 'none') return 'none';
  if (mode.kind === 'terminal') return 'terminal';
  if (approval === 'comment') return 'comment';
  if (mode.kind === 'job') {
    if (approval === 'auto') return 'comment';
    return unusable('The single-job action cannot wait at an environment.', 'Use the reusable workflow');
  }
  const name = mode.environment;
  if (!name) return unusable("The workflow's `environment` input is empty.", 'Give it a name');
  const environment = await requireEngine(services).readEnvironment(name);
  if (!environment?.reviewers.length) {
    if (approval === 'auto') return 'comment';
    const fault = environment ? 'has no required reviewers' : 'does not exist';
    return unusable(
      `The environment \`${name}\` ${fault}, so it would not wait for anybody.`,
      'Give it required reviewers under Settings, Environments',
    );
  }
  if (
    environment.preventsSelfReview &&
    environment.reviewers.every(({ name, isTeam }) => !isTeam && name === mode.actor)
  ) {
    const cause = `Nobody could approve: the only reviewer of \`${name}\` started this run, and self-review is prevented.`;
    return unusable(cause, 'Allow self-review or add a reviewer');
  }
  return 'environment';
}

export interface PostedPlan {
  state: NonNullable<Situation['plan']>;
  /** Present if the plan's comments are unedited, even if the issue has changed since. */
  contract?: PlanRecord;
  markdown?: string;
  url?: string;
}

/** Reads the plan with this digest from its comments, and checks that neither it nor the issue has changed. */
export async function readPlan(forge: Forge, state: IssueState, digest: string): Promise<PostedPlan> {
  const parts = (await findOwnComments(forge, state.comments, 'plan')).filter(({ fields }) => fields.digest === digest);
  const [first] = parts;
  const last = parts.at(-1);
  if (!first || !last || parts.length < Number(first.fields.of)) return { state: { state: 'missing' } };
  // A part is posted twice if GitHub's response was lost and later reads did not show it yet.
  const decoded = decodePlan([...new Set(parts.map(({ body }) => body))], digest);
  // An edit counts even if it was undone, because someone may have approved the edited text.
  const edits = await Promise.all(parts.map((part) => forge.wasEdited(part)));
  if (!decoded || edits.includes(true)) return { state: { state: 'edited' } };
  const isIssueUnchanged = decoded.contract.issueDigest === issueDigest(state.subject);
  return {
    ...decoded,
    url: first.url,
    state: isIssueUnchanged ? { state: 'intact', lastComment: last.id } : { state: 'issue-changed' },
  };
}

/**
 * Reads the reviewers' decision at a run's environment gate. A rejection overrides any approval, and an approval
 * `counts` only if it comes from a maintainer.
 */
export async function findGateDecision(
  { forge, engine, mode }: Services,
  run: string,
): Promise<(GateDecision & { counts: boolean }) | undefined> {
  if (!engine) return undefined;
  const decisions = (await engine.listGateDecisions(run, environmentOf(mode))).filter(({ bypassed }) => !bypassed);
  const rejection = decisions.find(({ approved }) => !approved);
  if (rejection) return { ...rejection, counts: true };
  for (const decision of decisions) if (await forge.canWrite(decision.by)) return { ...decision, counts: true };
  return decisions[0] && { ...decisions[0], counts: false };
}

interface EvidenceSources {
  comments: Comment[];
  reviews: Review[];
  findingThreads?: FindingThread[] | undefined;
}

/** The text after the command, if the comment is that command, unedited, by that maintainer. */
export async function verifyCommand(
  forge: Forge,
  comment: Comment | undefined,
  expected: { by: string; verb: string },
): Promise<string | undefined> {
  const command = comment && parseCommand(comment.body);
  if (!comment || command?.verb !== expected.verb || comment.author.login !== expected.by) return undefined;
  return (await forge.canWrite(expected.by)) && !(await forge.wasEdited(comment)) ? command.words : undefined;
}

/** The text that was typed with a terminal's consent, which holds only in the run where it was given. */
export function verifyTerminalConsent({ mode, run }: Services, evidence: Evidence): string | undefined {
  return evidence.kind === 'terminal' && mode.kind === 'terminal' && evidence.run === run.id
    ? evidence.words
    : undefined;
}

/**
 * Verifies the approval against its evidence. Returns what the approver wrote with it, which may be empty, or undefined
 * if the approval does not hold.
 */
export async function verifyApproval(
  services: Services,
  work: Work,
  facts: EvidenceSources & { plan: PostedPlan | undefined; gate: Gate | StopRecord; config: Config },
): Promise<string | undefined> {
  const { approval, plan } = work;
  const posted = facts.plan?.state;
  if (!approval || approval.digest !== plan?.digest || posted?.state !== 'intact') return undefined;
  const { evidence, by } = approval;
  switch (evidence.kind) {
    case 'none':
      return facts.config.approval === 'none' ? '' : undefined;
    case 'comment': {
      if (evidence.id < posted.lastComment || facts.gate === 'environment' || typeof facts.gate === 'object')
        return undefined;
      const comment = facts.comments.find(({ id }) => id === evidence.id);
      return verifyCommand(services.forge, comment, { by, verb: 'approve' });
    }
    case 'environment': {
      const decision = evidence.run === plan.run ? await findGateDecision(services, evidence.run) : undefined;
      return decision?.approved && decision.counts && decision.by === by ? decision.words : undefined;
    }
    default:
      return verifyTerminalConsent(services, evidence);
  }
}

/** Verifies each fix request against its evidence. Returns the text of those that hold, or undefined if none does. */
export async function verifyFixRequests(
  services: Services,
  { request }: Work,
  sources: EvidenceSources,
): Promise<string | undefined> {
  const texts = await Promise.all((request?.asks ?? []).map((ask) => verifyFixRequest(services, ask, sources)));
  const valid = texts.filter((text) => text !== undefined);
  return valid.length > 0 ? valid.filter(Boolean).join('\n\n') : undefined;
}

async function verifyFixRequest(
  services: Services,
  { by, evidence }: { by: string; evidence: Evidence },
  sources: EvidenceSources,
): Promise<string | undefined> {
  if (evidence.kind === 'comment') {
    const comment = sources.comments.find(({ id }) => id === evidence.id);
    return verifyCommand(services.forge, comment, { by, verb: 'fix' });
  }
  if (evidence.kind === 'reply') {
    const reply = sources.findingThreads?.flatMap(({ posts }) => posts).find(({ id }) => id === evidence.id);
    const command = reply?.from === 'maintainer' && reply.by === by && !reply.edited && parseCommand(reply.body);
    return command && command.verb === 'fix' ? command.words : undefined;
  }
  if (evidence.kind !== 'review') return verifyTerminalConsent(services, evidence);
  const review = sources.reviews.find(({ id }) => id === evidence.id);
  return review?.requestsChanges && review.author.login === by && (await services.forge.canWrite(by))
    ? review.body
    : undefined;
}
