import assert from 'node:assert/strict';
import { detail, type Figure, type Kit } from '../figure.ts';
import type { Step } from './steps.ts';

const FACTOR = 10;
const MOST_MB = 300;

export interface Dimension {
  /** What is counted, in the plural. */
  unit: string;
  usual: number;
  run(size: number): Promise<Step[]>;
}

const largest = <T>(all: T[], size: (one: T) => number): T => all.reduce((a, b) => (size(b) > size(a) ? b : a));
const seconds = (steps: Step[]) => steps.reduce((sum, { wallMs }) => sum + wallMs, 0) / 1000;

/** Runs the same steps at the usual size and at ten times it, and holds each step against its twin. */
export async function growthOf(kit: Kit, { unit, usual, run }: Dimension): Promise<Figure[]> {
  const sizes = [usual, usual * FACTOR].map((size) => size.toLocaleString('en'));
  const [small, large] = [await run(usual), await run(usual * FACTOR)];
  const stagesIn = (steps: Step[]) => steps.map(({ stage }) => stage);
  assert.deepEqual(stagesIn(large), stagesIn(small), 'The two sizes took different steps.');

  const pairs = large.map((step, index) => {
    const twin = small[index] as Step;
    const times = (key: 'wallMs' | 'cpuMs' | 'peakMb') => step[key] / twin[key];
    const both = (key: 'wallMs' | 'cpuMs' | 'peakMb') => `${Math.round(twin[key])} → ${Math.round(step[key])}`;
    kit.note(`${step.stage}: ${both('wallMs')} ms, CPU ${both('cpuMs')} ms, ${both('peakMb')} MB`);
    return { stage: step.stage, time: Math.max(times('wallMs'), times('cpuMs')), memory: times('peakMb') };
  });
  const [slowest, fattest] = [largest(pairs, ({ time }) => time), largest(pairs, ({ memory }) => memory)];
  const [smallPeak, largePeak] = [largest(small, ({ peakMb }) => peakMb), largest(large, ({ peakMb }) => peakMb)];
  const { child } = largest([...small, ...large], (step) => step.child.peakMb);
  const numbers = {
    usualSeconds: seconds(small),
    tenfoldSeconds: seconds(large),
    usualPeakMb: smallPeak.peakMb,
    tenfoldPeakMb: largePeak.peakMb,
    timeGrowth: slowest.time,
    memoryGrowth: fattest.memory,
    largestChildMb: child.peakMb,
  };
  const [peakMb, growth] = [Math.max(smallPeak.peakMb, largePeak.peakMb), Math.max(slowest.time, fattest.memory)];
  const details = [
    `${numbers.usualSeconds.toFixed(1)} and ${numbers.tenfoldSeconds.toFixed(1)} s;`,
    `peak ${Math.round(smallPeak.peakMb)} and ${Math.round(largePeak.peakMb)} MB (\`${largePeak.stage}\`).`,
    `Worst growth: time ×${slowest.time.toFixed(1)} (\`${slowest.stage}\`),`,
    `memory ×${fattest.memory.toFixed(1)} (\`${fattest.stage}\`).`,
    `Largest child: ${child.name}, ${Math.round(child.peakMb)} MB`,
  ];
  return [
    {
      table: 'scale',
      name: `${sizes[1]} ${unit}`,
      target: `${MOST_MB} MB, ×${FACTOR}`,
      measured: `${Math.round(peakMb)} MB, ×${growth.toFixed(1)}`,
      holds: peakMb <= MOST_MB && growth <= FACTOR,
      numbers,
    },
    detail(`${sizes.join(' and ')} ${unit}`, details.join(' '), numbers),
  ];
}
