// A hard task from label to its second review: plan, implement, review with the tester, fix, and review again.
import assert from 'node:assert/strict';
import { mkdirSync, mkdtempSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { Charge } from '../../src/core/ledger/spend.ts';
import { labelAndApprove } from '../../test/support/scene/in-process.ts';
import { openScene } from '../../test/support/scene/index.ts';
import {
  call,
  done,
  FIXED,
  finding,
  PLAN,
  ruling,
  submit,
  TEST_WITH_REGRESSION,
} from '../../test/support/scene/project.ts';
import { earlierIds, findingIds } from '../../test/support/scene/script.ts';
import { EXAMPLE_TEST, handIn } from '../../test/support/scene/tester.ts';
import { CHANGE, FAULT, PUSH, RULES } from './project.ts';
import { type Conversation, filesToRead, type Role, type Size, SizedModel } from './sized-model.ts';

const SIZES = {
  planner: { turns: 25, context: 15_000, tool: 6000, output: 700 },
  implementer: { turns: 90, context: 20_000, tool: 1800, output: 800 },
  lens: { turns: 12, context: 45_000, tool: 5000, output: 1000 },
  judge: { turns: 10, context: 45_000, tool: 4000, output: 1500 },
  fixer: { turns: 30, context: 35_000, tool: 1800, output: 800 },
  tester: { turns: 20, context: 15_000, tool: 2000, output: 800 },
} satisfies Record<string, Size>;

export interface HardTask {
  /** The second review is complete and clean, and the tester's test passed in it. */
  finished: boolean;
  budget: number;
  charges: Charge[];
  conversations: Conversation[];
}

/** The calls that copy prepared files into the checkout and commit them. */
function commitOf(scratch: string, files: Record<string, string>) {
  const folder = mkdtempSync(join(scratch, 'files-'));
  for (const [path, text] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), text);
  }
  const paths = Object.keys(files);
  return [call('shell', { command: `cp -R ${folder}/. .` }), call('commit', { message: 'Correct the rates', paths })];
}

/** The second review's first context shrinks by what is really no longer sent. Its turns can shrink in proportion. */
function reviewSize(first: Size, scalesTurns: boolean): Role['size'] {
  let firstSent = 0;
  return ({ conversation }, sent) => {
    if (conversation === 0) firstSent = sent;
    const context = first.context - (firstSent - sent);
    return { ...first, context, turns: scalesTurns ? Math.ceil((first.turns * context) / first.context) : first.turns };
  };
}

/** Without `budget`, the default applies. */
export async function runHardTask(
  scratch: string,
  options: { scalesTurns: boolean; budget?: number },
): Promise<HardTask> {
  const model = new SizedModel();
  const lens = (...findings: object[]) =>
    model.play({
      size: reviewSize(SIZES.lens, options.scalesTurns),
      submit: ({ conversation }) => submit({ findings: conversation === 0 ? findings : [] }),
    });
  const scene = await openScene({
    config: options.budget ? { budget: options.budget } : {},
    files: { ...RULES, ...filesToRead(Object.values(SIZES)) },
    script: {
      plan: model.play({ size: () => SIZES.planner, submit: () => submit(PLAN) }),
      implement: model.play({
        size: () => SIZES.implementer,
        work: commitOf(scratch, { ...CHANGE, 'mean.js': FIXED, 'test.js': TEST_WITH_REGRESSION }),
        submit: () => done(),
      }),
      correctness: lens(finding(FAULT)),
      conventions: lens(),
      coverage: lens(),
      tester: model.play({ size: () => SIZES.tester, submit: () => handIn(EXAMPLE_TEST) }),
      triage: model.play({
        size: reviewSize(SIZES.judge, options.scalesTurns),
        submit: (asked) =>
          submit({
            rulings: findingIds(asked).map((id) =>
              ruling(id, earlierIds(asked).includes(id) ? 'RESOLVED' : 'CONFIRMED'),
            ),
          }),
      }),
      fix: model.play({
        size: () => SIZES.fixer,
        work: commitOf(scratch, PUSH),
        submit: (asked) =>
          done({ findings: findingIds(asked).map((id) => ({ id, outcome: 'fixed', evidence: 'Ran it.' })) }),
      }),
    },
  });
  try {
    await labelAndApprove(scene);
    const { review, account, halt } = scene.ledger().work;
    assert.ok(!halt || halt.reason === 'budget', halt?.message);
    const isClean = review?.round === 2 && review.gaps.length + review.findings.length === 0;
    const finished = isClean && review.tester?.tests[0]?.status === 'passed';
    return { finished, budget: account.budget, charges: account.charges, conversations: model.conversations };
  } finally {
    await scene.close();
  }
}
