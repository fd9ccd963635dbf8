// Gets the tester's tests for a review: from an earlier review if it has them, and otherwise from the model.

import type { TesterBrief } from '../../../agent/roles/tester.js';
import { type AnyContext, openStageAgent, storeJson } from '../../../context/context.js';
import { readNotes } from '../../../context/notes.js';
import type { ReviewOrder } from '../../../core/results/index.js';
import type { BlindSuite, BlindTest, TesterState } from '../../../core/review/blind-tests.js';
import { TESTER } from '../../../core/review/lenses.js';
import { readGuides } from '../../../workspace/project/guides.js';
import { type TimeLimit, withBlindSandbox } from './blind-sandbox.js';
import { writeTests } from './write-tests.js';

type Subject = Omit<TesterBrief, 'guides'>;

/** Pays for new tests. */
export async function writeSuite(
  context: AnyContext,
  { base, tip = base }: ReviewOrder,
  subject: Subject,
  allowance: number,
): Promise<BlindSuite & Pick<TesterState, 'noTestsBecause'>> {
  const agent = await openStageAgent(context, { allowance, deadline: 'review' }, { name: TESTER, role: 'reviewer' });
  context.progress.note('tester: writing tests from the issue and the base');
  // The changed files would choose the nested guides and the notes, and so give away where the change is.
  const everything = { paths: [], mayChangeOthers: true };
  const guides = {
    ...(await readGuides(context.workspace.repository, base, [], everything)),
    notes: await readNotes(context, tip, everything),
  };
  const written = await withBlindSandbox(context, { ...subject, base, limit: agent }, (sandbox) =>
    writeTests(agent, { ...subject, guides }, { ...sandbox, history: context.workspace.historyOf(base) }),
  );
  return { ...written, base };
}

/** Runs the same tests on a new merge base, since their runs on the old one say nothing about it. */
export function moveSuiteToBase(
  context: AnyContext,
  suite: BlindSuite,
  options: Subject & { base: string; limit: TimeLimit },
): Promise<BlindSuite> {
  return withBlindSandbox(context, options, async ({ ready }) => {
    const runner = await ready();
    const tests: BlindTest[] = [];
    for (const test of suite.tests) tests.push({ ...test, base: await runner.run(test) });
    return { base: options.base, tests };
  });
}

/** Stores the tests for later reviews. If that fails, the only cost is that they are written again. */
export async function storeSuite(context: AnyContext, { base, tests }: BlindSuite): Promise<TesterState['suite']> {
  if (context.route.status === null || tests.length === 0) return undefined;
  return storeJson(context, 'independent-tests', { base, tests }).catch((error: Error) => {
    context.progress.warn(`The tester's tests could not be stored. ${error.message}`);
    return undefined;
  });
}
