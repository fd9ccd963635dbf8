import type { Services } from '../../../context/context.js';
import { namesPlanFile, type PlanFile, planFileOf } from '../../../core/plan/plan-file.js';
import type { Value } from '../../../core/results/index.js';
import { Stop } from '../../../core/stop.js';
import type { Forge } from '../../../forge/forge.js';
import { type Dispatched, requestCommand } from '../../../render/request.js';
import { verbFor } from '../../../state/earlier-plan.js';
import { marked, readConfig } from '../../../state/issue-state.js';
import type { WordsTrigger } from '../../../state/trigger.js';
import { route } from '../index.js';
import { findCandidates, onlyMatch, recordWords } from './find.js';

/** With the rest of its marker, the encoded path must fit what `readMarker` reads. */
const MAX_PATH = 150;

async function planFileAt(forge: Forge, words: string): Promise<PlanFile> {
  const path = words.replace(/^\.?\//, '');
  const isPlain = !path.split('/').includes('..') && encodeURIComponent(path).length <= MAX_PATH;
  const content = isPlain ? await forge.readFile(path) : undefined;
  if (content !== undefined) return planFileOf(path, content);
  const remedy = `Commit it there, and give its path from the root, in at most ${MAX_PATH} characters.`;
  throw new Stop('usage', `The default branch has no plan file ${words}.`, remedy);
}

/**
 * Finds or files the issue, and leaves the request there as a comment. The claim is queued under the issue's number,
 * so another run has to make it, and that one reads the request as it would read `/fix-issue`.
 */
export async function routeWords(services: Services, trigger: WordsTrigger): Promise<Value<'route'>> {
  const { forge, progress, run } = services;
  const { sender } = trigger;
  if (!sender || !(await forge.canWrite(sender)))
    return { route: null, note: `${sender} does not have write access, so nothing was started.` };
  // A mistake in it should leave no issue behind.
  await readConfig(services);
  const file = namesPlanFile(trigger.words) ? await planFileAt(forge, trigger.words) : undefined;
  const words = file?.text ?? trigger.words;

  const candidates = trigger.issue === undefined ? await findCandidates(forge, words) : undefined;
  const known = trigger.issue ?? (candidates && onlyMatch(candidates)?.number);
  if (known !== undefined && !(await forge.issue(known)).open)
    return { route: null, note: `This is about #${known}, which is closed. Reopen it, or use other words.` };
  // A plan file's words will stand in the plan's own comment.
  const number = file && known !== undefined ? known : await recordWords(forge, words, { number: known, candidates });
  progress.note(known === undefined ? `filed as #${number}` : `this is about #${number}`);

  const verb = file ? await verbFor(forge, number, file) : 'continue';
  const request: Dispatched = { by: sender, run: run.id, runUrl: forge.runUrl(run.id), verb, file: file?.name };
  const posted = await marked(forge, await forge.comments(number), 'dispatch');
  const comment =
    posted.find(({ fields }) => fields.run === run.id) ?? (await forge.addComment(number, requestCommand(request)));
  return route(services, { number, sender, comment: comment.id, relay: true });
}
