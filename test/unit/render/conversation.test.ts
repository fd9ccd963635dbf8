import { expect, test } from 'vitest';
import { GITHUB_WORDING } from '../../../src/core/wording.ts';
import { answerComment } from '../../../src/render/answer.ts';
import { questionText } from '../../../src/render/question.ts';
import { stageLabel } from '../../../src/render/stage-label.ts';

test("a question's background keeps its code block, and has nothing to click", () => {
  const background = '```js\nif (a)\n  b();\n```\n\n- [ ] Ask @octo';
  const question = { background, question: 'Which?', options: ['A', 'B'], recommended: 1, why: 'Less.' };
  expect(questionText({ ...question, role: 'planner', claim: 'c' })).toContain(
    '**Background:**\n\n```js\nif (a)\n  b();\n```\n\n- ☐ Ask @\u200bocto',
  );
});

test.each([
  ['correctness', '/fix-issue remember In `test/mean.js`: Lists are never empty.'],
  ['tester', '/fix-issue remember Lists are never empty.'],
])(
  "the note offered for a withdrawn %s finding is limited to its file, unless that is the tester's test",
  (lens, offer) => {
    const withdrawn = { reason: 'Lists are never empty.' };
    const dismissed = [{ id: 'one', file: 'test/mean.js', title: 'NaN', lens, withdrawn }];
    const answer = { finding: 'one', replies: [1], outcome: 'withdrawn' };
    expect(
      answerComment(
        answer,
        { dismissed, head: null, review: null, halt: null, account: { budget: 15 } },
        GITHUB_WORDING,
      ),
    ).toContain(offer);
  },
);

test('stages are shown under names that fit every forge', () => {
  expect(['finalize-pr', 'triage', 'plan'].map(stageLabel)).toEqual(['finalize', 'judge', 'plan']);
});
