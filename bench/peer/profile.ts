// Where an action's time and memory go, and how much of both Node takes by itself. These runs are apart from the targets'.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { build } from 'rolldown';
import { z } from 'zod';
import { type Figure, type Kit, median } from '../figure.ts';
import { measureProcess } from '../process.ts';
import { ACTIONS, type Field } from './field.ts';
import { STEPS } from './fix.ts';
import { KEY } from './server.ts';

const ROUNDS = 5;

const Mark = z.object({ busyMs: z.number(), idleMs: z.number(), peakMb: z.number(), programMb: z.number() });
type Mark = z.infer<typeof Mark>;

export function detail(name: string, measured: string, numbers: Figure['numbers']): Figure {
  return { table: 'detail', name, target: '', measured, holds: undefined, numbers };
}

/** The median of each number, rounded. */
async function medians<K extends string>(run: () => Promise<Record<K, number>>): Promise<Record<K, number>> {
  const rounds: Record<K, number>[] = [];
  for (let round = 0; round < ROUNDS; round++) rounds.push(await run());
  const keys = Object.keys(rounds[0] ?? {}) as K[];
  const entries = keys.map((key) => [key, Math.round(median(rounds.map((round) => round[key])))]);
  return Object.fromEntries(entries);
}

async function nodeAlone(kit: Kit, { server }: Field): Promise<Figure> {
  const body = JSON.stringify({
    model: 'claude-haiku-5-5',
    max_tokens: 100,
    messages: [{ role: 'user', content: '?' }],
  });
  const { ms, mb } = await medians(async () => {
    const { url, exchanges } = server.open({ reply: () => ({ blocks: [{ text: 'No.' }] }) });
    const script = `await (await fetch('${url}/v1/messages', { method: 'POST', body: '${body}' })).text();`;
    const command = [kit.node, '--input-type=module', '--eval', script];
    const { startedAt, peakMb } = await measureProcess(command, { cwd: kit.scratch, env: {} });
    return { ms: (exchanges[0] ?? assert.fail('Node sent no request.')).arrivedAt - startedAt, mb: peakMb };
  });
  return detail('Profile: Node with one `fetch` and no other code', `${ms} ms to its request, ${mb} MB`, { ms, mb });
}

/** Bundled more tightly than dist/ is, and without the proxy support that a job needs, so that it is a true floor. */
async function librariesAlone(kit: Kit, { server }: Field): Promise<Figure> {
  const file = join(kit.scratch, 'libraries-alone.mjs');
  const empty = {
    resolveId: (id: string) => (id === 'undici' ? id : null),
    load: (id: string) => (id === 'undici' ? 'export class ProxyAgent {}' : null),
  };
  await build({
    input: join(import.meta.dirname, 'libraries-alone.mjs'),
    platform: 'node',
    logLevel: 'silent',
    plugins: [{ name: 'no-proxies', ...empty }],
    output: { file, minify: true, codeSplitting: false },
  });
  const { ms, mb } = await medians(async () => {
    const { url, exchanges } = server.open({ reply: () => ({ blocks: [{ text: 'No.' }] }) });
    const env = { INPUT_URL: url, INPUT_KEY: KEY };
    const { startedAt, peakMb, stderr } = await measureProcess([kit.node, file], { cwd: kit.scratch, env });
    return { ms: (exchanges[0] ?? assert.fail(`No request was sent: ${stderr}`)).arrivedAt - startedAt, mb: peakMb };
  });
  const name = 'Profile: only `@actions/core`, zod and the model SDK, with none of our code';
  return detail(name, `${ms} ms to its request, ${mb} MB`, { ms, mb });
}

export async function profile(kit: Kit, field: Field): Promise<Figure[]> {
  const PROBE_FILE = join(kit.scratch, 'marks.json');
  const probed = { NODE_OPTIONS: `--require ${JSON.stringify(join(import.meta.dirname, 'probe.cjs'))}`, PROBE_FILE };
  const markAt = (place: number): Mark =>
    Mark.parse(
      z
        .array(Mark)
        .parse(JSON.parse(readFileSync(PROBE_FILE, 'utf8')))
        .at(place),
    );
  const figures = [await nodeAlone(kit, field), await librariesAlone(kit, field)];

  for (const action of ACTIONS) {
    const { busyMs, idleMs } = await medians(() => field.start(action, probed).then(() => markAt(0)));
    const measured = `${busyMs} ms busy, ${idleMs} ms waiting for git, GitHub or the sandbox`;
    figures.push(detail(`Profile: \`${action}\` until its first request`, measured, { busyMs, idleMs }));
  }

  const cached = { NODE_COMPILE_CACHE: join(kit.scratch, 'compiled') };
  await field.start('classify', cached);
  const both = await medians(async () => ({
    warmMs: await field.start('classify', cached),
    coldMs: await field.start('classify'),
  }));
  const name = 'Profile: `classify` until its first request, with a compile cache from an earlier run';
  figures.push(detail(name, `${both.warmMs} ms, against ${both.coldMs} ms without`, both));

  const { peakMb } = await field.fix('implement', probed);
  const mb = { first: markAt(0).peakMb, last: markAt(-1).peakMb, end: peakMb, program: markAt(-1).programMb };
  const [first, last, end, program] = Object.values(mb).map(Math.round);
  const measured = `${first} MB at the first request, ${last} MB at the last, ${end} MB after the uploads; ${program} MB of it is Node's own program`;
  return [...figures, detail(`Profile: peak memory of \`implement\` in the ${STEPS} steps`, measured, mb)];
}
