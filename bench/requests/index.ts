// Counts, at the GitHub test double, the requests that one issue makes from its label to a ready pull request.
import type { LoggedRequest } from '../../test/support/github/index.ts';
import { apiOf, counts } from '../../test/support/github/limits.ts';
import { detail, type Figure, type Kit } from '../figure.ts';
import { type Journey, travel, type Way } from './journey.ts';

const MOST = 70;

const WAYS: Record<string, Way> = {
  'environment gate': { gate: 'environment', wakes: true },
  'comment gate': { gate: 'comment', wakes: true },
  'comment gate, CI held for a click': { gate: 'comment', wakes: true, held: true },
  'comment gate, CI polled': { gate: 'comment', wakes: false },
};

function tally({ requests }: Journey) {
  const counted = requests.filter(counts);
  return {
    counted: counted.length,
    rest: counted.filter((request) => apiOf(request) === 'REST').length,
    graphql: counted.filter((request) => apiOf(request) === 'GraphQL').length,
    writes: counted.filter(({ write }) => write).length,
    unchanged: requests.filter(({ status }) => status === 304).length,
    artifacts: counted.filter(({ route }) => route.includes('/artifacts')).length,
  };
}

function detailOf(name: string, journey: Journey): Figure {
  const numbers = tally(journey);
  const { counted, rest, graphql, writes, unchanged, artifacts } = numbers;
  const measured = `${counted}: ${rest} REST and ${graphql} GraphQL; ${writes} writes, ${artifacts} for artifacts. Not counted: ${unchanged} answered 304`;
  return detail(`Requests, ${name}`, measured, numbers);
}

function endpointOf({ route, body }: LoggedRequest): string {
  if (route.startsWith('graphql ')) return /^\w+ \w+/.exec(body.query)?.[0] ?? route;
  return route.replace('/repos/{owner}/{repo}/', '').replace(/\{\w+\}/g, '*');
}

/** A row for each job, in the order in which they ran. */
function profile({ requests, wakeUps }: Journey): Figure[] {
  const runs = [...new Set(requests.filter(counts).map(({ runId }) => runId))];
  const nameOf = ({ runId = 0, job }: LoggedRequest) =>
    `run ${runs.indexOf(runId) + 1}${wakeUps.includes(runId) ? ' (wake-up)' : ''}, \`${job}\``;
  return [...Map.groupBy(requests.filter(counts), nameOf)].map(([job, made]) => {
    const endpoints = [...Map.groupBy(made, endpointOf)].map(([name, { length }]) => [name, length] as const);
    const list = endpoints.map(([name, times]) => `\`${name}\`${times > 1 ? ` ×${times}` : ''}`).join(', ');
    return detail(`Requests, comment gate: ${job}`, `${made.length}: ${list}`, Object.fromEntries(endpoints));
  });
}

export async function measure(kit: Kit): Promise<Figure[]> {
  const journeys = new Map<string, Journey>();
  for (const [name, way] of Object.entries(WAYS)) {
    kit.note(name);
    journeys.set(name, await travel(kit, way));
  }
  kit.note('two CI workflows');
  const twice = await travel(kit, { gate: 'comment', wakes: true, secondWorkflow: true });

  const numbers = Object.fromEntries([...journeys].map(([name, journey]) => [name, tally(journey).counted]));
  const [fewest, most] = [Math.min(...Object.values(numbers)), Math.max(...Object.values(numbers))];
  return [
    {
      table: 'targets',
      name: 'GitHub requests from label to ready',
      target: `at most ${MOST}`,
      measured: `${fewest} to ${most}`,
      holds: most <= MOST,
      numbers,
    },
    ...[...journeys].map(([name, journey]) => detailOf(name, journey)),
    detailOf('comment gate, with a second CI workflow that wakes us early', twice),
    ...profile(journeys.get('comment gate') as Journey),
  ];
}
