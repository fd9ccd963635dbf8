// Runs the parts and reports. scripts/bench.mjs starts this, once it has installed and built all that they need.
import { mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { networkInterfaces, tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { z } from 'zod';
import type { Figure } from './figure.ts';
import { PARTS } from './parts.ts';
import { blocksOf, describeMachine, fillPage } from './report.ts';

const Order = z.object({
  parts: z.array(z.string()),
  json: z.string().optional(),
  write: z.boolean(),
  peer: z.string().optional(),
});

if (Object.keys(networkInterfaces()).some((name) => name !== 'lo')) {
  console.error('The benchmarks run only in a network namespace with nothing but loopback. Use `npm run bench`.');
  process.exit(2);
}

const order = Order.parse(JSON.parse(process.argv[2] ?? '{}'));
const product = resolve(import.meta.dirname, '..');
const figures: Figure[] = [];
const broken: string[] = [];

for (const [name, load] of Object.entries(PARTS)) {
  if (order.parts.length > 0 && !order.parts.includes(name)) continue;
  const note = (line: string) => console.error(`${name}: ${line}`);
  const scratch = realpathSync(mkdtempSync(join(tmpdir(), `bench-${name}-`)));
  const start = performance.now();
  try {
    figures.push(
      ...(await (await load()).measure({ product, node: process.execPath, scratch, peer: order.peer, note })),
    );
    note(`done in ${Math.round((performance.now() - start) / 1000)} s`);
  } catch (error) {
    broken.push(name);
    console.error(`${name} could not be measured:`, error);
  } finally {
    rmSync(scratch, { recursive: true, force: true, maxRetries: 3 });
  }
}

const machine = describeMachine();
const blocks = blocksOf(figures, machine);
const missed = figures.filter(({ holds }) => holds === false).length;
console.log(`\n${[...blocks.values()].join('\n\n')}\n`);
if (order.json) writeFileSync(order.json, `${JSON.stringify({ machine, figures, broken }, null, 2)}\n`);
if (order.write && broken.length === 0) {
  const page = join(product, 'docs/performance.md');
  writeFileSync(page, fillPage(readFileSync(page, 'utf8'), blocks));
}
if (missed > 0) console.error(`Targets missed: ${missed}.`);
if (broken.length > 0)
  console.error(`Not measured: ${broken.join(', ')}.${order.write ? ' The page was left as it was.' : ''}`);
// A part that failed may have left a server listening. The callback waits until a pipe has taken the tables.
process.stdout.write('', () => process.exit(broken.length > 0 ? 2 : missed > 0 ? 1 : 0));
