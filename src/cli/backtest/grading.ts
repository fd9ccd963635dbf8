// Runs the grader in a scratch clone, to verify a case or to grade a patch.
import { digestOf } from '../../core/digest.js';
import { redactDeep } from '../../text/redact.js';
import { unlessCancelled } from '../../workspace/commands/cancellation.js';
import type { Workspace } from '../../workspace/workspace.js';
import { chooseTrial } from './choose-trial.js';
import type { BacktestContext } from './context.js';
import { Grader } from './grader.js';
import type { PastFix } from './history.js';
import type { BacktestVerdict, Trial } from './record.js';

function withGrader<T>(
  context: BacktestContext,
  scratch: Workspace,
  trial: Trial,
  work: (grader: Grader) => Promise<T>,
): Promise<T> {
  const { variants, request, signal } = context;
  return Grader.on(scratch, trial, { config: variants[0].config, timeout: request.timeout, signal }, work);
}

async function inScratchClone<T>(
  context: BacktestContext,
  source: Workspace,
  commit: string,
  work: (scratch: Workspace) => Promise<T>,
): Promise<T> {
  return redactDeep(await unlessCancelled(context.signal, source.withScratchClone(commit, { installed: false }, work)));
}

/** Decides whether a past fix can be a case. The verdict is cached for the same test settings. */
export async function verifyCase(context: BacktestContext, source: Workspace, fix: PastFix): Promise<BacktestVerdict> {
  const { request, variants, store, terminal } = context;
  const [{ config }] = variants;
  const testSettings = [request.test, request.timeout, config.setup, config.checks, config.sandbox, config.allow];
  const key = `${fix.commit}-${digestOf(JSON.stringify(testSettings)).slice(0, 10)}`;
  const cached = store.record.verdicts[key];
  if (cached && (cached.kept || !request.recheck)) return cached;

  const verdict = await inScratchClone(context, source, fix.commit, async (scratch): Promise<BacktestVerdict> => {
    const trial = await chooseTrial(context, scratch, { fix: fix.commit, base: fix.parents[0] ?? '' });
    if (!trial) return { kept: false, why: 'No test command is known for it.', detail: '', unrunnable: true };
    terminal.progress.note(`running ${[...trial.setup, trial.run].join('; ').replaceAll('\n', '')}`);
    return withGrader(context, scratch, trial, (grader) => grader.verify());
  });
  store.record.verdicts[key] = verdict;
  store.save();
  return verdict;
}

export function gradePatch(
  context: BacktestContext,
  source: Workspace,
  trial: Trial,
  patch: string,
): ReturnType<Grader['grade']> {
  return inScratchClone(context, source, trial.fix, async (scratch) => {
    // The record's copy of the commands is redacted, and may not run.
    const unredacted = (await chooseTrial(context, scratch, trial)) ?? trial;
    return withGrader(context, scratch, unredacted, (grader) => grader.grade(patch));
  });
}
