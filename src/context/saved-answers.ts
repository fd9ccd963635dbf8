import type { Task } from '../agent/loop.js';
import { digestOf } from '../core/digest.js';
import type { StageName } from '../core/ledger/sequence.js';
import type { AnyContext } from './context.js';

/** The stages in which a model only reads, so that reusing its answer loses nothing. */
const READ_ONLY_STAGES: readonly StageName[] = ['classify', 'plan', 'review-lens'];

/** Runs a task, or reuses the answer that an interrupted run already got for the identical task. */
export async function runOrReuseAnswer<R>(
  { journal, stage, route, progress }: AnyContext,
  task: Task<R>,
  run: (task: Task<R>) => Promise<R>,
): Promise<R> {
  if (!journal || !READ_ONLY_STAGES.includes(stage)) return run(task);
  const { role, system, briefing, instruction } = task;
  const key = digestOf(role, system, briefing, instruction, route.base, JSON.stringify(route.config.models));
  const saved = task.result.safeParse(journal.takeAnswer(key));
  if (saved.success) {
    progress.note(`${task.label ?? role}: the last run's answer is used again`);
    return saved.data;
  }
  let isUnfinished = false;
  const onLastCall = (): void => {
    isUnfinished = true;
    task.onLastCall?.();
  };
  const answer = await run({ ...task, onLastCall });
  if (!isUnfinished) journal.saveAnswer(key, answer);
  return answer;
}
