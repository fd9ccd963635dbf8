import { copyFileSync, rmSync, statSync } from 'node:fs';
import { total } from '../../core/ledger/spend.js';
import { codeOf, type StopRecord, stopRecord } from '../../core/stop.js';
import type { StopReason } from '../../core/stop-codes.js';
import { runPasses } from '../../stages/runner.js';
import { redact } from '../../text/redact.js';
import { writeWhole } from '../../workspace/write-whole.js';
import { attemptName } from './names.js';
import { IDENTITY, patchOfBranch } from './past-clone.js';
import type { Attempt, Case } from './record.js';
import type { Contender, Setting } from './request.js';
import { servicesFor } from './services.js';

/** These say more of the machine, the key or the network than of the pipeline, so the next run tries again. */
const MISHAPS: StopReason[] = ['usage', 'model', 'forge', 'sandbox', 'fault'];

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
  // Trying until the model agrees would flatter it.
  if (codeOf(stop) === 'model-refused') return 'ended';
  return MISHAPS.includes(stop.reason) || codeOf(stop) === 'setup-failed' ? 'errored' : 'ended';
}

/** Runs or resumes one configuration on one case, and records it. Returns what kept it from ending, if anything did. */
export async function attempt(setting: Setting, subject: Case, contender: Contender): Promise<StopRecord | undefined> {
  const { shelf, signal } = setting;
  const name = attemptName(subject, contender);
  const before = shelf.record.attempts[name] ?? newAttempt();
  let began: number | undefined;
  const record = (changes: Partial<Attempt>): void => {
    const seconds = before.seconds + (began === undefined ? 0 : (Date.now() - began) / 1000);
    shelf.record.attempts[name] = { ...(shelf.record.attempts[name] ?? before), ...changes, seconds };
    shelf.save();
  };
  let services: Awaited<ReturnType<typeof servicesFor>> | undefined;
  try {
    services = await servicesFor(setting, subject, contender);
    if (subject.past) shelf.record.statements[subject.past.trial.fix] = subject.statement;
    began = Date.now();
    record({
      state: 'started',
      cost: contender.config.budget,
      why: 'It was killed, so its whole budget counts until it is resumed.',
    });

    const { number, run } = services;
    const evidence = { kind: 'terminal', run: run.id, words: '' } as const;
    const command = { verb: 'continue', words: '', by: IDENTITY.name, evidence, thread: number } as const;
    let reported = 0;
    const { conclusion, stop, note } = await runPasses(services, { number, command }, (_stage, { charges }) => {
      reported += total(charges);
      record({});
    });
    const state = stateAfter(stop);
    const ready = !stop && conclusion?.outcome === 'ready';
    if (conclusion) writeWhole(shelf.reportOf(name), redact(`${conclusion.report}\n`));
    const branch = state === 'ended' && conclusion?.branch;
    const patch = branch && (await patchOfBranch(services.workspace, branch, { asPrediction: subject.past === null }));
    const hasPatch = !!patch && statSync(patch).size > 0;
    if (hasPatch) copyFileSync(patch, shelf.patchOf(name));
    record({
      state,
      ready,
      why: ready ? '' : redact(stop?.message ?? (note || 'It was left for a person to decide.')),
      cost: conclusion ? total(conclusion.charges) : before.cost + reported,
      models: conclusion ? [...new Set(conclusion.charges.flatMap(({ model }) => model ?? []))] : before.models,
      hasPatch,
    });
    if (state !== 'ended') return stop;
    rmSync(shelf.clonesOf(name), { recursive: true, force: true, maxRetries: 3 });
    return undefined;
  } catch (error) {
    const stop = stopRecord(signal.aborted ? signal.reason : error);
    if (began !== undefined || stop.reason !== 'cancelled')
      record({ state: stop.reason === 'cancelled' ? 'interrupted' : 'errored', why: redact(stop.message) });
    return stop;
  } finally {
    if (services) rmSync(services.workspace.folder, { recursive: true, force: true, maxRetries: 3 });
  }
}
