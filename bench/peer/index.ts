// The harness beside Claude Code. The sides take turns, so that whatever else the machine does falls on all alike.
import assert from 'node:assert/strict';
import { partsOf, tokensIn } from '../../test/support/messages/prompt.ts';
import { type Figure, type Kit, median } from '../figure.ts';
import { billOf, dollarsOf } from './bill.ts';
import { ACTIONS, type Fixer, type Lap, openField, PEERS, type Starter } from './field.ts';
import { STEPS } from './fix.ts';
import { detail, profile } from './profile.ts';

const ROUNDS = { start: 9, fix: 3 };
const BARE = 'claude --bare';
const FIXERS = ['implement', ...PEERS] as const;

/** Each round begins with the next name. */
async function inTurns<N extends string, R>(names: readonly N[], rounds: number, run: (name: N) => Promise<R>) {
  const results = Object.fromEntries(names.map((name) => [name, [] as R[]])) as Record<N, R[]>;
  for (let round = 0; round < rounds; round++) {
    for (const place of names.keys()) {
      const name = names[(round + place) % names.length] as N;
      results[name].push(await run(name));
    }
  }
  return results;
}

function startFigures(starts: Record<Starter, number[]>): Figure[] {
  const [bareMs, defaultMs] = [median(starts[BARE]), median(starts.claude)];
  return ACTIONS.map((action) => {
    const ms = median(starts[action]);
    return {
      table: 'targets',
      name: `Start to first model request: \`${action}\``,
      target: `no slower than \`${BARE}\``,
      measured: `${ms.toFixed(0)} ms, against ${bareMs.toFixed(0)} ms (default: ${defaultMs.toFixed(0)} ms)`,
      holds: ms <= bareMs,
      numbers: { ms, bareMs, defaultMs },
    };
  });
}

/** The bill is the same in every round, but for a few bytes of paths and times. */
const exchangesOf = ([lap]: Lap[]) => lap?.exchanges ?? [];

function fixFigures(laps: Record<Fixer, Lap[]>): Figure[] {
  const peakOf = (name: Fixer) => median(laps[name].map(({ peakMb }) => peakMb));
  const [mb, bareMb] = [peakOf('implement'), peakOf(BARE)];
  const ours = billOf(exchangesOf(laps.implement));
  const billed = (peer: Fixer, most: number): Figure => {
    const theirs = billOf(exchangesOf(laps[peer]));
    assert.deepEqual(theirs, billOf(exchangesOf(laps[peer]), '1h'), `${peer} did not cache for an hour`);
    const ratio = ours.dollars / theirs.dollars;
    return {
      table: 'targets',
      name: `Billed input for the ${STEPS} steps, against \`${peer}\``,
      target: `at most ${most}`,
      measured: `${ratio.toFixed(2)}: ${dollarsOf(ours)} against ${dollarsOf(theirs)}`,
      holds: ratio <= most,
      numbers: { ratio, dollars: ours.dollars, peerDollars: theirs.dollars },
    };
  };
  return [
    {
      table: 'targets',
      name: `Peak memory in the ${STEPS} steps, against \`${BARE}\``,
      target: 'at most 0.65',
      measured: `${(mb / bareMb).toFixed(2)}: ${mb.toFixed(0)} MB against ${bareMb.toFixed(0)} MB`,
      holds: mb / bareMb <= 0.65,
      numbers: { ratio: mb / bareMb, mb, bareMb },
    },
    billed('claude', 0.7),
    billed(BARE, 1.15),
    {
      table: 'targets',
      name: `Input read from the cache in the ${STEPS} steps`,
      target: 'at least 90%',
      measured: `${(ours.shareRead * 100).toFixed(1)}%`,
      holds: ours.shareRead >= 0.9,
      numbers: { share: ours.shareRead },
    },
  ];
}

function details(name: Fixer, laps: Lap[]): Figure[] {
  const exchanges = exchangesOf(laps);
  const [first, last] = [exchanges[0], exchanges[STEPS]].map((each) => (each ? partsOf(each.request) : []));
  const results = last?.slice(first?.length).filter(({ block }) => block?.type === 'tool_result') ?? [];
  const sum = (values: number[]) => values.reduce((total, value) => total + value, 0);
  const tokens = {
    opening: first?.at(-1)?.tokensSoFar ?? 0,
    out: sum(exchanges.slice(0, STEPS).map(({ usage }) => usage.output_tokens)) / STEPS,
    back: sum(results.map(({ text }) => tokensIn(text))) / STEPS,
  };
  const [hour, minutes] = [billOf(exchanges), billOf(exchanges, '5m')];
  const [wallMs, peakMb] = [median(laps.map((lap) => lap.wallMs)), median(laps.map((lap) => lap.peakMb))];
  const row = (what: string, measured: string, numbers: Figure['numbers']): Figure =>
    detail(`\`${name}\`, ${STEPS} steps: ${what}`, measured, numbers);
  return [
    row(
      'tokens',
      `${tokens.opening} in the first request; a step is ${tokens.out.toFixed(0)} out and ${tokens.back.toFixed(0)} back`,
      tokens,
    ),
    row(
      'input',
      `${dollarsOf(hour)} when cached for an hour, ${dollarsOf(minutes)} for five minutes; ${(hour.shareRead * 100).toFixed(1)}% read from the cache`,
      { hour: hour.dollars, fiveMinutes: minutes.dollars, shareRead: hour.shareRead },
    ),
    row('with instant replies', `${(wallMs / 1000).toFixed(1)} s, ${peakMb.toFixed(0)} MB`, { wallMs, peakMb }),
  ];
}

export async function measure(kit: Kit): Promise<Figure[]> {
  const field = await openField(kit);
  try {
    kit.note(`${ROUNDS.start} rounds of starts`);
    const starts = await inTurns([...ACTIONS, ...PEERS], ROUNDS.start, field.start);
    kit.note(`${ROUNDS.fix} rounds of the fix`);
    const laps = await inTurns(FIXERS, ROUNDS.fix, field.fix);
    kit.note('the profile');
    const sides = FIXERS.flatMap((name) => details(name, laps[name]));
    return [...startFigures(starts), ...fixFigures(laps), ...sides, ...(await profile(kit, field))];
  } finally {
    await field.close();
  }
}
