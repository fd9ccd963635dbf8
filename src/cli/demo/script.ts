// The demo's issue, and the replies of its scripted models, turn by turn.
import { lensPrompt } from '../../agent/roles/lenses.js';
import type { RoleName } from '../../core/config/models.js';

export type Call = [tool: string, input: unknown];

const CRITERIA = ['The shares always add up to the total.', 'No two shares differ by more than one cent.'];

export const ISSUE = `A cent goes missing when a bill is split three ways

\`splitBill({ total: 1000, names: ['a', 'b', 'c'] })\` gives 333 each, so the table is a cent short.

### Expected behavior

${CRITERIA.map((criterion) => `- ${criterion}`).join('\n')}`;

const PLAN = {
  summary:
    'Round each share down, and hand out the cents that remain one by one, so that the shares add up to the total.',
  rootCause:
    '`splitEvenly` rounds one share and gives it to everybody (src/split.js:4), which drops the remainder. `splitBill` only passes the shares on (src/bill.js:5).',
  approaches: [
    {
      name: 'Spread the remainder in `splitEvenly`',
      tradeoff: 'Fixes every caller. The first people pay a cent more.',
      chosen: true,
    },
    {
      name: 'Let the last person pay the difference in `splitBill`',
      tradeoff: 'Leaves `splitEvenly` wrong, and one share can be several cents off.',
      chosen: false,
    },
  ],
  tasks: [
    {
      title: 'Spread the remainder',
      detail: 'In `splitEvenly`, round the share down and add one cent to as many shares as there are cents left.',
      tests: 'Shares of 1000 among three, and of 1001 among six, add up and differ by one cent at most.',
      files: ['src/split.js', 'test/split.test.js'],
    },
  ],
  setup: [],
  checks: [{ name: 'test', run: 'npm test' }],
  ciOnly: [],
  risks: ['The order of the names now decides who pays the extra cents.'],
};

const NEW_TEST = `test('hands out the cents that do not divide', () => {
  assert.deepEqual(splitEvenly(1000, 3), [334, 333, 333]);
  assert.deepEqual(splitEvenly(1001, 6), [167, 167, 167, 167, 167, 166]);
});

test('refuses`;

const IMPLEMENTER_TURNS: Call[][] = [
  [
    ['edit', { path: 'test/split.test.js', old: "test('refuses", new: NEW_TEST }],
    ['red', { paths: ['test/split.test.js'], run: 'node --test test/split.test.js', symptom: 'deep-equal' }],
  ],
  [
    [
      'edit',
      {
        path: 'src/split.js',
        old: 'Math.round(total / people);\n  return Array.from({ length: people }, () => share);',
        new: 'Math.floor(total / people);\n  const spare = total - share * people;\n  return Array.from({ length: people }, (_, index) => (index < spare ? share + 1 : share));',
      },
    ],
    ['shell', { command: 'npm test' }],
  ],
  [
    ['commit', { message: 'Spread the remainder among the shares', paths: ['src/split.js', 'test/split.test.js'] }],
    [
      'submit',
      {
        summary: '`splitEvenly` now rounds down and gives the spare cents to the first people, one each.',
        rootCause: 'One rounded share was given to everybody, which dropped the remainder.',
        leftOut: null,
      },
    ],
  ],
];

const FINDING = { rule: null, noReproBecause: null, basis: 'TRACED', file: 'src/split.js' };

const FINDINGS: Record<string, unknown[]> = {
  correctness: [
    {
      ...FINDING,
      title: 'A refund is split wrongly',
      line: 5,
      quote: 'const spare = total - share * people;',
      explanation: 'For a negative total `spare` would be negative, and no cent would be handed out.',
      repro: '`splitEvenly(-1000, 3)` should add up to -1000.',
      script: {
        run: `node -e "import('./src/split.js').then(({ splitEvenly }) => assert.equal(splitEvenly(-1000, 3).reduce((a, b) => a + b), -1000))"`,
        shows: 'AssertionError',
      },
      severity: 'HIGH',
      confidence: 70,
    },
  ],
  conventions: [],
  coverage: [
    {
      ...FINDING,
      title: 'No test has fewer cents than people',
      line: 6,
      quote: 'index < spare ? share + 1 : share',
      explanation: 'Some shares are zero in that case, and no test pins it.',
      repro: 'Assert that `splitEvenly(2, 3)` is `[1, 1, 0]`.',
      severity: 'LOW',
      confidence: 90,
    },
  ],
};

const BLIND_TEST = `import assert from 'node:assert/strict';
import test from 'node:test';
import { splitEvenly } from '../src/split.js';

test('shares add up, and differ by one cent at most', () => {
  for (const [total, people] of [[1000, 3], [200, 3], [5, 7], [9999, 11]]) {
    const shares = splitEvenly(total, people);
    assert.equal(shares.reduce((a, b) => a + b), total);
    assert.ok(Math.max(...shares) - Math.min(...shares) <= 1);
  }
});
`;

const TESTER_TURNS: Call[][] = [
  [['write', { path: 'test/blind-shares.test.js', content: BLIND_TEST }]],
  [
    [
      'submit',
      {
        tests: [
          {
            title: 'Uneven totals are shared out in full, and fairly',
            because: '"The shares always add up to the total."',
            criteria: [1, 2],
            path: 'test/blind-shares.test.js',
            run: 'node --test test/blind-shares.test.js',
            onBase: 'fails',
          },
        ],
      },
    ],
  ],
];

const RULINGS = [
  {
    id: 'coverage-1.1',
    verdict: 'CONFIRMED',
    evidence: 'Every total in test/split.test.js is at least 100.',
    severity: 'LOW',
    confidence: 90,
    duplicateOf: null,
  },
];

/** The scripted turns for a role. `instruction` tells the lenses apart, and `resultKeys` a role's tasks. */
export function turnsFor(role: RoleName, instruction: string, resultKeys: string[]): Call[][] {
  const read = (path: string): Call => ['read', { path }];
  const submit = (result: unknown): Call[] => [['submit', result]];
  switch (role) {
    case 'classifier':
      if (resultKeys.includes('criteria')) return [submit({ criteria: CRITERIA })];
      return [
        submit({ type: 'bug', title: 'Make the shares add up to the total', evidence: '"the table is a cent short"' }),
      ];
    case 'planner':
      return [[['grep', { pattern: 'splitEvenly' }], read('src/split.js'), read('src/bill.js')], submit(PLAN)];
    case 'implementer':
      return IMPLEMENTER_TURNS;
    case 'reviewer': {
      if (resultKeys.includes('tests')) return TESTER_TURNS;
      const [, findings] =
        Object.entries(FINDINGS).find(([lens]) => instruction.includes(lensPrompt(lens, undefined))) ?? [];
      return [[read('src/split.js')], submit({ findings })];
    }
    case 'judge':
      if (resultKeys.includes('rulings'))
        return [[read('src/split.js'), read('test/split.test.js')], submit({ rulings: RULINGS })];
      return [submit({ criteria: [1, 2].map((criterion) => ({ criterion, task: 1, note: '' })) })];
  }
}
