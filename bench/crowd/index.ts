// 5 and 50 issues labelled at once, on one repository's rate limits and a simulated clock.
import assert from 'node:assert/strict';
import { join } from 'node:path';
import { z } from 'zod';
import { detail, type Figure, type Kit } from '../figure.ts';
import { measureProcess } from '../process.ts';
import { growthOf } from '../scale/growth.ts';
import { withSite } from '../scale/site.ts';
import { runOnce, type Step } from '../scale/steps.ts';

const [USUAL, FACTOR] = [5, 10];

const count = z.int().min(0);
const Summary = z.object({
  issues: count,
  /** Those with exactly one pull request, which is ready. */
  ready: count,
  /** Model conversations beyond one of each kind for each issue. */
  paidTwice: count,
  /** Status comments, plans, pushes and reviews beyond one for each issue. */
  madeTwice: count,
  rest: count,
  graphql: count,
  hourlyRefusals: count,
  secondaryRefusals: count,
  /** How often the work stopped, and took a comment to go on. */
  resumed: count,
  simulatedMinutes: count,
});
export type Summary = z.infer<typeof Summary>;
type Crowd = Summary & { cpuSeconds: number; peakMb: number };

async function simulate(kit: Kit, size: number): Promise<Crowd> {
  kit.note(`${size} issues`);
  const command = [kit.node, '--import', 'tsx', join(import.meta.dirname, 'simulate.ts'), `${size}`];
  const { status, stdout, stderr, cpuMs, peakMb } = await measureProcess(command, {
    cwd: kit.product,
    env: process.env,
  });
  assert.equal(status, 0, stderr);
  if (stderr) kit.note(stderr.trimEnd());
  return { ...Summary.parse(JSON.parse(stdout)), cpuSeconds: cpuMs / 1000, peakMb };
}

/** Each job has a runner to itself, and only `route` reads anything that grows with the crowd: the open pull requests. */
function routeBeside(kit: Kit, others: number): Promise<Step[]> {
  return withSite(kit, { script: {} }, async (site) => {
    const { github } = site;
    for (let count = 0; count < others; count++) {
      const issue = site.openIssue();
      github.commit(`fix/${issue}`, { 'mean.js': `// ${issue}\n` });
      github.openPull({
        head: `fix/${issue}`,
        body: `Fixes #${issue}\n\n${'What was changed, and why. '.repeat(150)}`,
      });
    }
    const issue = site.openIssue();
    const steps = await runOnce(site, site.label(issue), 'route');
    assert.equal(github.commentsOn(issue).length, 1, '`route` did not claim the work.');
    return steps;
  });
}

function detailOf(crowd: Crowd): Figure {
  const measured = [
    `${crowd.rest} REST and ${crowd.graphql} GraphQL requests.`,
    `Refused: ${crowd.hourlyRefusals} by the hourly limit, ${crowd.secondaryRefusals} by a secondary one.`,
    `Stopped and resumed by a comment: ${crowd.resumed}.`,
    `${crowd.simulatedMinutes} simulated minutes, ${Math.round(crowd.cpuSeconds)} CPU s, ${Math.round(crowd.peakMb)} MB with the test doubles`,
  ].join(' ');
  return detail(`${crowd.issues} issues at once`, measured, { ...crowd });
}

export async function measure(kit: Kit): Promise<Figure[]> {
  const [few, many] = [await simulate(kit, USUAL), await simulate(kit, USUAL * FACTOR)];
  assert.ok(many.hourlyRefusals > 0, 'The crowd never met the hourly limit.');
  const numbers = {
    unready: few.issues - few.ready + many.issues - many.ready,
    twice: few.paidTwice + few.madeTwice + many.paidTwice + many.madeTwice,
    requestGrowth: (many.rest + many.graphql) / (few.rest + few.graphql),
    cpuGrowth: many.cpuSeconds / few.cpuSeconds,
    memoryGrowth: many.peakMb / few.peakMb,
  };
  const { unready, twice, cpuGrowth, memoryGrowth } = numbers;
  const growth = Math.max(cpuGrowth, memoryGrowth);
  return [
    {
      table: 'scale',
      name: `${many.issues} issues labelled at once`,
      target: `none lost or repeated, ×${FACTOR}`,
      measured: `${unready} lost, ${twice} repeated, ×${growth.toFixed(1)}`,
      holds: unready === 0 && twice === 0 && growth <= FACTOR,
      numbers,
    },
    ...(await growthOf(kit, {
      unit: 'open pull requests',
      usual: USUAL,
      run: (size) => routeBeside(kit, size),
    })),
    detailOf(few),
    detailOf(many),
  ];
}
