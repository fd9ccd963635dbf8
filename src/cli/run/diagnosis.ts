// The terminal's part of `fix-issue run --diagnose`. Nothing from a diagnosis reaches the forge without the user's
// consent.

import { join } from 'node:path';
import type { PublishTarget } from '../../core/diagnose/schema.js';
import type { Conclusion } from '../../core/results/index.js';
import { issueThread, type Thread } from '../../core/thread.js';
import type { Forge } from '../../forge/forge.js';
import { localForge } from '../../forge/local.js';
import { LOCAL_AUTHOR, withLocalComments } from '../../forge/local-comments.js';
import { hasLocalWork, reserveWorkNumber } from '../../forge/local-records.js';
import { postOnce, readIssueState } from '../../state/issue-state.js';
import { cutMiddle } from '../../text/cut.js';
import { codeBlock } from '../../text/escape.js';
import type { Project } from '../project/index.js';
import type { Terminal } from '../terminal/index.js';

const MAX_DIFF = 20_000;
const PUBLISH_ANSWERS: Record<string, PublishTarget> = {
  d: 'draft',
  draft: 'draft',
  r: 'ready',
  ready: 'ready',
  l: 'local',
  local: 'local',
};

/**
 * Returns the forge to work on. A diagnosis keeps its status and plan in the clone, unless the issue already has a
 * ledger.
 */
export async function forgeForDiagnosis(
  { forge, git, stateFolder, isLocal, key }: Project,
  { kind, number }: Thread,
  diagnosing: boolean,
): Promise<Forge> {
  if (isLocal || kind === 'pull') return forge;
  const folder = join(stateFolder, 'diagnoses');
  const issueKey = `${key}#${number}`;
  if (!diagnosing && !hasLocalWork(folder, issueKey)) return forge;
  if ((await readIssueState(forge, issueThread(number))).ledger) return forge;
  return withLocalComments(
    forge,
    number,
    localForge({
      git,
      root: git.folder,
      folder,
      branch: '',
      user: LOCAL_AUTHOR,
      number: await reserveWorkNumber(folder, issueKey),
    }),
  );
}

/** Shows the fix and asks where to publish it. If the input has ended, the branch stays local. */
export async function askWhereToPublish(terminal: Terminal, diff: string, signal: AbortSignal): Promise<PublishTarget> {
  terminal.show(`## The fix\n\n${codeBlock(cutMiddle(diff, MAX_DIFF), 'diff')}`);
  const question = `Where should it go? "draft" or "ready" for a ${terminal.wording.pullRequest}, or "local" for a branch here. > `;
  for (;;) {
    const answer = await terminal.ask(question, signal);
    const choice =
      answer === undefined
        ? 'local'
        : Object.entries(PUBLISH_ANSWERS).find(([word]) => word === answer.toLowerCase())?.[1];
    if (choice) return choice;
  }
}

/** Offers to post the diagnosis on the issue. With `yes`, posts it without asking. */
export async function offerToPost(
  terminal: Terminal,
  { forge, thread, yes, signal }: { forge: Forge; thread: Thread; yes: boolean; signal: AbortSignal },
  { ending, comment }: NonNullable<Conclusion['diagnosis']>,
): Promise<void> {
  if (!forge.capabilities.isShared || signal.aborted) return;
  const { number } = thread;
  const advice = ending === 'BLOCKED' || ending === 'NEEDS_CONTEXT' ? ' The reporter may have what is missing.' : '';
  const answer = yes ? 'y' : await terminal.ask(`Post this report on issue ${number}?${advice} "y" or "n". > `, signal);
  if (!/^y(es)?$/i.test(answer ?? '')) return;
  await postOnce(forge, thread, 'diagnosis', comment);
  terminal.progress.note(`posted on issue ${number}`);
}
