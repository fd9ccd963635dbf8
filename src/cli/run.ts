import { randomUUID } from 'node:crypto';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { type ModelAccess, readModelKeys, requireCredentials } from '../agent/access.js';
import type { Services } from '../context/context.js';
import type { Config } from '../core/config/config.js';
import type { Landing } from '../core/diagnose/schema.js';
import type { Command } from '../core/ledger/command.js';
import { COMMANDS } from '../core/ledger/command-table.js';
import { PASSES } from '../core/ledger/pass-table.js';
import { total } from '../core/ledger/spend.js';
import type { Value } from '../core/results/index.js';
import { reviewText } from '../render/review.js';
import { withLifetime } from '../stages/lifetime.js';
import { type Ending, type Observer, runPasses } from '../stages/runner.js';
import { verbFor } from '../state/earlier-plan.js';
import { readConfig } from '../state/issue-state.js';
import { redact, registerSecret } from '../text/redact.js';
import { unlessCancelled } from '../workspace/cancellation.js';
import { folderStore } from '../workspace/folder-store.js';
import { sandboxProblem } from '../workspace/sandbox/shell.js';
import { readSetupEnv } from '../workspace/setup-env/read.js';
import { Workspace } from '../workspace/workspace.js';
import { askWhereToLand, forgeFor, offerToPost } from './diagnosis.js';
import { askAtGate } from './gate.js';
import { clearUp, HeldWork } from './held-work.js';
import { errorOf } from './json-error.js';
import type { Terminal } from './terminal.js';
import { findWayIn, type WayAsked, type WayIn } from './way-in.js';
import { sidePassWording, terminalWording } from './wording.js';

export interface RunRequest extends Pick<WayAsked, 'argument' | 'planPath' | 'side'> {
  cwd: string;
  product: string;
  environment: NodeJS.ProcessEnv;
  models: ModelAccess;
  approve: boolean;
  command: Pick<Command, 'verb' | 'words' | 'base' | 'item' | 'budget' | 'cleared'>;
  land?: Landing | undefined;
  post?: boolean | undefined;
  overrides: Partial<Config>;
  observe?: Observer;
}

export function modelAccess(environment: NodeJS.ProcessEnv): ModelAccess {
  const key = environment.ANTHROPIC_API_KEY?.trim() || undefined;
  registerSecret(key);
  return {
    key,
    baseUrl: environment.ANTHROPIC_BASE_URL?.trim() || undefined,
    keyName: 'the ANTHROPIC_API_KEY variable',
    keys: readModelKeys(environment.FIX_ISSUE_MODEL_KEYS, 'FIX_ISSUE_MODEL_KEYS'),
    environment,
  };
}

/** The whole job in this process, in checkouts of its own, with the gate at the terminal. It shows how that ended. */
export async function run(terminal: Terminal, request: RunRequest): Promise<Ending> {
  const { environment, command, models } = request;
  const impatience = new AbortController();
  const waiting = { signal: impatience.signal, note: terminal.progress.warn };
  const place = await findWayIn(terminal, { ...request, base: command.base, waiting });
  const { forge, git, user } = place;
  await clearUp(place, terminal.progress);
  const { sidePass } = COMMANDS[command.verb];
  const wording = sidePass
    ? sidePassWording(forge.wording, request.argument ?? '')
    : terminalWording(forge.wording, command.verb);
  terminal.wording = wording;
  const id = `terminal-${randomUUID()}`;

  return withLifetime({ temporary: tmpdir(), impatient: true }, async ({ folder, signal }) => {
    signal.addEventListener('abort', () => {
      terminal.progress.warn('Stopping, and saving what is done. Ctrl-C again leaves at once.');
      impatience.abort(signal.reason);
    });
    let shown = '';
    const showPlan = (plan: string): void => {
      if (plan !== shown) terminal.show(plan);
      shown = plan;
    };
    const ask = async (plan: string): ReturnType<typeof askAtGate> => {
      showPlan(plan);
      return request.approve ? { approved: true, words: '' } : askAtGate(terminal, signal);
    };
    const land = async (diff: string): Promise<Landing> => request.land ?? askWhereToLand(terminal, diff, signal);
    const services: Started['services'] = {
      forge,
      workspace: new Workspace({
        ...place,
        clone: git.folder,
        folder,
        product: request.product,
        inPlace: false,
        hosted: false,
        setupEnv: readSetupEnv(environment.FIX_ISSUE_SETUP_ENV, 'FIX_ISSUE_SETUP_ENV'),
        environment,
      }),
      store: folderStore(join(place.state, 'store'), id),
      models,
      progress: terminal.progress,
      mode: { kind: 'terminal', user, overrides: request.overrides, wording, ask, land },
      run: { id, attempt: 1 },
      signal,
    };

    // Whatever would fail after money was spent is tried first.
    const config = await readConfig(services);
    requireCredentials(models, config, sidePass && PASSES[sidePass].roles);
    if (sidePass) {
      const asked = { cause: 'command', by: user, words: command.words, comment: null, listening: false } as const;
      const trigger = { number: await place.enter(), side: { pass: sidePass, request: asked } };
      return showEnding(terminal, await runPasses(services, trigger, () => undefined));
    }
    services.workspace.trustedSetup(config);
    const problem =
      config.sandbox === 'none' ? undefined : await unlessCancelled(signal, sandboxProblem(environment, folder));
    if (problem) throw problem;
    if (config.sandbox === 'none')
      terminal.progress.warn("The sandbox is off: the repository's and the model's commands run as you.");
    if (forge.local && (await git.attempt(['--no-optional-locks', 'status', '--porcelain', '--untracked-files=no']))) {
      terminal.progress.warn('Your uncommitted changes are not part of this: the work starts from the last commit.');
    }

    const number = await place.enter();
    const held = await HeldWork.take(place, number, folder);
    try {
      return await work(terminal, request, { services, place, number, held, config, showPlan });
    } finally {
      held.release();
    }
  });
}

interface Started {
  services: Services & { mode: { kind: 'terminal' } };
  place: WayIn;
  number: number;
  held: HeldWork;
  config: Config;
  showPlan(plan: string): void;
}

/** The passes of a piece of work that this process holds. */
async function work(terminal: Terminal, request: RunRequest, started: Started): Promise<Ending> {
  const { services, place, number, held, config, showPlan } = started;
  const { journal } = held;
  const { signal, progress } = services;
  const forge = place.reread?.(number) ?? place.forge;
  if (forge.local) terminal.heading(`local work ${number}; to carry on later: fix-issue run ${number} --local`);

  const { words } = request.command;
  const isCarryingOn = request.command.verb === 'continue';
  const asked = {
    verb: place.planFile && isCarryingOn ? await verbFor(forge, number, place.planFile) : request.command.verb,
    words,
  };
  const isRepeated = held.isRepeated(asked);
  if (isRepeated) progress.note('the last run with this command was cut short, so this one carries on from there');
  const verb = isRepeated ? 'continue' : asked.verb;
  if (verb !== 'continue') journal.forgetAnswers();
  if (verb === 'fix') journal.update({ fix: redact(words) });
  const planFile =
    place.planFile ?? (verb === 'continue' && journal.record.command ? journal.record.planFile : undefined);
  const diagnosing = !planFile && (asked.verb === 'diagnose' || config.diagnose);
  const evidence = { kind: 'terminal', run: services.run.id, words: isRepeated ? '' : words } as const;

  const ending = await runPasses(
    {
      ...services,
      journal,
      mode: { ...services.mode, planFile },
      forge: await forgeFor({ ...place, forge }, number, diagnosing),
    },
    { number, command: { ...request.command, verb, words: evidence.words, by: place.user, evidence, thread: number } },
    async (stage, result) => {
      if (stage === 'route' && result.value) held.noteObeyed(asked, planFile);
      if (stage === 'plan' && result.value) showPlan((result.value as Value<'plan'>).markdown.trim());
      if (stage === 'triage' && result.value) terminal.show(reviewText(result.value as Value<'triage'>, []));
      await request.observe?.(stage, result);
    },
  );
  const diagnosis = showEnding(terminal, ending).conclusion?.diagnosis;
  held.noteEnding(ending, { cancelled: signal.aborted });
  if (diagnosis) await offerToPost(terminal, { forge, number, yes: request.post ?? false, signal }, diagnosis);
  return { ...ending, number };
}

/** 0 done, 1 not achieved, 2 wrong usage or configuration. */
export function exitCodeOf({ conclusion, stop }: Pick<Ending, 'conclusion' | 'stop'>): number {
  if (conclusion?.diagnosis?.ending.startsWith('DONE') && !conclusion.pullUrl) return 0;
  if (stop) return stop.reason === 'usage' || stop.reason === 'sandbox' ? 2 : 1;
  return ['ready', 'merged', 'delegated'].includes(conclusion?.outcome ?? '') ? 0 : 1;
}

function showEnding(terminal: Terminal, ending: Ending): Ending {
  const { conclusion, stop, note } = ending;
  // A wrong key or setting is the whole story, and a report would only bury it.
  const told = conclusion && exitCodeOf({ conclusion, stop }) !== 2;
  if (told) terminal.show(`## Report\n\n${conclusion.report}\n\n${conclusion.diagnosis?.report ?? ''}`);
  else if (stop) terminal.error(stop);
  else terminal.show(note);
  return ending;
}

export function printEnding(terminal: Terminal, { conclusion, stop, note, number }: Ending): void {
  const charges = conclusion?.charges ?? [];
  terminal.print({
    number: number ?? null,
    outcome: stop ? 'halted' : (conclusion?.outcome ?? 'closed'),
    branch: conclusion?.branch ?? null,
    pullRequest: conclusion?.pullUrl ?? null,
    cost: total(charges),
    charges: charges.map(({ stage, model, usd }) => ({ stage, model, usd })),
    error: errorOf(terminal, stop),
    report: conclusion?.report ?? note,
    diagnosis: conclusion?.diagnosis
      ? { ending: conclusion.diagnosis.ending, report: conclusion.diagnosis.report }
      : null,
  });
}
