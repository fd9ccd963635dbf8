// What the scripted model says at triage: by default, that the issue is a clear bug.
export const ADVICE = {
  type: 'bug',
  title: 'Fix the mean',
  evidence: 'gives 4',
  summary: 'The mean of 1 and 3 comes out as 4.',
  duplicate: null,
  blockers: [],
  upstream: null,
  questions: [],
  forAPerson: null,
  test: { path: 'test.js', code: 'assert.equal(mean([1, 3]), 2); // from triage' },
};

export const advise = (more: object = {}) => [{ tool: 'submit', input: { ...ADVICE, ...more } }];
