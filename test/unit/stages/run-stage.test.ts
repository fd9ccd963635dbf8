import { expect, test } from 'vitest';
import { Config } from '../../../src/core/config/config.ts';
import { runStage } from '../../../src/stages/run-stage.ts';

/** Runs a stage with no forge, no model and no earlier result, so that it can only stop. */
async function stopOf(stage, pass) {
  const run = { id: '1', attempt: 1 };
  const services = { run, models: {}, signal: new AbortController().signal, progress: { stage: () => undefined } };
  const route = { run, pass, jobs: [], config: Config.parse({ transcripts: false }) };
  return (await runStage(stage, services, { route, results: {} })).stop;
}

test.each([
  ['plan', 'intake', 'run only `classify` in this job'],
  ['classify', 'retro', 'run only `retro` in this job'],
  ['retro', 'first', 'run only `classify` and `plan` in this job'],
])('%s refuses to run in the %s pass', async (stage, pass, remedy) => {
  expect(await stopOf(stage, pass)).toMatchObject({ reason: 'usage', mend: expect.stringContaining(remedy) });
});

test("a pass's own stage is allowed to start", async () => {
  expect(await stopOf('retro', 'retro')).toMatchObject({ message: 'No retro is due.' });
});
