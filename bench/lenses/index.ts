// Three lenses against one, on the same pull request, through the shipped `review-lens` action.
import assert from 'node:assert/strict';
import { startGitHub } from '../../test/support/github/index.ts';
import type { ScriptedBlock } from '../../test/support/messages/index.ts';
import { call, submit } from '../../test/support/scene/project.ts';
import { detail, type Figure, type Kit } from '../figure.ts';
import { type Bill, billOf, dollarsOf } from '../peer/bill.ts';
import { startRun } from '../peer/runner.ts';
import { startServer } from '../peer/server.ts';

const REPLY_MS = 2_000;
const [FILES, LINES] = [50, 40];
const [ONE, THREE] = [['correctness'], ['correctness', 'security', 'coverage']];

const fileOf = (number: number) => `src/rate-${number}.js`;
const lineOf = (file: number, line: number) =>
  `exports.rate${line} = (cents) => (cents * ${file * LINES + line}) / 1000;\n`;
const CHANGE = Object.fromEntries(
  Array.from({ length: FILES }, (_, file) => [
    fileOf(file),
    Array.from({ length: LINES }, (_, line) => lineOf(file, line)).join(''),
  ]),
);

/** Each lens looks at files of its own, so that they share nothing but the briefing. */
const stepsOf = (lens: number): ScriptedBlock[][] => [
  [call('read', { path: fileOf(lens) })],
  [call('grep', { pattern: 'rate[12]?\\d ', path: fileOf(lens + THREE.length) })],
  submit({ findings: [] }),
];

interface Review extends Bill {
  wallMs: number;
}

export async function measure(kit: Kit): Promise<Figure[]> {
  const [github, server] = [await startGitHub(), await startServer()];
  try {
    github.commit('rates', CHANGE);
    const event = github.openPull({ head: 'rates', title: 'Add the rates' });

    const review = async (lenses: string[], beginsMs: number): Promise<Review> => {
      const models = server.open({
        pace: { beginsMs, endsMs: REPLY_MS },
        reply(turn, { messages }) {
          const lens = THREE.findIndex((name) => JSON.stringify(messages[2]).includes(`Your lens is ${name}`));
          return { blocks: stepsOf(lens)[turn] ?? assert.fail('The script is at its end.') };
        },
      });
      const { outputs, wallMs } = await startRun(kit, github, event).step('review-lens', {
        inputs: { lenses: lenses.join(',') },
        permissions: { contents: 'read', 'pull-requests': 'read' },
        models,
      });
      assert.equal(outputs.complete, 'true');
      assert.equal(models.exchanges.length, lenses.length * stepsOf(0).length);
      for (const sent of models.exchanges.map(({ request }) => JSON.stringify(request))) {
        assert.equal(sent.split('+exports.rate').length - 1, FILES * LINES, 'a lens did not get the whole diff');
        assert.ok(!sent.includes('"is_error":true'), 'a step failed');
      }
      return { ...billOf(models.exchanges), wallMs };
    };

    // One run each is enough, since the scripted replies set the pace.
    return figuresOf(await review(ONE, REPLY_MS / 2), await review(THREE, REPLY_MS / 2), await review(THREE, REPLY_MS));
  } finally {
    server.close();
    await github.close();
  }
}

function figuresOf(one: Review, three: Review, late: Review): Figure[] {
  const seconds = ({ wallMs }: Review) => `${(wallMs / 1000).toFixed(1)} s`;
  const time = (review: Review) => ({
    measured: `×${(review.wallMs / one.wallMs).toFixed(2)} (${seconds(review)} against ${seconds(one)})`,
    numbers: { ratio: review.wallMs / one.wallMs, threeMs: review.wallMs, oneMs: one.wallMs },
  });
  const ratio = three.dollars / one.dollars;
  return [
    {
      table: 'targets',
      name: 'Three lenses against one: input cost',
      target: 'at most ×1.6',
      measured: `×${ratio.toFixed(2)} (${dollarsOf(three)} against ${dollarsOf(one)})`,
      holds: ratio <= 1.6,
      numbers: { ratio, threeDollars: three.dollars, oneDollars: one.dollars },
    },
    {
      table: 'targets',
      name: 'Three lenses against one: time',
      target: 'at most ×1.3',
      ...time(three),
      holds: three.wallMs / one.wallMs <= 1.3,
    },
    detail(
      'Three lenses against one: time, if a reply begins only as it ends',
      time(late).measured,
      time(late).numbers,
    ),
  ];
}
