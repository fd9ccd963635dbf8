// The implementer runs a command that only prints the time, again and again, with the sandbox and without it.
import assert from 'node:assert/strict';
import { call } from '../../test/support/scene/project.ts';
import { detail, type Figure, type Kit, median } from '../figure.ts';
import { modules } from '../scale/modules.ts';
import { configFile, type Site, withSite } from '../scale/site.ts';
import { runOnce } from '../scale/steps.ts';
import { fixing, requireNoToolFailed } from '../scale/work.ts';

const MOST_MS = 60;
const COMMANDS = 100;

/** The second word tells whether it ran in the sandbox. Both are bash's own, so no further program starts. */
const TICK = call('shell', { command: 'echo "tick $EPOCHREALTIME $SANDBOX_RUNTIME"' });
const script = { implement: fixing(Array.from({ length: COMMANDS + 1 }, () => TICK)) };

/** From one command's tick to the next one's lies all that the product does to end one and start another. */
async function medianMs(site: Site, sandbox: 'required' | 'none'): Promise<number> {
  site.github.commit('main', configFile({ sandbox }));
  await runOnce(site, site.label(site.openIssue()), 'implement');
  requireNoToolFailed(site.asked('implement'));
  const ticks = [...(site.asked('implement').at(-1)?.results ?? '').matchAll(/^tick ([\d.]+) ?(1?)$/gm)];
  assert.deepEqual(
    ticks.map(([, , confined]) => confined),
    Array(COMMANDS + 1).fill(sandbox === 'required' ? '1' : ''),
  );
  const times = ticks.map(([, seconds]) => Number(seconds) * 1000);
  return median(times.slice(1).map((time, index) => time - (times[index] as number)));
}

function timesAmong(kit: Kit, files: number) {
  return withSite(kit, { files: modules(files, 10), script }, async (site) => {
    const [off, on] = [await medianMs(site, 'none'), await medianMs(site, 'required')];
    kit.note(`${files} files: ${on.toFixed(1)} ms with the sandbox, ${off.toFixed(1)} ms without`);
    return { off, on, overhead: on - off };
  });
}

export async function measure(kit: Kit): Promise<Figure[]> {
  const [usual, large] = [await timesAmong(kit, 1000), await timesAmong(kit, 100_000)];
  const ms = (value: number) => `${Math.round(value)} ms`;
  const worst = Math.max(usual.overhead, large.overhead);
  const numbers = { overheadMs: usual.overhead, onMs: usual.on, offMs: usual.off, largeOverheadMs: large.overhead };
  const name = 'Time that the sandbox adds to a command';
  return [
    { table: 'targets', name, target: `at most ${MOST_MS} ms`, measured: ms(worst), holds: worst <= MOST_MS, numbers },
    detail(
      name,
      `${ms(usual.overhead)} (${ms(usual.on)} against ${ms(usual.off)}); ${ms(large.overhead)} among 100,000 files`,
      numbers,
    ),
  ];
}
