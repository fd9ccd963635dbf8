// Routes a manual dispatch that gives a description of a problem, or the path of a plan file.

import { runUrlOf, type Services } from '../../../context/context.js';
import { looksLikePlanFile, type PlanFile, parsePlanFile } from '../../../core/plan/plan-file.js';
import type { Value } from '../../../core/results/index.js';
import { Stop } from '../../../core/stop.js';
import { issueThread, threadOf } from '../../../core/thread.js';
import type { Forge } from '../../../forge/forge.js';
import { type DispatchedRequest, requestCommand } from '../../../render/request.js';
import { findOwnComments, readConfig } from '../../../state/issue-state.js';
import { chooseVerbForPlanFile } from '../../../state/last-plan.js';
import type { DescriptionTrigger } from '../../../state/trigger.js';
import { route } from '../index.js';
import { findMatchingIssues, onlyMatch, recordDescription } from './find-issue.js';

/** The longest encoded path that, with the rest of its marker, fits what `readMarker` reads. */
const MAX_PATH = 150;

async function readPlanFile(forge: Forge, description: string): Promise<PlanFile> {
  const path = description.replace(/^\.?\//, '');
  const isPlain = !path.split('/').includes('..') && encodeURIComponent(path).length <= MAX_PATH;
  const content = isPlain ? await forge.readFile(path) : undefined;
  if (content !== undefined) return parsePlanFile(path, content);
  const remedy = `Commit it there, and give its path from the root, in at most ${MAX_PATH} characters.`;
  throw new Stop('usage', `The default branch has no plan file ${description}.`, remedy);
}

/**
 * Finds or files the issue, and posts the request there as a comment. Claims are queued by issue number, so another run
 * has to make the claim. That run reads the comment as it would read `/fix-issue`.
 */
export async function routeDescription(services: Services, trigger: DescriptionTrigger): Promise<Value<'route'>> {
  const { forge, progress, run } = services;
  const { sender } = trigger;
  if (!sender || !(await forge.canWrite(sender)))
    return { route: null, note: `${sender} does not have write access, so nothing was started.` };
  // Read the configuration first, so that a mistake in it leaves no new issue behind.
  await readConfig(services);
  const file = looksLikePlanFile(trigger.words) ? await readPlanFile(forge, trigger.words) : undefined;
  const description = file?.text ?? trigger.words;

  const candidates = trigger.issue === undefined ? await findMatchingIssues(forge, description) : undefined;
  const existing = trigger.issue ?? (candidates && onlyMatch(candidates)?.number);
  const issue = existing === undefined ? undefined : await forge.readIssue(issueThread(existing));
  if (issue && !issue.open)
    return { route: null, note: `This is about #${existing}, which is closed. Reopen it, or change the description.` };
  // A plan file's text needs no comment here, since the plan's own comment will show it.
  const thread =
    file && issue ? threadOf(issue) : await recordDescription(forge, description, { number: existing, candidates });
  progress.note(existing === undefined ? `filed as #${thread.number}` : `this is about #${thread.number}`);

  const verb = file ? await chooseVerbForPlanFile(forge, thread, file) : 'continue';
  const request: DispatchedRequest = { by: sender, run: run.id, runUrl: runUrlOf(services), verb, file: file?.name };
  const posted = await findOwnComments(forge, await forge.listComments(thread), 'dispatch');
  const comment =
    posted.find(({ fields }) => fields.run === run.id) ?? (await forge.addComment(thread, requestCommand(request)));
  return route(services, { thread, sender, comment: comment.id, relay: true });
}
