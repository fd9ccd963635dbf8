import { expect, test } from 'vitest';
import { deliver } from '../support/scene/in-process.ts';
import { type Scene, setScene } from '../support/scene/index.ts';
import { finding, submit } from '../support/scene/project.ts';
import { findingIds } from '../support/scene/script.ts';

/** About a hundred characters a line. */
const code = (name: string, lines: number) =>
  Array.from({ length: lines }, (_, line) => `const ${name}${line + 1} = '${'la '.repeat(27)}';\n`).join('');

async function reviewOf(scene: Scene, files: Record<string, string>) {
  scene.github.commit('large', files, { user: 'octo' });
  const { number } = scene.github.openPull({ head: 'large', title: 'Much', user: 'octo' });
  await deliver(scene, scene.say('/fix-issue review', { on: number }));
  return number;
}

test('a large diff is reviewed and judged in parts, and a part that failed is named and is the only one run again', async () => {
  let refusing = true;
  const quoted = (name: string, line: number) => finding({ file: 'big.js', line, quote: `const ${name}${line} =` });
  const scene = await setScene({
    config: { review: ['correctness', 'coverage'], caps: { 'failed-reviews': 1 } },
    script: {
      correctness: ({ briefing }) =>
        submit({
          findings: [5, 4000]
            .filter((line) => briefing.includes(`+const big${line} =`))
            .map((line) => quoted('big', line)),
        }),
      coverage: ({ briefing }) => (refusing && briefing.includes('"part 2 of 2"') ? { fault: 'refusal' } : undefined),
    },
  });
  const files = { 'big.js': code('big', 4000), 'logo.png': 'PNG\0', 'small.js': code('small', 3) };
  const number = await reviewOf(scene, files);

  const [first, second] = scene.asked('correctness');
  expect(first?.briefing).toMatch(/<diff about="part 1 of 2">.*<elsewhere[^>]*>\nsmall\.js\n/s);
  expect(second?.instruction).toContain('Report only faults of this part.');
  expect(scene.asked('triage').map((asked) => [asked.briefing.match(/part \d of 2/)?.[0], findingIds(asked)])).toEqual([
    ['part 1 of 2', ['correctness-1.1.1']],
    ['part 2 of 2', ['correctness-1.2.1']],
  ]);
  expect(scene.github.threads.map(({ line }) => line)).toEqual([5, 4000]);
  expect(scene.github.reviews[0]?.body).toMatch(
    /incomplete.*Not reviewed for coverage, part 2 of 2: `big\.js`, `small\.js`\..*binary files: `logo\.png`/s,
  );

  refusing = false;
  await deliver(scene, scene.say('/fix-issue continue', { on: number }));
  expect([scene.asked('correctness').length, scene.asked('coverage').length]).toEqual([2, 4]);
  expect(scene.ledger(number).work.review?.gaps).toEqual([]);
});

test('what no part can hold is named, and keeps the review from being clean', async () => {
  const scene = await setScene({ config: { review: 'correctness', caps: { 'failed-reviews': 1 } } });
  const number = await reviewOf(scene, { 'app.min.js': 'la();'.repeat(61_000), 'small.js': code('small', 3) });
  expect(scene.asked('correctness')[0]?.briefing).toContain('+const small3');
  expect(scene.marked('fix-bug-approved')).toEqual([]);
  expect(scene.marked('fix-bug-escalation')).toMatchObject([
    { body: expect.stringMatching(/Not reviewed.*`app\.min\.js`/) },
  ]);
  expect(scene.ledger(number).work.outcome).toBe('halted');
});
