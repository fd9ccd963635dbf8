import type { Task } from '../agent/loop.js';
import { digestOf } from '../core/digest.js';
import type { StageName } from '../core/ledger/sequence.js';
import type { AnyContext } from './context.js';

/** In these stages a model only reads, so its answer is all that comes of its work. */
const READ_ONLY_STAGES: readonly StageName[] = ['classify', 'plan', 'review-lens'];

/** Runs a task, unless a run that was cut short has paid for the answer to the very same one. */
export async function answeredOnce<R>(
  { journal, stage, route, progress }: AnyContext,
  task: Task<R>,
  run: () => Promise<R>,
): Promise<R> {
  if (!journal || !READ_ONLY_STAGES.includes(stage)) return run();
  const { role, system, briefing, instruction } = task;
  const key = digestOf(role, system, briefing, instruction, route.base, JSON.stringify(route.config.models));
  const saved = task.result.safeParse(journal.takeAnswer(key));
  if (saved.success) {
    progress.note(`${task.label ?? role}: the last run's answer is used again`);
    return saved.data;
  }
  const answer = await run();
  journal.saveAnswer(key, answer);
  return answer;
}
