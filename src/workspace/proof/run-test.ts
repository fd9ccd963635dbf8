// Runs a regression test once or several times, and says what the runs show.

import { DEFAULT_CHECK_TIMEOUT } from '../../core/checks/checks.js';
import { FLAKY_RUNS, type ProofRun, type Rate, type RegressionTest, STEADY_RUNS } from '../../core/checks/proof.js';
import { classifyRun, type Expectation, type RunVerdict } from '../../core/checks/proof-verdict.js';
import { milliseconds } from '../../core/config/duration.js';
import { fileChunks } from '../../text/file-chunks.js';
import { readRunSigns } from '../../text/log/run-signs.js';
import { type CommandRunner, readLogDigest } from '../commands/command-runner.js';
import { runTests, type TestRun } from '../test-results/index.js';

export interface TestSpec extends Pick<RegressionTest, 'run'>, Expectation {
  timeout?: string | undefined;
}

/** One run of the test, and whether it shows the bug. */
export interface TestObservation extends RunVerdict {
  testRun: TestRun;
}

/** Several runs: the one that decides the result, and how many were red. */
export interface TestSeries extends TestObservation {
  rate: Rate;
}

export async function runTestOnce(runner: CommandRunner, test: TestSpec): Promise<TestObservation> {
  const testRun = await runTests(runner, test.run, { timeoutMs: milliseconds(test.timeout ?? DEFAULT_CHECK_TIMEOUT) });
  const signs = await readRunSigns(fileChunks(testRun.logFile), test.symptom, test.run);
  return { ...classifyRun({ ...testRun, signs }, test), testRun };
}

/** Repeats a test while it stays green, at most `runs` times. */
export async function runWhileGreen(runner: CommandRunner, test: TestSpec, runs: number): Promise<TestSeries> {
  for (let run = 1; ; run++) {
    const observation = await runTestOnce(runner, test);
    if (observation.colour !== 'green' || run >= runs)
      return { ...observation, rate: { red: Number(observation.colour === 'red'), runs: run } };
  }
}

/**
 * Measures how often a test fails: three runs if all are red, and otherwise twenty. It stops at a run that is neither
 * red nor green, or that is too slow. The first run may be slow, since it may include a build.
 */
export async function measureFailureRate(
  runner: CommandRunner,
  test: TestSpec,
  slowestSeconds = Number.POSITIVE_INFINITY,
): Promise<TestSeries> {
  const rate = { red: 0, runs: 0 };
  let lastRed: TestObservation | undefined;
  for (;;) {
    const observation = await runTestOnce(runner, test);
    rate.runs++;
    if (observation.colour === 'red') [lastRed, rate.red] = [observation, rate.red + 1];
    if (rate.runs > 1 && observation.colour !== 'neither' && observation.testRun.seconds > slowestSeconds) {
      const what = `takes ${Math.round(observation.testRun.seconds)} s, and may take ${slowestSeconds}`;
      return { ...observation, colour: 'neither', what, rate };
    }
    if (observation.colour === 'neither') return { ...observation, rate };
    if (rate.runs === FLAKY_RUNS || (rate.runs === STEADY_RUNS && rate.red === STEADY_RUNS)) {
      return { ...(lastRed ?? observation), rate };
    }
  }
}

export async function toProofRun(
  { rate, testRun }: TestSeries,
  digestBytes: number,
  symptom?: string | null,
): Promise<ProofRun> {
  return {
    ...rate,
    exitCode: testRun.exitCode,
    timedOut: testRun.timedOut,
    digest: await readLogDigest(testRun, digestBytes, symptom),
  };
}
