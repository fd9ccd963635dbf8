import { accessSync, constants, statSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, resolve } from 'node:path';
import { requireCredentials } from '../../agent/access.js';
import type { Config } from '../../core/config/config.js';
import { dollars, totalCost } from '../../core/ledger/spend.js';
import type { Result, ReviewOrder } from '../../core/results/index.js';
import { type FailOn, whyReviewCheckFails } from '../../core/review/review-check.js';
import { Stop, stopRecord } from '../../core/stop.js';
import { answersText } from '../../render/answer.js';
import { blocks } from '../../render/markdown.js';
import { reviewText } from '../../render/review.js';
import { reviewData, reviewSarif } from '../../render/review-data.js';
import { withLifetime } from '../../stages/lifetime.js';
import { jsonText } from '../../text/escape.js';
import { readContext } from '../project/context.js';
import { readModelAccess } from '../project/model-access.js';
import { readOnlyServices } from '../project/read-only.js';
import type { RunRequest } from '../run/index.js';
import { exitCodeOf } from '../terminal/exit-code.js';
import type { Terminal } from '../terminal/index.js';
import { jsonWithoutResult } from '../terminal/json-error.js';
import { terminalWording } from '../terminal/wording.js';
import { runLensesAndJudge } from './lenses-and-judge.js';
import { openBranchForReview, openPullForReview } from './subject.js';

export interface ReviewRequest extends Pick<RunRequest, 'cwd' | 'product' | 'environment'> {
  pull?: string | undefined;
  base?: string;
  lenses?: string;
  budget?: number;
  sandbox?: Config['sandbox'];
  failOn: FailOn;
  sarif?: string;
  json?: boolean;
}

/**
 * `fix-issue review`: runs the lenses and the judge on a pull request or on this branch, and posts nothing. Returns the
 * exit code.
 */
export async function review(terminal: Terminal, request: ReviewRequest): Promise<number> {
  const { value, stop, charges } = await runReview(terminal, request).catch(
    (error): Result<'triage'> => ({ stop: stopRecord(error), charges: [] }),
  );
  if (!value) {
    if (stop) terminal.error(stop);
    if (request.json) terminal.print({ ...jsonWithoutResult(terminal, 'review', stop), cost: totalCost(charges) });
    return exitCodeOf({ conclusion: undefined, stop });
  }
  terminal.show(blocks(reviewText(value, []), answersText(value.answers), `Cost: ${dollars(totalCost(charges))}`));
  if (request.sarif) writeFileSync(resolve(request.cwd, request.sarif), `${jsonText(reviewSarif(value), 2)}\n`);
  if (request.json) terminal.print({ ...reviewData(value, charges), error: null });
  return whyReviewCheckFails(value, request.failOn) ? 1 : 0;
}

async function runReview(terminal: Terminal, request: ReviewRequest): Promise<Result<'triage'>> {
  const { progress } = terminal;
  const { environment, product, pull, sandbox, budget } = request;
  if (pull !== undefined && request.base !== undefined)
    throw new Stop('usage', `${pull} has its own base.`, 'Give that or `--base`, not both.');
  if (request.sarif !== undefined) requireWritable(resolve(request.cwd, request.sarif));
  const models = readModelAccess(environment);

  return withLifetime({ temporary: tmpdir(), atTerminal: true }, async ({ folder, signal }) => {
    const context = await readContext({ ...request, waiting: { signal, note: progress.warn } });
    const subject = await (pull === undefined
      ? openBranchForReview(context, request.base, folder)
      : openPullForReview(context, pull));
    const { git, forge } = subject;
    terminal.wording = terminalWording(forge.wording);
    const overrides = { ...(sandbox && { sandbox }), ...(budget && { budget }) };
    const services = readOnlyServices(subject, { folder, product, environment, overrides, models, progress, signal });
    const route = await subject.route(services);
    requireCredentials(models, route.config, ['reviewer', 'judge']);
    const order = route.reviewOrder as ReviewOrder;
    if (!order.exam) progress.note(`This is a fork's ${forge.wording.pullRequest}, so none of its code is run.`);
    else if (route.config.sandbox === 'none') progress.warn("The sandbox is off: the findings' repros run as you.");
    if (pull === undefined && (await git.tryRun(['--no-optional-locks', 'status', '--porcelain']))) {
      progress.warn('Your uncommitted changes are not part of this: it reviews the last commit.');
    }
    const lenses = request.lenses?.match(/[^\s,]+/g) ?? undefined;
    // The review gets the whole budget, since no stage follows. It needs no vulnerability guard, since nothing is
    // posted.
    const reviewOrder = { ...order, lenses, allowance: route.config.budget };
    // The store is deleted when this run ends, so there is no point in writing transcripts.
    const config = { ...route.config, transcripts: false };
    return runLensesAndJudge(services, { ...route, config, reviewOrder, discreet: false });
  });
}

/** Checks the SARIF path before any money is spent. */
function requireWritable(path: string): void {
  try {
    const stats = statSync(path, { throwIfNoEntry: false });
    accessSync(stats ? path : dirname(path), constants.W_OK);
    if (!stats?.isDirectory()) return;
  } catch {}
  throw new Stop('usage', `${path} cannot be written.`, 'Give `--sarif` a file in a folder that exists.');
}
