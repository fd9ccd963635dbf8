// The replies that diagnose the small project's bug.
import { BUGGY, call, commit, doneWithProof, FIXED, PLAN, RED, submit, TEST_WITH_REGRESSION } from './project.ts';

export const DIAGNOSIS_BRANCH = 'diagnose/issue-1-the-mean-is-too-high';

export const write = (path: string, content: string) => call('write', { path, content });
export const loop = (more: object = {}) => call('loop', { ...RED, kind: 'test', ...more });

export const reproduced = (more: object = {}) =>
  submit({
    symptom: 'The mean of 1 and 3 is 4.',
    minimal: 'Two numbers.',
    fixtures: [],
    goodVersion: null,
    leftAlone: null,
    noLoop: null,
    ...more,
  });

export const DIAGNOSING = [[write('test.js', TEST_WITH_REGRESSION), loop()], reproduced()];

export const theory = (
  causes = ['The sum starts wrongly', 'The divisor is one short', 'The input is changed'],
  more: object = {},
) =>
  submit({
    ...PLAN,
    rootCause: null,
    hypotheses: causes.map((cause) => ({ cause, prediction: 'Fixing that turns it green.' })),
    fork: null,
    ...more,
  });

/** Writes `mean.js` and has the harness run the loop. */
export const probe = (hypothesis: number, code = BUGGY) => [
  write('mean.js', code),
  call('probe', { hypothesis, change: `Change ${hypothesis}` }),
];

export const FIXING = [
  ...commit({ 'mean.js': FIXED }),
  call('commit', { message: 'Test it', paths: ['test.js'] }),
  ...doneWithProof(),
];

/** The first hypothesis is refuted, and the second confirmed. */
export const PROBING = [probe(1), probe(2, FIXED), FIXING];
