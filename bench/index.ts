// Runs the parts and reports. scripts/bench.mjs starts this, once it has installed and built all that they need.
import { mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { networkInterfaces, tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { z } from 'zod';
import type { Figure } from './figure.ts';
import { PARTS } from './parts.ts';
import { describeMachine, tablesOf, writeFigures } from './report.ts';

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
const measured = new Map<string, Figure[]>();
const broken: string[] = [];

for (const [name, load] of Object.entries(PARTS)) {
  if (order.parts.length > 0 && !order.parts.includes(name)) continue;
  const note = (line: string) => console.error(`${name}: ${line}`);
  const scratch = realpathSync(mkdtempSync(join(tmpdir(), `bench-${name}-`)));
  const start = performance.now();
  try {
    const part = await load();
    measured.set(name, await part.measure({ product, node: process.execPath, scratch, peer: order.peer, note }));
    // After each part, so that an interrupted run keeps what it has measured.
    if (order.write) writeFigures(product, measured);
    note(`done in ${Math.round((performance.now() - start) / 1000)} s`);
  } catch (error) {
    broken.push(name);
    console.error(`${name} could not be measured:`, error);
  } finally {
    rmSync(scratch, { recursive: true, force: true, maxRetries: 3 });
  }
}

const machine = describeMachine();
const figures = [...measured.values()].flat();
const missed = figures.filter(({ holds }) => holds === false).length;
console.log(`\nMeasured on ${machine}.\n`);
for (const [, table] of tablesOf(figures)) console.log(`${table}\n`);
if (order.json) writeFileSync(order.json, `${JSON.stringify({ machine, figures, broken }, null, 2)}\n`);
if (missed > 0) console.error(`Targets missed: ${missed}.`);
if (broken.length > 0)
  console.error(`Not measured: ${broken.join(', ')}.${order.write ? ' Their earlier figures were kept.' : ''}`);
// A part that failed may have left a server listening. The callback waits until a pipe has taken the tables.
process.stdout.write('', () => process.exit(broken.length > 0 ? 2 : missed > 0 ? 1 : 0));
