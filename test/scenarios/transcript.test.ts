import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { stageOutput } from '../../src/action/outputs.ts';
import { transcriptText } from '../../src/render/transcript.ts';
import { registerSecret } from '../../src/text/redact.ts';
import { labelAndApprove, storeOf } from '../support/scene/in-process.ts';
import { type Scene, setScene } from '../support/scene/index.ts';
import { call, commit, done, FIXED, TEST_WITH_REGRESSION } from '../support/scene/project.ts';

function transcripts(scene: Scene): Record<string, string> {
  const files = existsSync(storeOf(scene)) ? readdirSync(storeOf(scene)) : [];
  return Object.fromEntries(
    files.flatMap((file) => {
      const stage = /transcript-(.*)\.md$/.exec(file)?.[1];
      return stage ? [[stage, readFileSync(join(storeOf(scene), file), 'utf8')]] : [];
    }),
  );
}

test('each stage has a summary, and each that asks a model keeps a transcript without secrets', async () => {
  const held = 'held-by-this-run-0123';
  const lookalike = ['xoxb', '1234567890', '1234567890123', 'aBcDeFgHiJkLmNoPqRsTuVwX'].join('-');
  registerSecret(held);
  const scene = await setScene({
    config: { transcripts: true },
    script: {
      implement: [
        [call('shell', { command: `echo ${held} ${lookalike}; echo '\`\`\`'` }), call('read', { path: 'absent.js' })],
        commit({ 'mean.js': FIXED, 'test.js': TEST_WITH_REGRESSION }),
        done(),
      ],
    },
  });
  const summaries: Record<string, string | undefined> = {};
  await labelAndApprove(scene, {
    after(stage, _run, result) {
      summaries[stage] = stageOutput(stage, result).summary;
    },
  });

  const kept = transcripts(scene);
  expect(Object.keys(kept).sort()).toEqual(['classify', 'implement', 'plan', 'review-lens']);
  expect(kept['review-lens']?.match(/^## The reviewer \(\w+\)/gm)).toHaveLength(2);
  expect(kept.implement).toMatch(
    /### Instruction.*### Briefing.*### Reply from claude.*Calls `shell`.*It gave:\n\n````\n.*\[REDACTED\] \[REDACTED\].*It failed:.*Calls `submit`/s,
  );
  expect(kept.implement).not.toMatch(new RegExp(`${held}|${lookalike}`));

  expect(Object.values(summaries).filter((summary) => !summary?.startsWith('#'))).toEqual([]);
  expect(Object.keys(summaries)).toHaveLength(9);
  expect(summaries.implement).toMatch(/`mean\.js` \+1 −1.*This stage cost\*\* \S+ \(claude.*transcript/s);
});

test('a transcript ends at its limit, between two entries', async () => {
  const events = Array(300).fill({ kind: 'result', text: 'some output\n'.repeat(2_000), failed: false });
  const stage = { name: 'plan', conversations: [{ name: 'The planner', events }], stop: undefined };
  const text = await transcriptText(stage, async (words) => words);
  expect(text.length).toBeLessThan(4_100_000);
  expect(text.slice(-80)).toMatch(/```\n\nThe rest is left out/);
});
