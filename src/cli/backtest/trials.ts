import { digestOf } from '../../core/digest.js';
import { redactDeep } from '../../text/redact.js';
import { unlessCancelled } from '../../workspace/cancellation.js';
import type { Workspace } from '../../workspace/workspace.js';
import { Grader } from './grader.js';
import type { PastFix } from './history.js';
import type { BacktestVerdict, Trial } from './record.js';
import type { Setting } from './request.js';
import { trialFor } from './trial-for.js';

function withGrader<T>(
  setting: Setting,
  scratch: Workspace,
  trial: Trial,
  work: (grader: Grader) => Promise<T>,
): Promise<T> {
  const { contenders, request, signal } = setting;
  return Grader.on(scratch, trial, { config: contenders[0].config, timeout: request.timeout, signal }, work);
}

async function inScratch<T>(
  setting: Setting,
  source: Workspace,
  commit: string,
  work: (scratch: Workspace) => Promise<T>,
): Promise<T> {
  return redactDeep(await unlessCancelled(setting.signal, source.withScratchClone(commit, { installed: false }, work)));
}

/** Whether a past fix is a case, as the record has it, or else as it is seen now. */
export async function verdictOn(setting: Setting, source: Workspace, fix: PastFix): Promise<BacktestVerdict> {
  const { request, contenders, shelf, terminal } = setting;
  const [{ config }] = contenders;
  const means = [request.test, request.timeout, config.setup, config.checks, config.sandbox, config.allow];
  const key = `${fix.commit}-${digestOf(JSON.stringify(means)).slice(0, 10)}`;
  const known = shelf.record.verdicts[key];
  if (known && (known.kept || !request.recheck)) return known;

  const verdict = await inScratch(setting, source, fix.commit, async (scratch): Promise<BacktestVerdict> => {
    const trial = await trialFor(setting, scratch, { fix: fix.commit, base: fix.parents[0] ?? '' });
    if (!trial) return { kept: false, why: 'No test command is known for it.', detail: '', unrunnable: true };
    terminal.progress.note(`running ${[...trial.setup, trial.run].join('; ').replaceAll('\n', '')}`);
    return withGrader(setting, scratch, trial, (grader) => grader.verify());
  });
  shelf.record.verdicts[key] = verdict;
  shelf.save();
  return verdict;
}

export function gradeOf(setting: Setting, source: Workspace, trial: Trial, patch: string): ReturnType<Grader['grade']> {
  return inScratch(setting, source, trial.fix, async (scratch) => {
    // The record's copy of the commands is redacted, and may not run.
    const whole = (await trialFor(setting, scratch, trial)) ?? trial;
    return withGrader(setting, scratch, whole, (grader) => grader.grade(patch));
  });
}
