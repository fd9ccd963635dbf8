// A project with one bug, small enough to be checked in a blink, and the replies that fix it.
import type { ScriptedBlock } from '../messages/index.ts';

export const BUGGY = 'exports.mean = (values) => values.reduce((a, b) => a + b, 0) / (values.length - 1);\n';
export const FIXED = 'exports.mean = (values) => values.reduce((a, b) => a + b, 0) / values.length;\n';

const TEST =
  "const assert = require('node:assert');\nconst { mean } = require('./mean.js');\nassert.equal(mean([0, 0]), 0);\n";
export const TEST_WITH_REGRESSION = `${TEST}assert.equal(mean([1, 3]), 2);\n`;

export const FILES = { 'README.md': '# Mean\n', 'mean.js': BUGGY, 'test.js': TEST };

export const ISSUE = {
  title: 'The mean is too high',
  body: '`mean([1, 3])` gives 4.\n\n### Expected behavior\n\nIt gives 2.\n',
};
export const BRANCH = 'fix/1-the-mean-is-too-high';

export const PLAN = {
  summary: 'Divide by the number of values.',
  rootCause: 'mean.js:1 divides by one less than the length.',
  approaches: [
    { name: 'Fix the divisor', tradeoff: 'One token.', chosen: true },
    { name: 'Use a library', tradeoff: 'A new dependency.', chosen: false },
  ],
  tasks: [
    {
      title: 'Fix the divisor',
      detail: 'Drop the minus one.',
      tests: 'mean([1, 3]) is 2.',
      files: ['mean.js', 'test.js'],
    },
  ],
  setup: [],
  checks: [{ name: 'test', run: 'node test.js' }],
  ciOnly: [],
  risks: [],
};

export const call = (tool: string, input: object): ScriptedBlock => ({ tool, input });
export const submit = (input: object): ScriptedBlock[] => [call('submit', input)];

/** Writes files and commits them. */
export function commit(files: Record<string, string>, message = 'Divide by the number of values'): ScriptedBlock[] {
  const writes = Object.entries(files).map(([path, content]) => call('write', { path, content }));
  return [...writes, call('commit', { message, paths: Object.keys(files) })];
}

const ACCOUNT = { summary: 'Fixed the divisor.', rootCause: 'An off-by-one.', leftOut: null };

/** Without a proof, which most tests are not about. */
export const done = (more: object = {}) =>
  submit({ ...ACCOUNT, noProofBecause: 'This test is about something else.', ...more });
export const doneWithProof = (more: object = {}) => submit({ ...ACCOUNT, ...more });

export const RED = { paths: ['test.js'], run: 'node test.js', symptom: '4 == 2' };

/** The test, its snapshot, and then the fix. */
export const PROVEN_FIX = [
  [call('write', { path: 'test.js', content: TEST_WITH_REGRESSION }), call('red', RED)],
  [...commit({ 'mean.js': FIXED, 'test.js': TEST_WITH_REGRESSION }), ...doneWithProof()],
];

/** A finding that quotes the fixed line. */
export const finding = (more: object = {}) => ({
  title: 'An empty list gives NaN',
  file: 'mean.js',
  line: 1,
  quote: 'values.reduce((a, b) => a + b, 0)',
  explanation: 'Zero is divided by zero.',
  rule: null,
  repro: 'mean([]) is NaN',
  noReproBecause: null,
  basis: 'TRACED',
  severity: 'HIGH',
  confidence: 90,
  ...more,
});

export const ruling = (id: string, verdict = 'CONFIRMED', more: object = {}) => ({
  id,
  evidence: 'Read at mean.js:1.',
  duplicateOf: null,
  verdict,
  severity: 'HIGH',
  confidence: 90,
  ...more,
});

export const QUESTION = {
  background: 'mean.js:1 gives NaN for an empty list, and nothing says what it should give.',
  question: 'What is the mean of an empty list?',
  options: ['It throws a RangeError.', 'It stays NaN.'],
  recommended: 2,
  why: 'No caller has to change.',
};
export const ASK_MAINTAINER = [call('ask_maintainer', QUESTION)];

/** An implementer that commits the fix and asks, and submits once it has the answer. */
export const commitsAndAsks = ({ briefing, turn }: { briefing: string; turn: number }) =>
  briefing.includes('<question')
    ? done()
    : [commit({ 'mean.js': FIXED, 'test.js': TEST_WITH_REGRESSION }), ASK_MAINTAINER][turn];
