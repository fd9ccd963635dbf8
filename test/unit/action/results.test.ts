import { randomBytes } from 'node:crypto';
import { mkdtempSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { artifactStore } from '../../../src/action/artifacts.ts';
import { decodeResult, encodeResult } from '../../../src/action/results.ts';
import type { Services } from '../../../src/context/context.ts';
import { pack, unpack } from '../../../src/core/packing.ts';
import { registerSecret } from '../../../src/text/redact.ts';
import type { Artifact } from '../../support/github/index.ts';
import { startScenario } from '../../support/github/scenario.ts';

const LARGE = randomBytes(100_000).toString('hex').replace(/.{16}/g, '$& ');
const DAMAGED = { reason: 'usage', message: 'The `plan` input is damaged, has expired, or is something else.' };

const planResult = (markdown: string) => ({ value: { markdown, digest: 'abc', order: null }, charges: [] });

/** Two jobs of one run, with the real artifact library. */
async function startJobs() {
  const { github } = await startScenario();
  const { id } = github.startRun();
  const variables = { ...github.env, ACTIONS_RUNTIME_TOKEN: github.runtimeToken(id), GITHUB_WORKSPACE: github.folder };
  for (const [name, value] of Object.entries(variables)) vi.stubEnv(name, value);
  const stdout = vi.spyOn(process.stdout, 'write').mockReturnValue(true);
  onTestFinished(() => {
    stdout.mockRestore();
    vi.unstubAllEnvs();
  });
  const job = () => {
    const folder = mkdtempSync(join(github.folder, 'job-'));
    const store = artifactStore({ ...github, token: 'unused', graphqlUrl: '', run: `${id}`, folder });
    return { store, workspace: { folder } } as Services;
  };
  return { github, maker: job(), taker: job() };
}

test('a small result travels in the output itself', async () => {
  const { github, maker: sender, taker: receiver } = await startJobs();
  const result = planResult('Divide by the number of values. ✅');
  expect(await decodeResult(receiver, 'plan', await encodeResult(sender, 'plan', result))).toEqual(result);
  expect(github.artifacts).toEqual([]);
});

test('a result over 64 KiB goes by artifact and comes back', async () => {
  const { github, maker: sender, taker: receiver } = await startJobs();
  const output = await encodeResult(sender, 'plan', planResult(LARGE));
  expect(output.length).toBeLessThan(1024);
  expect(github.artifacts).toHaveLength(1);
  expect(await decodeResult(receiver, 'plan', output)).toEqual(planResult(LARGE));
});

test.each(['expired', 'swapped'])('an artifact that was %s gives a clear error', async (fate) => {
  const { github, maker: sender, taker: receiver } = await startJobs();
  const output = await encodeResult(sender, 'plan', planResult(LARGE));
  await encodeResult(sender, 'plan', planResult(`Another ${LARGE}`));
  const [ours, other] = github.artifacts as [Artifact, Artifact];
  Object.assign(ours, fate === 'expired' ? { expired: true } : { content: other.content });
  await expect(decodeResult(receiver, 'plan', output)).rejects.toMatchObject(DAMAGED);
});

test.each([
  ['cut short', `v1.${pack(JSON.stringify(planResult('A plan')))}`.slice(0, -12)],
  ['of another stage', `v1.${pack(JSON.stringify({ value: { type: 'bug' }, charges: [] }))}`],
  ['of another release', `v2.${pack(JSON.stringify(planResult('A plan')))}`],
  ['that is plain text', 'A plan'],
])('an output %s gives a clear error', async (_, output) => {
  await expect(decodeResult({} as Services, 'plan', output)).rejects.toMatchObject(DAMAGED);
});

test('of the outcomes that replace a result, only `skipped` matters', async () => {
  const outcomes = ['skipped', 'success', 'failure', 'cancelled', '', undefined];
  const decoded = await Promise.all(outcomes.map((text) => decodeResult({} as Services, 'plan', text)));
  expect(decoded).toEqual(['skipped', undefined, undefined, undefined, undefined, undefined]);
});

test('secrets are redacted before packing hides them from the runner', async () => {
  const { maker: sender, taker: receiver } = await startJobs();
  const secret = 'a-dummy-secret-for-the-channel';
  registerSecret(secret);
  const inline = unpack((await encodeResult(sender, 'plan', planResult(`Use ${secret}.`))).replace('v1.', ''));
  const stored = await decodeResult(
    receiver,
    'plan',
    await encodeResult(sender, 'plan', planResult(`Use ${secret}. ${LARGE}`)),
  );
  for (const text of [inline, JSON.stringify(stored)]) {
    expect(text).toContain('Use ');
    expect(text).not.toContain(secret);
  }
});
