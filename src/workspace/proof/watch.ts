import { createReadStream } from 'node:fs';
import { DEFAULT_CHECK_TIMEOUT } from '../../core/checks/checks.js';
import { FLAKY_RUNS, type ProofRun, type Rate, type RegressionTest, STEADY_RUNS } from '../../core/checks/proof.js';
import { classifyRun, type Expectation, type RunVerdict } from '../../core/checks/proof-verdict.js';
import { milliseconds } from '../../core/config/duration.js';
import { readRunSigns } from '../../text/log/run-signs.js';
import { type CommandRunner, logDigestOf } from '../command-runner.js';
import { runTests, type TestRun } from '../test-results/index.js';

/** Running a regression test once or several times. */

export interface Watched extends Pick<RegressionTest, 'run'>, Expectation {
  timeout?: string | undefined;
}

export interface Sighting extends RunVerdict {
  ran: TestRun;
}

/** Several runs, and the one among them that decides. */
export interface Series extends Sighting {
  rate: Rate;
}

export async function watch(runner: CommandRunner, test: Watched): Promise<Sighting> {
  const ran = await runTests(runner, test.run, { timeoutMs: milliseconds(test.timeout ?? DEFAULT_CHECK_TIMEOUT) });
  const signs = await readRunSigns(createReadStream(ran.logFile), test.symptom, test.run);
  return { ...classifyRun({ ...ran, signs }, test), ran };
}

/** Runs a test as long as it stays green, and at most `runs` times. */
export async function whileGreen(runner: CommandRunner, test: Watched, runs: number): Promise<Series> {
  for (let run = 1; ; run++) {
    const seen = await watch(runner, test);
    if (seen.colour !== 'green' || run >= runs)
      return { ...seen, rate: { red: Number(seen.colour === 'red'), runs: run } };
  }
}

/** Three runs if all are red, and else twenty. A run that is neither red nor green ends it, or too slow after the first, which may build. */
export async function measure(
  runner: CommandRunner,
  test: Watched,
  slowestSeconds = Number.POSITIVE_INFINITY,
): Promise<Series> {
  const rate = { red: 0, runs: 0 };
  let lastRed: Sighting | undefined;
  for (;;) {
    const seen = await watch(runner, test);
    rate.runs++;
    if (seen.colour === 'red') [lastRed, rate.red] = [seen, rate.red + 1];
    if (rate.runs > 1 && seen.colour !== 'neither' && seen.ran.seconds > slowestSeconds) {
      const what = `takes ${Math.round(seen.ran.seconds)} s, and may take ${slowestSeconds}`;
      return { ...seen, colour: 'neither', what, rate };
    }
    if (seen.colour === 'neither') return { ...seen, rate };
    if (rate.runs === FLAKY_RUNS || (rate.runs === STEADY_RUNS && rate.red === STEADY_RUNS)) {
      return { ...(lastRed ?? seen), rate };
    }
  }
}

export async function recordOf({ rate, ran }: Series, digestBytes: number): Promise<ProofRun> {
  return { ...rate, exitCode: ran.exitCode, timedOut: ran.timedOut, digest: await logDigestOf(ran, digestBytes) };
}
