// `fix-issue run`: plans, implements, validates and reviews a fix in this process.

import { randomUUID } from 'node:crypto';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { type ModelAccess, requireCredentials } from '../../agent/access.js';
import type { Services } from '../../context/context.js';
import type { Config } from '../../core/config/config.js';
import type { PublishTarget } from '../../core/diagnose/schema.js';
import type { Command } from '../../core/ledger/command.js';
import { COMMANDS } from '../../core/ledger/command-table.js';
import { PASSES, type PassName } from '../../core/ledger/pass-table.js';
import { totalCost } from '../../core/ledger/spend.js';
import type { Value } from '../../core/results/index.js';
import type { Thread } from '../../core/thread.js';
import { answersText } from '../../render/answer.js';
import { blocks } from '../../render/markdown.js';
import { reviewText } from '../../render/review.js';
import { withLifetime } from '../../stages/lifetime.js';
import { type RunResult, runPasses, type StageObserver } from '../../stages/runner.js';
import { readConfig } from '../../state/issue-state.js';
import { chooseVerbForPlanFile } from '../../state/last-plan.js';
import { redact } from '../../text/redact.js';
import { unlessCancelled } from '../../workspace/commands/cancellation.js';
import { findSandboxProblem } from '../../workspace/sandbox/shell.js';
import { readSetupEnv } from '../../workspace/setup-env/read.js';
import { folderStore } from '../../workspace/storage/folder-store.js';
import { Workspace } from '../../workspace/workspace.js';
import { cleanUpDeadRuns, WorkLock } from '../project/work-lock.js';
import { exitCodeOf } from '../terminal/exit-code.js';
import type { Terminal } from '../terminal/index.js';
import { jsonError } from '../terminal/json-error.js';
import { sidePassWording, terminalWording } from '../terminal/wording.js';
import { askWhereToPublish, forgeForDiagnosis, offerToPost } from './diagnosis.js';
import { askAtGate } from './gate.js';
import { askForAnswer } from './question.js';
import { type ResolvedWork, type ResolveOptions, resolveWork } from './resolve-work.js';

export interface RunRequest extends Pick<ResolveOptions, 'argument' | 'planPath' | 'destination'> {
  cwd: string;
  /** The folder where fix-issue is installed. */
  product: string;
  environment: NodeJS.ProcessEnv;
  models: ModelAccess;
  approve: boolean;
  command: Pick<Command, 'verb' | 'words' | 'base' | 'item' | 'budget' | 'cleared'>;
  land?: PublishTarget | undefined;
  post?: boolean | undefined;
  /** Settings that take precedence over the repository's configuration. */
  overrides: Partial<Config>;
  observe?: StageObserver;
}

/** Runs every pass in separate checkouts, asks for approval at the terminal, and shows the outcome. */
export async function run(terminal: Terminal, request: RunRequest): Promise<RunResult> {
  const { environment, command, models } = request;
  const rateLimitAbort = new AbortController();
  const waiting = { signal: rateLimitAbort.signal, note: terminal.progress.warn };
  const project = await resolveWork(terminal, { ...request, base: command.base, waiting });
  const { forge, engine, git, user } = project;
  await cleanUpDeadRuns(project, terminal.progress);
  const { sidePass } = COMMANDS[command.verb];
  const wording = sidePass
    ? sidePassWording(forge.wording, request.argument ?? '')
    : terminalWording(forge.wording, command.verb);
  terminal.wording = wording;
  const id = `terminal-${randomUUID()}`;

  return withLifetime({ temporary: tmpdir(), atTerminal: true }, async ({ folder, signal }) => {
    signal.addEventListener('abort', () => {
      terminal.progress.warn('Stopping and saving progress. Press Ctrl-C again to exit at once.');
      rateLimitAbort.abort(signal.reason);
    });
    let shownPlan = '';
    const showPlan = (plan: string): void => {
      if (plan !== shownPlan) terminal.show(plan);
      shownPlan = plan;
    };
    const ask = async (plan: string): ReturnType<typeof askAtGate> => {
      showPlan(plan);
      return request.approve ? { approved: true, words: '' } : askAtGate(terminal, signal);
    };
    const land = async (diff: string): Promise<PublishTarget> =>
      request.land ?? askWhereToPublish(terminal, diff, signal);
    const services: LockedWork['services'] = {
      forge,
      engine,
      workspace: new Workspace({
        ...project,
        clone: git.folder,
        folder,
        product: request.product,
        inPlace: false,
        hosted: false,
        note: (line) => terminal.progress.note(line),
        warn: (line) => terminal.progress.warn(line),
        setupEnv: readSetupEnv(environment.FIX_ISSUE_SETUP_ENV, 'FIX_ISSUE_SETUP_ENV'),
        environment,
      }),
      store: folderStore(join(project.stateFolder, 'store'), id),
      models,
      progress: terminal.progress,
      mode: {
        kind: 'terminal',
        user,
        overrides: request.overrides,
        wording,
        askForApproval: ask,
        askWhereFixGoes: land,
      },
      run: { id, attempt: 1 },
      signal,
    };

    // Check the keys, the setup and the sandbox before any money is spent.
    const config = await readConfig(services);
    requireCredentials(models, config, sidePass && PASSES[sidePass].roles);
    if (sidePass) {
      const sideRequest = {
        cause: 'command',
        by: user,
        words: command.words,
        comment: null,
        listening: false,
      } as const;
      const trigger = { thread: await project.openWork(), side: { pass: sidePass, request: sideRequest } };
      return showEnding(terminal, await runPasses(services, trigger, () => undefined));
    }
    services.workspace.trustedSetup(config);
    const problem =
      config.sandbox === 'none' ? undefined : await unlessCancelled(signal, findSandboxProblem(environment, folder));
    if (problem) throw problem;
    if (config.sandbox === 'none')
      terminal.progress.warn("The sandbox is off: the repository's and the model's commands run as you.");
    if (
      project.isLocal &&
      (await git.tryRun(['--no-optional-locks', 'status', '--porcelain', '--untracked-files=no']))
    ) {
      terminal.progress.warn('Your uncommitted changes are not part of this: the work starts from the last commit.');
    }

    const thread = await project.openWork();
    const lock = await WorkLock.acquire(project, thread, folder);
    try {
      return await runLockedWork(terminal, request, { services, project, thread, lock, config, showPlan });
    } finally {
      lock.release();
    }
  });
}

interface LockedWork {
  services: Services & { mode: { kind: 'terminal' } };
  project: ResolvedWork;
  thread: Thread;
  lock: WorkLock;
  config: Config;
  showPlan(plan: string): void;
}

/** Runs the passes of work whose lock this process holds. */
async function runLockedWork(terminal: Terminal, request: RunRequest, started: LockedWork): Promise<RunResult> {
  const { services, project, thread, lock, config, showPlan } = started;
  const { number } = thread;
  const { journal } = lock;
  const { signal, progress } = services;
  const forge = project.reloadForge?.(number) ?? project.forge;
  if (project.isLocal) terminal.heading(`local work ${number}; to resume later: fix-issue run ${number} --local`);

  const { words } = request.command;
  const isContinue = request.command.verb === 'continue';
  const given = {
    verb:
      project.planFile && isContinue
        ? await chooseVerbForPlanFile(forge, thread, project.planFile)
        : request.command.verb,
    words,
  };
  const isRepeated = lock.isRepeated(given);
  if (isRepeated) progress.note('the last run of this command was interrupted, so this one resumes it');
  const verb = isRepeated ? 'continue' : given.verb;
  if (verb !== 'continue') journal.forgetAnswers();
  if (verb === 'fix') journal.update({ fix: redact(words) });
  const planFile =
    project.planFile ?? (verb === 'continue' && journal.record.command ? journal.record.planFile : undefined);
  const diagnosing = !planFile && (given.verb === 'diagnose' || config.diagnose);
  // A script expects no question, and its "y" for the plan must not be taken for an answer.
  const questions = config.questions ?? (terminal.interactive && !request.approve);

  const withJournal = {
    ...services,
    journal,
    mode: { ...services.mode, planFile, overrides: { ...request.overrides, questions } },
    forge: await forgeForDiagnosis({ ...project, forge }, thread, diagnosing),
  };
  let pass: PassName | undefined;
  const observe: StageObserver = async (stage, result) => {
    if (stage === 'route' && result.value) {
      lock.recordCommand(given, planFile);
      pass = (result.value as Value<'route'>).route?.pass;
    }
    if (stage === 'plan' && result.value) showPlan((result.value as Value<'plan'>).markdown.trim());
    // The independent tests are left to the report, which follows.
    if (stage === 'triage' && result.value && !result.stop) {
      const review = { ...(result.value as Value<'triage'>), tester: undefined };
      terminal.show(blocks(pass !== 'reply' && reviewText(review, []), answersText(review.answers)));
    }
    await request.observe?.(stage, result);
  };
  const give = (command: RunRequest['command']): Promise<RunResult> => {
    const evidence = { kind: 'terminal', run: services.run.id, words: command.words } as const;
    return runPasses(withJournal, { thread, command: { ...command, by: project.user, evidence, thread } }, observe);
  };

  let ending = await give({ ...request.command, verb, words: isRepeated ? '' : words });
  // A script that passes `--approve` expects no prompt, and may have left the input open.
  const question = questions && (terminal.interactive || !request.approve) && ending.conclusion?.question;
  const answer = question && (await askForAnswer(terminal, question, signal));
  if (answer) ending = await give({ verb: 'answer', words: answer });
  const diagnosis = showEnding(terminal, ending).conclusion?.diagnosis;
  lock.recordEnding(ending, { cancelled: signal.aborted });
  if (diagnosis) await offerToPost(terminal, { forge, thread, yes: request.post ?? false, signal }, diagnosis);
  return { ...ending, number };
}

function showEnding(terminal: Terminal, ending: RunResult): RunResult {
  const { conclusion, stop, note } = ending;
  // For a wrong key or setting, show only the error. A report would bury it.
  const showsReport = conclusion && exitCodeOf({ conclusion, stop }) !== 2;
  if (showsReport) terminal.show(`## Report\n\n${conclusion.report}\n\n${conclusion.diagnosis?.report ?? ''}`);
  else if (stop) terminal.error(stop);
  else if (note) terminal.show(note);
  return ending;
}

/** Prints the result of `run --json`. */
export function printEnding(terminal: Terminal, { conclusion, stop, note, number }: RunResult): void {
  const charges = conclusion?.charges ?? [];
  terminal.print({
    number: number ?? null,
    outcome: stop ? 'halted' : (conclusion?.outcome ?? 'closed'),
    branch: conclusion?.branch ?? null,
    pullRequest: conclusion?.pullUrl ?? null,
    cost: totalCost(charges),
    charges: charges.map(({ stage, model, usd }) => ({ stage, model, usd })),
    error: jsonError(terminal, stop),
    report: conclusion?.report ?? note,
    diagnosis: conclusion?.diagnosis
      ? { ending: conclusion.diagnosis.ending, report: conclusion.diagnosis.report }
      : null,
    question: conclusion?.question ? { ...conclusion.question, claim: undefined } : null,
  });
}
