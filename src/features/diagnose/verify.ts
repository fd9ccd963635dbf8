// What `validate` does for a diagnosis: it confirms the loop, bisects, and runs the original loop on the fix. No model
// is involved.

import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { changeOf, orderOf } from '../../context/changes.js';
import { type AnyContext, type Context, storeJson } from '../../context/context.js';
import { commitFromPatch, testToWatch, writePatchFile } from '../../context/snapshots.js';
import { describeRate, repeatsFor } from '../../core/checks/proof.js';
import { isTestFile } from '../../core/checks/test-files.js';
import type { Bisection, Loop, Reproduced, Reproduction } from '../../core/diagnose/reproduction.js';
import type { Order, Validation } from '../../core/results/index.js';
import { Stop } from '../../core/stop.js';
import { CONTINUE, phrase } from '../../core/wording.js';
import {
  type CommandRunner,
  describeExit,
  describeRestrictions,
  readLogDigest,
} from '../../workspace/commands/command-runner.js';
import { runWhileGreen } from '../../workspace/proof/run-test.js';
import { bisect } from './bisect.js';
import { faultInSeries, LOOP_OUTPUT_BYTES, measureLoop } from './loops.js';

/**
 * The time limit for bisecting. Each step runs the setup, and a flaky loop dozens of times, and the reproduction must
 * not be lost because that takes too long.
 */
const BISECT_MINUTES = 30;

/**
 * `validate` in a diagnose pass: confirms that the loop is also red on a fresh checkout, and bisects if the report
 * names a version that worked.
 */
export async function verifyReproduction(context: Context<'validate'>): Promise<Validation> {
  const { workspace, store, route } = context;
  const change = changeOf(context);
  const order = orderOf(context);
  const log = join(workspace.logs, 'loop.log');
  await writeFile(log, '');
  await (await workspace.requireClone()).fetchCommit(change.base);
  const claimed = change.reproduction as Reproduction;
  const reproduction = claimed.outcome === 'loop' ? await confirmLoop(context, order, claimed, log) : claimed;
  const patch = reproduction.outcome === 'loop' && reproduction.loop.patch;
  return {
    head: change.head,
    tree: await workspace.repository.readTreeId(change.head),
    passed: true,
    checks: [],
    digest: reproduction.outcome === 'loop' ? reproduction.loop.output : '',
    log: await store.put('validate.log', log),
    sandboxed: route.config.sandbox !== 'none',
    blockedHosts: change.blockedHosts,
    denied: change.denied,
    diagnosed: {
      reproduction,
      record: await storeJson(context, 'reproduction', reproduction),
      patch: patch ? await store.put('red-test.patch', await writePatchFile(context, patch)) : null,
    },
  };
}

async function confirmLoop(context: AnyContext, order: Order, claimed: Reproduced, log: string): Promise<Reproduced> {
  const { workspace, route, signal, progress } = context;
  const { loop, setUpWith, goodVersion } = claimed;
  const state = await commitFromPatch(context, loop.base, loop.patch);
  const refusal = (why: string, detail: string): Stop =>
    new Stop(
      'checks',
      `The loop does not hold on a fresh checkout: ${why}`,
      phrase`${CONTINUE} for another try.`,
      detail,
    );

  const measured = await workspace.withSandbox(
    { head: state, base: loop.base, config: route.config, signal },
    async (runner): Promise<Loop> => {
      const failure = await runner.prepareWith(state, setUpWith, loop.setup);
      if (failure)
        throw refusal(`\`${failure.command}\` failed (${describeExit(failure)}).`, await readLogDigest(failure, 4096));
      const series = await measureLoop(runner, testToWatch(loop, order));
      const output = await readLogDigest(series.testRun, LOOP_OUTPUT_BYTES, loop.symptom);
      const fault = faultInSeries(series);
      if (fault) throw refusal(`it ${fault}.${describeRestrictions(runner)}`, output);
      await writeFile(log, await readLogDigest(series.testRun, 1_000_000));
      // A flaky loop can be red three times by chance, so keep the lower of the two rates.
      const rate = loop.rate.red / loop.rate.runs < series.rate.red / series.rate.runs ? loop.rate : series.rate;
      progress.note(`the loop is ${describeRate(rate)}`);
      return { ...loop, rate, repeats: repeatsFor(rate), output };
    },
  );
  const reproduction = { ...claimed, loop: measured };
  return {
    ...reproduction,
    bisection: goodVersion === null ? null : await bisectFrom(context, order, reproduction, goodVersion),
  };
}

/**
 * Builds a commit with the loop's test files and new files added. Source files that the loop changed are left as
 * `commit` has them.
 */
async function withLoopFiles(context: AnyContext, commit: string, loop: Loop): Promise<string> {
  const { repository, tempCommits } = context.workspace;
  const source = await commitFromPatch(context, loop.base, loop.patch);
  const inBase = new Set(await repository.listFiles(loop.base));
  return tempCommits.createFromCommit(
    commit,
    source,
    loop.files.filter((path) => isTestFile(path) || !inBase.has(path)),
  );
}

function bisectFrom(
  context: AnyContext,
  order: Order,
  { loop, setUpWith }: Reproduced,
  good: string,
): Promise<Bisection> {
  const { route, progress } = context;
  const timeout = AbortSignal.timeout(BISECT_MINUTES * 60_000);
  const signal = AbortSignal.any([context.signal, timeout]);
  const runs = loop.rate.red < loop.rate.runs ? loop.repeats : 1;
  const search = context.workspace.withScratchClone(
    loop.base,
    { installed: context.mode.kind !== 'terminal' },
    (workspace) =>
      workspace.withSandbox({ head: loop.base, base: loop.base, config: route.config, signal }, (runner) => {
        const scratch = { ...context, workspace };
        return bisect(workspace.repository, { good, bad: loop.base }, async (commit) => {
          const state = await commitFromPatch(scratch, commit, loop.patch).catch(() =>
            withLoopFiles(scratch, commit, loop),
          );
          const failure = await runner.prepareWith(state, setUpWith, loop.setup);
          const colour = failure ? 'neither' : (await runWhileGreen(runner, testToWatch(loop, order), runs)).colour;
          progress.note(`bisect: ${commit.slice(0, 7)} is ${colour === 'neither' ? 'skipped' : colour}`);
          return colour;
        });
      }),
  );
  return search.catch((error: unknown) => {
    if (context.signal.aborted || !timeout.aborted) throw error;
    return { good, failed: `it takes more than ${BISECT_MINUTES} minutes` };
  });
}

/** Whether the first loop, before it was minimised, is green on the change. Undefined if the work had no diagnosis. */
export async function isOriginalLoopGreen(
  context: AnyContext,
  { order, runner, head, setup }: { order: Order; runner: CommandRunner; head: string; setup: string[] },
): Promise<boolean | undefined> {
  const reproduction = order.contract?.diagnosis?.reproduction;
  if (!reproduction) return undefined;
  const loop = reproduction.original ?? reproduction.loop;
  if (await runner.prepareWith(head, setup, loop.setup)) return false;
  await runner.checkOut(await withLoopFiles(context, head, loop));
  const { colour, what } = await runWhileGreen(runner, testToWatch(loop, order), loop.repeats);
  context.progress.note(`the original loop: ${what}`);
  return colour === 'green';
}
