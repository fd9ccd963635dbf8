import { describe, expect, test } from 'vitest';
import { Config, configuredChecks } from '../../../../src/core/config/config.ts';
import { parseConfig } from '../../../../src/core/config/config-file.ts';
import { CONFIG_PATHS_ON_GITLAB } from '../../../../src/core/config/locations.ts';
import { INDEPENDENT_ROLES } from '../../../../src/core/config/models.ts';
import { fillPattern, slugOf } from '../../../../src/core/config/patterns.ts';
import { modelsForRole } from '../../../../src/core/config/role-models.ts';

const FILE = '.github/fix-issue.yml';
const parse = (text: string) => parseConfig(text, FILE);

const USUAL = `
approval: auto      # auto | environment | comment | none
budget: 15          # dollars per piece of work
setup: [npm ci]
checks:
  test: npm test
  lint: npm run lint
models:
  implementer: { model: claude-opus-5-6, effort: high }
`;

const SHORT_FORMS = `
budget: $7.50
setup: make deps
checks:
  web: { run: npm test, cwd: web, paths: web, timeout: 90s }
review: none
ci: none
models: { judge: local-model }
prices: { local-model: { input: 0, output: 0 } }
allow: { hosts: [localhost:5432, "*.example.com"], variables: DATABASE_URL }
patterns: { commit: "{type}: {subject}" }
format: make fmt
`;

describe('a good file', () => {
  test('the usual one resolves as it reads', () => {
    const config = parse(USUAL);
    expect(config).toMatchObject({ approval: 'auto', budget: 15, setup: ['npm ci'], sandbox: 'required' });
    expect(configuredChecks(config)).toEqual([
      { name: 'test', run: 'npm test' },
      { name: 'lint', run: 'npm run lint' },
    ]);
  });

  test('short forms expand', () => {
    expect(parse(SHORT_FORMS)).toMatchObject({
      budget: 7.5,
      setup: ['make deps'],
      checks: { web: { paths: ['web'] } },
      review: [],
      ci: { gate: false },
      allow: { hosts: ['localhost:5432', '*.example.com'], variables: ['DATABASE_URL'] },
    });
  });

  test.each(['# nothing yet\n', '---\n', 'budget:\nci:\nmodels:\n  judge:\n', '\uFEFFbudget: 15\r\n'])(
    '%j means the defaults',
    (text) => {
      expect(parse(text)).toEqual(parse(''));
    },
  );

  test.each(['', USUAL, SHORT_FORMS, 'setup: []'])('a resolved one parses to itself (%#)', (text) => {
    const config = parse(text);
    expect(Config.parse(JSON.parse(JSON.stringify(config)))).toEqual(config);
    expect(parse(JSON.stringify(config))).toEqual(config);
  });
});

test.each([
  ['budget: 1\naproval: auto', 2, '"aproval" is not a setting. The nearest is "approval"'],
  ['budgte:', 1, 'The nearest is "budget"'],
  ['models:\n  judge:\n    modle: x', 3, '"models.judge.modle" is not a setting. The nearest is "model"'],
  ['checks:\n  test:\n    rnu: x', 3, 'The nearest is "run"'],
  ['ci:\n  wiat: 1m', 2, 'The nearest is "wait"'],
  ['approval: yes', 1, '"approval" is "yes", but must be one of auto, environment, comment, none'],
  ['budget: lots', 1, 'must be a number of dollars'],
  ['budget: 0', 1, 'must be more than 0'],
  ['attempts: 1.5', 1, 'must be a whole number'],
  ['caps:\n  rounds: 99', 2, 'must be at most 20'],
  ['sign-off: maybe', 1, 'must be true or false'],
  ['base: 1.0', 1, 'must be text (put it in quotes)'],
  ['deadlines:\n  plan: 20', 2, 'must be a time with a unit'],
  ['ci:\n  wait: 2h', 2, 'must be between 0s and 30m'],
  ['ci: false', 1, 'must be none, or'],
  ['review: false', 1, 'must be none, or a list of lenses'],
  ['review:\n  - correctness\n  - style', 3, '"review[1]" is "style", but must be one of'],
  ['checks:\n  - npm test', 1, 'must map names to commands'],
  ['checks: {}', 1, 'must name a check'],
  ['checks:\n  test: npm test\n  lint:', 3, '"checks.lint" must be a command'],
  ['checks:\n  test:\n    cwd: web', 2, '"checks.test.run" needs a value'],
  ['checks:\n  test:\n    run: x\n    cwd: ../other', 4, 'must be a folder in the repository'],
  ['allow:\n  hosts:\n    - https://example.com', 3, 'must be a host, such as'],
  ['patterns:\n  branch: "fix/{slug}"', 2, 'must contain {number}'],
  ['patterns:\n  title: "{title} {ticket}"', 2, 'may use only {title}, {number}, {type}'],
  ['patterns:\n  commit: {subject}', 2, 'put it in quotes'],
  ['models:\n  judge: claude-opsu-5-5', 2, 'Did you mean claude-opus-5-5?'],
  ['models:\n  implementer: claude-opus-5\n  judge: claude-opus-5', 2, "must differ from the judge's model"],
  ['models:\n  implementer: claude-haiku-4-5\n  reviewer: claude-haiku-4-5-20251001', 2, 'must differ'],
  ['models:\n  implementer: claude-opus-5-6\n  judge: claude-opus-5-5', 1, '"models.reviewer" must be named'],
  ['version: 2', 1, 'needs a newer release'],
  ['budget: 1\nbudget: 2', 2, 'this key is given twice'],
  ['budget: 1\n---\nbudget: 2', 2, 'a second document'],
  ['checks:\n\ttest: x', 2, 'this is not valid YAML'],
  ['setup: *nowhere', 1, 'this is not valid YAML'],
  ['- budget', 1, 'the file must be a set of'],
])('%j is refused at line %i: %s', (text, line, message) => {
  expect(() => parse(text)).toThrow(
    expect.objectContaining({
      reason: 'usage',
      message: expect.stringMatching(new RegExp(`^${FILE}, line ${line}: [^\\n]+$`)),
      remedy: 'Correct the file and try again.',
    }),
  );
  expect(() => parse(text)).toThrow(message);
});

test.each(['', USUAL, 'models: { reviewer: claude-sonnet-5-6 }', 'models: { implementer: claude-opus-4-8 }'])(
  'no model checks its own work, even as a fallback (%#)',
  (text) => {
    const modelLists = INDEPENDENT_ROLES.map((role) => modelsForRole(role, parse(text)).models);
    expect(modelLists.map((models) => models.length)).not.toContain(0);
    expect(new Set(modelLists.flat()).size).toBe(modelLists.flat().length);
  },
);

test.each([
  ["Café's total is wrong!", 'cafes-total-is-wrong'],
  ['修复登录', 'issue'],
  ['🔥🔥', 'issue'],
  ['word '.repeat(20), 'word-'.repeat(7).concat('word')],
  ['x'.repeat(60), 'x'.repeat(40)],
])('the title %j makes the slug %s', (title, slug) => {
  expect(slugOf(title)).toBe(slug);
});

test('what is filled into a pattern is not read as one', () => {
  expect(fillPattern('{type}: {subject}', { type: 'fix', subject: 'Print {type} and $&' })).toBe(
    'fix: Print {type} and $&',
  );
});

test.each([
  ['triage', 'upstream'],
  ['retro', 'repositories'],
])('%s.%s takes a nested group only on GitLab, whichever file it is in', (section, key) => {
  const naming = (name: string) => `${section}:\n  ${key}:\n    - up/lib.js\n    - ${name}\n`;
  expect(parseConfig(naming('a/b'), FILE, [FILE])[section][key]).toEqual(['up/lib.js', 'a/b']);
  for (const name of ['a/b/c', 'github.com/a']) {
    expect(parseConfig(naming(name), FILE, CONFIG_PATHS_ON_GITLAB)[section][key]).toContain(name);
    expect(() => parseConfig(naming(name), FILE, [FILE])).toThrow(
      `line 4: "${section}.${key}[1]" must be a repository`,
    );
  }
});
