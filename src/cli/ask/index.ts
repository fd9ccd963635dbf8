import { tmpdir } from 'node:os';
import { totalCost } from '../../core/ledger/spend.js';
import type { Result, Route } from '../../core/results/index.js';
import { withLifetime } from '../../stages/lifetime.js';
import { runStage } from '../../stages/run-stage.js';
import { buildStandaloneRoute } from '../../state/standalone.js';
import { readContext } from '../project/context.js';
import { readModelAccess } from '../project/model-access.js';
import { readOnlyServices } from '../project/read-only.js';
import type { RunRequest } from '../run/index.js';
import { exitCodeOf } from '../terminal/exit-code.js';
import type { Terminal } from '../terminal/index.js';
import { jsonError } from '../terminal/json-error.js';
import { terminalWording } from '../terminal/wording.js';
import { openAskSubject } from './subject.js';

export interface AskRequest extends Pick<RunRequest, 'cwd' | 'product' | 'environment'> {
  /** An optional issue, and then the question. */
  args: string[];
  local?: boolean;
  budget?: number;
  json?: boolean;
}

/** `fix-issue ask`: answers a question, and posts nothing. Returns the exit code, which is 0 with an answer. */
export async function ask(terminal: Terminal, request: AskRequest): Promise<number> {
  const { value, stop, charges } = await runAsk(terminal, request);
  if (stop) terminal.error(stop);
  else terminal.show(value?.report ?? '');
  const { text = null, commit = null, citations = [], cutShort = false } = value?.answer ?? {};
  if (request.json) {
    const cost = totalCost(charges);
    terminal.print({ answer: text, commit, citations, cutShort, cost, error: jsonError(terminal, stop) });
  }
  return stop ? exitCodeOf({ conclusion: undefined, stop }) : 0;
}

function runAsk(terminal: Terminal, request: AskRequest): Promise<Result<'ask'>> {
  const { progress } = terminal;
  const { args, local = false, environment, budget } = request;
  const models = readModelAccess(environment);

  return withLifetime({ temporary: tmpdir(), atTerminal: true }, async ({ folder, signal }) => {
    const context = await readContext({ ...request, waiting: { signal, note: progress.warn } });
    const subject = await openAskSubject(context, { args, local, folder });
    const { git, forge, thread, question, commit } = subject;
    terminal.wording = terminalWording(forge.wording);
    if (commit && (await git.tryRun(['--no-optional-locks', 'status', '--porcelain', '--untracked-files=no'])))
      progress.warn('Your uncommitted changes are not part of this: it reads the last commit.');
    // The store is deleted when this run ends, so there is no point in writing transcripts.
    const overrides = { transcripts: false, ...(budget && { ask: { budget } }) };
    const services = readOnlyServices(subject, { ...request, folder, overrides, models, progress, signal });
    const found = await buildStandaloneRoute(services, thread);
    const route: Route = {
      ...found,
      pass: 'ask',
      ask: { question, comment: null, commit },
      allowance: found.config.ask.budget,
      // Nothing is posted, so it needs no vulnerability guard.
      discreet: false,
    };
    return runStage('ask', services, { route, results: {} });
  });
}
