import { type AnyContext, openStageAgent, runUrlOf, wordingForUser } from '../../context/context.js';
import { discussionOf } from '../../context/issue-context/discussion.js';
import { readNotes } from '../../context/notes.js';
import { encodeIntake } from '../../core/intake/format.js';
import {
  decideIntake,
  type IntakeAdvice,
  type IntakeFacts,
  type IntakeRecord,
  shouldNotify,
} from '../../core/intake/rules.js';
import { TRIAGE_LABELS } from '../../core/ledger/labels.js';
import type { SideRequest } from '../../core/ledger/side-request.js';
import { dollars, totalCost } from '../../core/ledger/spend.js';
import type { Value } from '../../core/results/index.js';
import { Stop, stopRecord } from '../../core/stop.js';
import { requireTracker } from '../../forge/tracker.js';
import { replyComment, stopText, vulnerabilityNotice } from '../../render/comments.js';
import { intakeHeadline, intakeText } from '../../render/intake.js';
import { link } from '../../render/markdown.js';
import { refuseConfidential } from '../../state/confidential.js';
import { type IssueState, postOnce, readIssueState } from '../../state/issue-state.js';
import { syncLabels } from '../../state/labels.js';
import { visibleText } from '../../text/issue.js';
import { gatherCandidates } from './candidates.js';
import { intakeTask } from './prompt.js';
import { answersRequest, findReasonToSkip, issueTextDigest, type LastIntake, readLastIntake } from './record.js';
import { readTestSamples } from './samples.js';
import { fileUpstreamIssue } from './upstream.js';

/**
 * The intake pass: triages an issue, comments with the result and sets the label. If a command asked for it, a failure
 * is posted as a reply.
 */
export async function intake(context: AnyContext): Promise<Value<'classify'>> {
  const { forge, route, progress } = context;
  const request = route.intake;
  if (!request) throw new Error('An intake pass has no request');
  try {
    return await triage(context, request);
  } catch (error) {
    const stop = error instanceof Stop && error.reason === 'budget' ? overBudget(context) : error;
    if (stop instanceof Stop && stop.reason === 'vulnerability' && context.mode.kind !== 'terminal') {
      await postOnce(forge, route.thread, 'notice', vulnerabilityNotice((await forge.readRepository()).policyUrl));
    } else if (request.cause === 'command' && request.comment) {
      const body = replyComment(
        request.comment,
        `**Triage did not finish.** ${stopText(stopRecord(stop), forge.wording)}`,
      );
      await postOnce(forge, route.thread, 'reply', body).catch(() => progress.note('that could not be posted'));
    }
    throw stop;
  }
}

function overBudget({ forge, route }: AnyContext): Stop {
  const cause = `The ${dollars(route.allowance)} for one triage is too little for this issue.`;
  return new Stop('budget', cause, `Raise \`triage.budget\` in ${forge.paths.config[0]}.`);
}

async function triage(context: AnyContext, request: SideRequest): Promise<Value<'classify'>> {
  const { forge, route, progress } = context;
  const { config } = route;
  const state = await readIssueState(forge, route.thread);
  const last = await readLastIntake(forge, state.comments);
  const earlier = last?.record;
  // If a run died after posting its comment, finish its work without calling the model again.
  const { record, advice, known } =
    earlier && answersRequest(earlier, request, state)
      ? { record: earlier, advice: undefined, known: [] }
      : await askModel(context, state, request, earlier);

  // Read the issue again, since a maintainer may have acted during the model call.
  const latest = await readIssueState(forge, route.thread);
  refuseConfidential(latest.issue);
  const reason = await findReasonToSkip(forge, latest, {
    request: advice ? request : { cause: 'text' },
    config,
    earlier,
  });
  const { type, title, evidence } = record;
  if (reason) {
    progress.note(reason);
    return { type, title, evidence, intake: { outcome: null, report: reason } };
  }

  const finalRecord = advice ? await fileUpstreamIssue(context, record, advice) : record;
  const facts = {
    known: [...known, `#${route.issue.number}`],
    syntax: forge.syntax,
    automatic: request.cause !== 'command' || request.listening,
    cost: totalCost(context.charges),
    runUrl: runUrlOf(context),
  };
  if (advice)
    await postResult(context, { record: finalRecord, report: intakeText(finalRecord, facts, forge.wording), last });
  await syncLabels(forge, config, latest.issue, { family: TRIAGE_LABELS, wanted: finalRecord.outcome });
  if (finalRecord.original?.close)
    await requireTracker(forge).closeAsDuplicate(latest.issue.number, finalRecord.original.number);
  progress.note(intakeHeadline(finalRecord));
  const report = intakeText(finalRecord, facts, wordingForUser(context));
  return { type, title, evidence, intake: { outcome: finalRecord.outcome, report } };
}

/** Asks the model for advice, and applies the triage rules to it. */
async function askModel(
  context: AnyContext,
  state: IssueState,
  request: SideRequest,
  earlier: IntakeRecord | undefined,
): Promise<{ record: IntakeRecord; advice: IntakeAdvice; known: string[] }> {
  const { forge, route } = context;
  const { config } = route;
  const { issue } = state;
  const agent = await openStageAgent(context, { allowance: route.allowance, deadline: 'plan' });
  const tracker = requireTracker(forge);
  const lastChangeId = (await tracker.listChanges(issue.number)).at(-1)?.id ?? 0;
  const body = visibleText(issue.body);
  const discussion = discussionOf(state.comments);
  const command = request.cause === 'command' ? request : undefined;
  const texts = [body, ...discussion.comments.map(({ visible }) => visible), command?.words ?? ''];
  const { candidates, searched } = await gatherCandidates(context, { issue, texts, earlier, config });
  const repository = await context.workspace.requireClone();
  const tip = await repository.fetchBranch(route.defaultBranch);
  const samples = await readTestSamples(repository, tip, `${issue.title} ${body}`);
  const notes = await readNotes(context, tip, { paths: samples.map(({ path }) => path), branch: route.defaultBranch });
  const advice = await agent.run(
    intakeTask({
      issue,
      author: (await tracker.findIssue(issue))?.author.login ?? '',
      discussion: discussion.text,
      candidates,
      earlier,
      samples,
      notes,
      upstream: earlier?.filed ? [] : config.triage.upstream,
      request,
    }),
  );
  const facts: IntakeFacts = { number: issue.number, candidates, earlier, commanded: command !== undefined };
  const verdict = decideIntake(advice, facts);
  const record = {
    ...verdict,
    digest: issueTextDigest(state),
    command: command?.comment ?? null,
    heard: lastChangeId,
    asked: [...new Set([...verdict.questions, ...(earlier?.asked ?? [])])].slice(0, 20),
    filed: earlier?.filed ?? null,
    gaps: searched
      ? []
      : [`${forge.wording.forge}'s search did not answer, so a duplicate or a blocker may have been missed.`],
  };
  return { record, advice, known: candidates.map(({ id }) => id) };
}

/** Posts the result. A new comment notifies people, so with nothing new to say the last one is edited instead. */
async function postResult(
  { forge, route }: AnyContext,
  { record, report, last }: { record: IntakeRecord; report: string; last: LastIntake | undefined },
): Promise<void> {
  const { thread } = route;
  const body = encodeIntake(record, report);
  if (!last || shouldNotify(record, last.record)) {
    await forge.addComment(thread, body);
    return;
  }
  await forge.editComment(last.comment, body);
  const note = `Nothing new: ${intakeHeadline(record)}. ${link('The last triage', last.comment.url)} has been brought up to date.`;
  if (record.command) await postOnce(forge, thread, 'reply', replyComment(record.command, note));
}
