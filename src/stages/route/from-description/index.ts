// Routes a manual dispatch that gives a description of a problem, the path of a plan file, or a failed run's URL.

import { runUrlOf, type Services } from '../../../context/context.js';
import type { Config } from '../../../core/config/config.js';
import { parseRunAddress, type RunAddress } from '../../../core/failed-run/address.js';
import { looksLikePlanFile, type PlanFile, parsePlanFile } from '../../../core/plan/plan-file.js';
import type { Value } from '../../../core/results/index.js';
import { Stop } from '../../../core/stop.js';
import { issueThread, type Thread, threadOf } from '../../../core/thread.js';
import { readFailedRun } from '../../../features/failed-run/index.js';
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

/** What a dispatch says is wrong. */
interface Report {
  /** The issue that the sender named, or that is about it already. */
  existing: number | undefined;
  /** Posts it there, or opens an issue. */
  record(): Promise<Thread>;
  /** What else the sender can do if that issue is closed. */
  otherwise: string;
}

async function readDescription(forge: Forge, description: string, { issue }: DescriptionTrigger): Promise<Report> {
  const candidates = issue === undefined ? await findMatchingIssues(forge, description) : undefined;
  const existing = issue ?? (candidates && onlyMatch(candidates)?.number);
  const record = (): Promise<Thread> => recordDescription(forge, description, { number: existing, candidates });
  return { existing, record, otherwise: 'change the description' };
}

async function readRunReport(
  forge: Forge,
  address: RunAddress,
  config: Config,
  { issue }: DescriptionTrigger,
): Promise<Report> {
  const { name, defaultBranch } = await forge.readRepository();
  if (
    address.url.host.replace(/^www\./, '') !== forge.syntax.host ||
    address.repository.toLowerCase() !== name.toLowerCase()
  )
    throw new Stop('usage', `That run is not one of ${name}.`, 'Dispatch the workflow in its own repository.');
  const { filed, record } = await readFailedRun(forge, address, config.base ?? defaultBranch);
  const existing = issue ?? filed?.number;
  return { existing, record: () => record(existing), otherwise: 'give another as `issue`' };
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
  const config = await readConfig(services);
  const address = parseRunAddress(trigger.words);
  const file = !address && looksLikePlanFile(trigger.words) ? await readPlanFile(forge, trigger.words) : undefined;
  const { existing, record, otherwise } = address
    ? await readRunReport(forge, address, config, trigger)
    : await readDescription(forge, file?.text ?? trigger.words, trigger);

  const issue = existing === undefined ? undefined : await forge.readIssue(issueThread(existing));
  if (issue && !issue.open)
    return { route: null, note: `This is about #${existing}, which is closed. Reopen it, or ${otherwise}.` };
  // A plan file's text needs no comment here, since the plan's own comment will show it.
  const thread = file && issue ? threadOf(issue) : await record();
  progress.note(existing === undefined ? `filed as #${thread.number}` : `this is about #${thread.number}`);

  const verb = file ? await chooseVerbForPlanFile(forge, thread, file) : 'continue';
  const request: DispatchedRequest = { by: sender, run: run.id, runUrl: runUrlOf(services), verb, file: file?.name };
  const posted = await findOwnComments(forge, await forge.listComments(thread), 'dispatch');
  const comment =
    posted.find(({ fields }) => fields.run === run.id) ?? (await forge.addComment(thread, requestCommand(request)));
  return route(services, { thread, sender, comment: comment.id, relay: true });
}
