// What the same scripted fix is billed for its input, by our implementer and by Claude Code.
import assert from 'node:assert/strict';
import { partsOf, tokensIn } from '../../test/support/messages/prompt.ts';
import { detail, type Figure, type Kit } from '../figure.ts';
import { type Bill, billOf, dollarsOf } from './bill.ts';
import { STEPS } from './fix.ts';
import type { Exchange } from './server.ts';
import { fixOnEachSide, type Side } from './sides.ts';

const percent = (share: number) => `${(share * 100).toFixed(1)}%`;

function billAgainst(ours: Bill, peer: Side, exchanges: Exchange[], most: number): Figure {
  const theirs = billOf(exchanges);
  assert.deepEqual(theirs, billOf(exchanges, '1h'), `${peer} did not cache for an hour`);
  const ratio = ours.dollars / theirs.dollars;
  return {
    table: 'targets',
    name: `Input cost, compared with \`${peer}\``,
    target: `at most ×${most}`,
    measured: `×${ratio.toFixed(2)} (${dollarsOf(ours)} against ${dollarsOf(theirs)})`,
    holds: ratio <= most,
    numbers: { ratio, dollars: ours.dollars, peerDollars: theirs.dollars },
  };
}

function detailsOf(side: string, exchanges: Exchange[]): Figure[] {
  const [first, last] = [exchanges[0], exchanges[STEPS]].map((each) => (each ? partsOf(each.request) : []));
  const results = last?.slice(first?.length).filter(({ block }) => block?.type === 'tool_result') ?? [];
  const sum = (values: number[]) => values.reduce((total, value) => total + value, 0);
  const tokens = {
    opening: first?.at(-1)?.tokensSoFar ?? 0,
    out: sum(exchanges.slice(0, STEPS).map(({ usage }) => usage.output_tokens)) / STEPS,
    back: sum(results.map(({ text }) => tokensIn(text))) / STEPS,
  };
  const [hour, minutes] = [billOf(exchanges), billOf(exchanges, '5m')];
  return [
    detail(
      `\`${side}\`, ${STEPS} steps: tokens`,
      `${tokens.opening} in the first request; a step is ${tokens.out.toFixed(0)} out and ${tokens.back.toFixed(0)} back`,
      tokens,
    ),
    detail(
      `\`${side}\`, ${STEPS} steps: input`,
      `${dollarsOf(hour)} when cached for an hour, ${dollarsOf(minutes)} for five minutes; ${percent(hour.shareRead)} read from the cache`,
      { hour: hour.dollars, fiveMinutes: minutes.dollars, shareRead: hour.shareRead },
    ),
  ];
}

export async function measure(kit: Kit): Promise<Figure[]> {
  const sides = await fixOnEachSide(kit);
  const ours = billOf(sides.implement);
  return [
    billAgainst(ours, 'claude', sides.claude, 0.7),
    billAgainst(ours, 'claude --bare', sides['claude --bare'], 1.15),
    {
      table: 'targets',
      name: 'Input read from the cache',
      target: 'at least 90%',
      measured: percent(ours.shareRead),
      holds: ours.shareRead >= 0.9,
      numbers: { share: ours.shareRead },
    },
    ...Object.entries(sides).flatMap(([side, exchanges]) => detailsOf(side, exchanges)),
  ];
}
