import { join } from 'node:path';
import type { Landing } from '../core/diagnose/schema.js';
import type { Conclusion } from '../core/results/index.js';
import type { Forge } from '../forge/forge.js';
import { localForge } from '../forge/local.js';
import { hasLocalWork, numberFor } from '../forge/local-records.js';
import { UNPOSTED_AUTHOR, unposted } from '../forge/unposted.js';
import { postOnce, readIssueState } from '../state/issue-state.js';
import { cutMiddle } from '../text/cut.js';
import { codeBlock } from '../text/escape.js';
import type { Place } from './place.js';
import type { Terminal } from './terminal.js';

/** At a terminal, nothing of a diagnosis reaches GitHub without a yes. */

const MAX_DIFF = 20_000;
const WHERE = 'Where should it go? "draft" or "ready" for a pull request, or "local" for a branch here. > ';
const LANDINGS: Record<string, Landing> = {
  d: 'draft',
  draft: 'draft',
  r: 'ready',
  ready: 'ready',
  l: 'local',
  local: 'local',
};

/** The forge to work on. A diagnosis keeps its status and its plan in the clone, unless the issue has them already. */
export async function forgeFor({ forge, git, state }: Place, number: number, diagnosing: boolean): Promise<Forge> {
  if (forge.local) return forge;
  const folder = join(state, 'diagnoses');
  const words = `${(await forge.repository()).name}#${number}`;
  if (!diagnosing && !hasLocalWork(folder, words)) return forge;
  const { ledger, issue } = await readIssueState(forge, number);
  if (ledger || issue.isPull) return forge;
  return unposted(
    forge,
    number,
    localForge({
      git,
      root: git.folder,
      folder,
      branch: '',
      user: UNPOSTED_AUTHOR,
      number: await numberFor(folder, words),
    }),
  );
}

/** With nobody to answer, the branch stays local. */
export async function askWhereToLand(terminal: Terminal, diff: string, signal: AbortSignal): Promise<Landing> {
  terminal.show(`## The fix\n\n${codeBlock(cutMiddle(diff, MAX_DIFF), 'diff')}`);
  for (;;) {
    const answer = await terminal.ask(WHERE, signal);
    const landing =
      answer === undefined ? 'local' : Object.entries(LANDINGS).find(([word]) => word === answer.toLowerCase())?.[1];
    if (landing) return landing;
  }
}

export async function offerToPost(
  terminal: Terminal,
  { forge, number, yes, signal }: { forge: Forge; number: number; yes: boolean; signal: AbortSignal },
  { ending, comment }: NonNullable<Conclusion['diagnosis']>,
): Promise<void> {
  if (forge.local || signal.aborted) return;
  const advice = ending === 'BLOCKED' || ending === 'NEEDS_CONTEXT' ? ' The reporter may have what is missing.' : '';
  const answer = yes ? 'y' : await terminal.ask(`Post this report on issue ${number}?${advice} "y" or "n". > `, signal);
  if (!/^y(es)?$/i.test(answer ?? '')) return;
  await postOnce(forge, number, 'diagnosis', comment);
  terminal.progress.note(`posted on issue ${number}`);
}
