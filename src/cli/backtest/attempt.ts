import { copyFileSync, rmSync, statSync } from 'node:fs';
import { totalCost } from '../../core/ledger/spend.js';
import { codeOf, type StopRecord, stopRecord } from '../../core/stop.js';
import type { StopReason } from '../../core/stop-codes.js';
import { issueThread } from '../../core/thread.js';
import { runPasses } from '../../stages/runner.js';
import { redact } from '../../text/redact.js';
import { writeAtomically } from '../../workspace/storage/atomic-write.js';
import type { BacktestContext, Variant } from './context.js';
import { attemptName } from './names.js';
import { IDENTITY, writeBranchPatch } from './past-clone.js';
import type { Attempt, Case } from './record.js';
import { createServices } from './services.js';

/** These stops are caused by the machine, the key or the network, not by the pipeline, so the next run tries again. */
const RETRYABLE_REASONS: StopReason[] = ['usage', 'model', 'forge', 'sandbox', 'fault'];

const newAttempt = (): Attempt => ({
  state: 'started',
  ready: false,
  why: '',
  cost: 0,
  seconds: 0,
  models: [],
  hasPatch: false,
  grades: {},
});

export function stateAfter(stop: StopRecord | undefined): Attempt['state'] {
  if (!stop) return 'ended';
  if (stop.reason === 'cancelled') return 'interrupted';
  // A refusal is final: retrying until the model agrees would inflate the score.
  if (codeOf(stop) === 'model-refused') return 'ended';
  return RETRYABLE_REASONS.includes(stop.reason) || codeOf(stop) === 'setup-failed' ? 'errored' : 'ended';
}

/**
 * Runs or resumes one configuration on one case, and records the result. Returns the stop if the attempt did not
 * finish.
 */
export async function runAttempt(
  context: BacktestContext,
  testCase: Case,
  variant: Variant,
): Promise<StopRecord | undefined> {
  const { store, signal } = context;
  const name = attemptName(testCase, variant);
  const before = store.record.attempts[name] ?? newAttempt();
  let startedAt: number | undefined;
  const record = (changes: Partial<Attempt>): void => {
    const seconds = before.seconds + (startedAt === undefined ? 0 : (Date.now() - startedAt) / 1000);
    store.record.attempts[name] = { ...(store.record.attempts[name] ?? before), ...changes, seconds };
    store.save();
  };
  let services: Awaited<ReturnType<typeof createServices>> | undefined;
  try {
    services = await createServices(context, testCase, variant);
    if (testCase.past) store.record.statements[testCase.past.trial.fix] = testCase.statement;
    startedAt = Date.now();
    record({
      state: 'started',
      cost: variant.config.budget,
      why: 'It was killed, so its whole budget counts until it is resumed.',
    });

    const { run } = services;
    const thread = issueThread(services.number);
    const evidence = { kind: 'terminal', run: run.id, words: '' } as const;
    const command = { verb: 'continue', words: '', by: IDENTITY.name, evidence, thread } as const;
    let reported = 0;
    const { conclusion, stop, note } = await runPasses(services, { thread, command }, (_stage, { charges }) => {
      reported += totalCost(charges);
      record({});
    });
    const state = stateAfter(stop);
    const ready = !stop && conclusion?.outcome === 'ready';
    if (conclusion) writeAtomically(store.reportFile(name), redact(`${conclusion.report}\n`));
    const branch = state === 'ended' && conclusion?.branch;
    const patch =
      branch && (await writeBranchPatch(services.workspace, branch, { asPrediction: testCase.past === null }));
    const hasPatch = !!patch && statSync(patch).size > 0;
    if (hasPatch) copyFileSync(patch, store.patchFile(name));
    record({
      state,
      ready,
      why: ready ? '' : redact(stop?.message ?? (note || 'It was left for a person to decide.')),
      cost: conclusion ? totalCost(conclusion.charges) : before.cost + reported,
      models: conclusion ? [...new Set(conclusion.charges.flatMap(({ model }) => model ?? []))] : before.models,
      hasPatch,
    });
    if (state !== 'ended') return stop;
    rmSync(store.cloneFolder(name), { recursive: true, force: true, maxRetries: 3 });
    return undefined;
  } catch (error) {
    const stop = stopRecord(signal.aborted ? signal.reason : error);
    if (startedAt !== undefined || stop.reason !== 'cancelled')
      record({ state: stop.reason === 'cancelled' ? 'interrupted' : 'errored', why: redact(stop.message) });
    return stop;
  } finally {
    if (services) rmSync(services.workspace.folder, { recursive: true, force: true, maxRetries: 3 });
  }
}
