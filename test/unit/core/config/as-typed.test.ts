import { expect, test } from 'vitest';
import { stringify } from 'yaml';
import { z } from 'zod';
import { parseConfig } from '../../../../src/core/config/config-file.ts';
import { normaliseSpelling } from '../../../../src/core/config/config-spelling.ts';

const parse = (text: string) => parseConfig(text, 'fix-issue.yml');

test.each([
  ['\ufeffsetup: |\r\n  make\r\n  make deps\r\n', 'setup: ["make\\nmake deps"]'],
  ['budget: 20\rattempts: 2\r', 'budget: 20\nattempts: 2'],
  ['ci:\n\u00a0\u00a0wait:\u00a05m', 'ci: { wait: 5m }'],
  ['Budget: 20 USD\nATTEMPTS: "2"\nversion: "1"', 'budget: 20\nattempts: 2'],
  ['signOff: Yes\nci: { Gate: off }', 'sign-off: true\nci: none'],
  ['approval: Comment\nassertions: may_change\nreview: None\nci: NONE', 'approval: comment\nreview: []\nci: none'],
  ['review: Correctness, coverage', 'review: [correctness, coverage]'],
  [
    'allow: { hosts: "a.example, b.example", variables: "DB_URL, Other" }',
    'allow: { hosts: [a.example, b.example], variables: [DB_URL, Other] }',
  ],
  ['protect: { paths: "db/**, *.{a,b}" }', 'protect: { paths: [db/**, "*.{a,b}"] }'],
  ['setup: none\nformat: None\nci: { ignore: none }', 'setup: []'],
  ['deadlines: { plan: 30 minutes, implement: 2H }', 'deadlines: { plan: 30m, implement: 2h }'],
  ['ci.wait: 5m\nci.grace: 1m\ncaps.failed_reviews: 4', 'ci: { wait: 5m, grace: 1m }\ncaps: { failed-reviews: 4 }'],
  [
    'Models:\n  Judge: claude-opus-5.5\n  planner: { Model: Claude Sonnet 5.6, effort: HIGH }',
    'models: { judge: claude-opus-5-5, planner: { model: claude-sonnet-5-6, effort: high } }',
  ],
])('%j is read as %j', (typed, clean) => expect(parse(typed)).toEqual(parse(clean)));

test('names and commands keep their case', () => {
  expect(parse('Base: Release.1\nChecks: { Unit_Tests: { Run: make CHECK=Yes } }\nsetup: "yes"')).toMatchObject({
    base: 'Release.1',
    checks: { Unit_Tests: { run: 'make CHECK=Yes' } },
    setup: ['yes'],
  });
});

test('every setting can be written in capitals', () => {
  const capitals = stringify(parse('')).replace(/^ *[\w-]+:(?: (?:true|false)$)?/gm, (text) =>
    text.toUpperCase().replaceAll('-', '_').replace('TRUE', 'yes').replace('FALSE', 'No'),
  );
  expect(capitals).toContain('SIGN_OFF: No');
  expect(parse(capitals)).toEqual(parse(''));
});

test('a new schema is just as tolerant', () => {
  const schema = z.strictObject({
    'new-thing': z.strictObject({ on: z.boolean(), tags: z.array(z.string()), n: z.int() }),
  });
  expect(normaliseSpelling(schema, { NewThing: { On: 'yes', tags: 'A, b', n: '3' } })).toEqual({
    'new-thing': { on: true, tags: ['A, b'], n: 3 },
  });
});

test.each([
  ['approval: no', 'line 1: "approval" is "no", but must be one of'],
  ['allow:\n  hosts: my host.example', 'line 2: "allow.hosts[0]" must be a host'],
  ['protect:\n  except: .github/workflows', 'line 2: "protect.except[0]" cannot be excepted'],
  ['patterns:\n  title: Fix {Title}', 'line 2: "patterns.title"'],
  ['```yaml\nbudget: 5\n```', "line 1: the backticks are Markdown's"],
  ['budget: 1,500', 'line 1: "budget" must be a number of dollars'],
  ['budget: 5\nBudget: 6', 'line 2: "Budget" is given twice'],
  ['ci:\n  wait: 1m\nci.wait: 2m', 'line 3: "ci.wait" is given twice'],
  ['Budget: 5\nCI:\n  Gate: yes\n  Wiat: 1m', 'line 4: "ci.Wiat" is not a setting. The nearest is "wait"'],
  ['budget: 5\nci.wait: 9h', 'line 2: "ci.wait" must be between'],
  [
    'budget: 5\nModels:\n  Judge: claude-opus-9.9',
    'line 3: "models.judge" names claude-opus-9.9, which has no known price',
  ],
  ['checks:\n  test: “npm test”', 'line 2: a value is in typographic quotes'],
])('%j is refused: %s', (text, message) => expect(() => parse(text)).toThrow(`fix-issue.yml, ${message}`));
