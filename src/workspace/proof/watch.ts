// Runs a regression test once or several times, and says what the runs show.

import { createReadStream } from 'node:fs';
import { DEFAULT_CHECK_TIMEOUT } from '../../core/checks/checks.js';
import { FLAKY_RUNS, type ProofRun, type Rate, type RegressionTest, STEADY_RUNS } from '../../core/checks/proof.js';
import { classifyRun, type Expectation, type RunVerdict } from '../../core/checks/proof-verdict.js';
import { milliseconds } from '../../core/config/duration.js';
import { readRunSigns } from '../../text/log/run-signs.js';
import { type CommandRunner, logDigestOf } from '../command-runner.js';
import { runTests, type TestRun } from '../test-results/index.js';

export interface Watched extends Pick<RegressionTest, 'run'>, Expectation {
  timeout?: string | undefined;
}

/** One run of the test, and whether it shows the bug. */
export interface Sighting extends RunVerdict {
  ran: TestRun;
}

/** Several runs: the one that decides the result, and how many were red. */
export interface Series extends Sighting {
  rate: Rate;
}

export async function watch(runner: CommandRunner, test: Watched): Promise<Sighting> {
  const ran = await runTests(runner, test.run, { timeoutMs: milliseconds(test.timeout ?? DEFAULT_CHECK_TIMEOUT) });
  const signs = await readRunSigns(createReadStream(ran.logFile), test.symptom, test.run);
  return { ...classifyRun({ ...ran, signs }, test), ran };
}

/** Repeats a test while it stays green, at most `runs` times. */
export async function whileGreen(runner: CommandRunner, test: Watched, runs: number): Promise<Series> {
  for (let run = 1; ; run++) {
    const observation = await watch(runner, test);
    if (observation.colour !== 'green' || run >= runs)
      return { ...observation, rate: { red: Number(observation.colour === 'red'), runs: run } };
  }
}

/**
 * Measures how often a test fails: three runs if all are red, and otherwise twenty. It stops at a run that is neither
 * red nor green, or that is too slow. The first run may be slow, since it may include a build.
 */
export async function measure(
  runner: CommandRunner,
  test: Watched,
  slowestSeconds = Number.POSITIVE_INFINITY,
): Promise<Series> {
  const rate = { red: 0, runs: 0 };
  let lastRed: Sighting | undefined;
  for (;;) {
    const observation = await watch(runner, test);
    rate.runs++;
    if (observation.colour === 'red') [lastRed, rate.red] = [observation, rate.red + 1];
    if (rate.runs > 1 && observation.colour !== 'neither' && observation.ran.seconds > slowestSeconds) {
      const what = `takes ${Math.round(observation.ran.seconds)} s, and may take ${slowestSeconds}`;
      return { ...observation, colour: 'neither', what, rate };
    }
    if (observation.colour === 'neither') return { ...observation, rate };
    if (rate.runs === FLAKY_RUNS || (rate.runs === STEADY_RUNS && rate.red === STEADY_RUNS)) {
      return { ...(lastRed ?? observation), rate };
    }
  }
}

export async function recordOf({ rate, ran }: Series, digestBytes: number): Promise<ProofRun> {
  return { ...rate, exitCode: ran.exitCode, timedOut: ran.timedOut, digest: await logDigestOf(ran, digestBytes) };
}
