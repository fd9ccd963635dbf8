import { expect, test } from 'vitest';
import { parseConfig } from '../../../../src/core/config/config-file.ts';
import { decideIntake, overridingChanges } from '../../../../src/core/intake/rules.ts';
import { ISSUE_LABELS, labelChanges } from '../../../../src/core/ledger/labels.ts';
import { GITHUB_WORDING } from '../../../../src/core/wording.ts';
import { intakeTask } from '../../../../src/features/intake/prompt.ts';
import { githubConventions } from '../../../../src/forge/github/conventions.ts';
import { intakeText } from '../../../../src/render/intake.ts';
import { ADVICE } from '../../../support/scene/advice.ts';

const { labels: NAMES } = parseConfig('', 'empty');
const other = (more = {}) => ({
  id: '#3',
  number: 3,
  title: '',
  body: '',
  open: true,
  isPull: false,
  from: ['search'],
  ...more,
});
const same = (confidence: string, id = '#3') => ({ duplicate: { id, why: 'The same.', confidence } });
const waits = { blockers: [{ id: '#3', why: 'It comes first.' }] };
const ASKED = { earlier: { asked: ['Which input?'], blockers: [], filed: null } };
const verdict = (advice: object, facts: object = {}) =>
  decideIntake(
    { ...ADVICE, ...advice },
    { number: 5, candidates: [other()], earlier: undefined, commanded: false, ...facts },
  );
const among = (more: object) => ({ candidates: [other(more)] });

test.each([
  ['a sure duplicate is closed', same('high'), {}, 'duplicate, closed'],
  ['so it is when the number has no hash', same('high', '3'), {}, 'duplicate, closed'],
  ['a likely one stays open', same('medium'), {}, 'duplicate'],
  ['a slight similarity is not a duplicate', same('low'), {}, 'ready-to-code'],
  ['nor is an invented issue', same('high', '#4'), {}, 'ready-to-code'],
  ['nor one that only the text names', same('high'), among({ from: ['text'] }), 'ready-to-code'],
  ['nor a newer one', same('high'), { number: 2 }, 'ready-to-code'],
  ['nor a pull request', same('high'), among({ isPull: true }), 'ready-to-code'],
  ['nor one in another repository', same('high', 'up/lib#3'), among({ id: 'up/lib#3', number: null }), 'ready-to-code'],
  ['what was closed may have come back', same('high'), among({ open: false }), 'duplicate'],
  ['a blocker', waits, {}, 'blocked'],
  ['a closed blocker', waits, among({ open: false }), 'ready-to-code'],
  ['an invented blocker', waits, { candidates: [] }, 'ready-to-code'],
  ['a dependency blocks whatever the model says', {}, among({ from: ['dependency'] }), 'blocked'],
  ['a question', { questions: ['Which input?'] }, {}, 'needs-info'],
  ['one that is still unanswered', { questions: ['Which input?'] }, ASKED, 'needs-info'],
  ['a second round of questions goes to a person', { questions: ['Which version?'] }, ASKED, 'triaged'],
  ['unless a maintainer asked for it', { questions: ['Which version?'] }, { ...ASKED, commanded: true }, 'needs-info'],
  ['a feature', { type: 'feature' }, {}, 'feature'],
  ['a chore', { type: 'chore' }, {}, 'triaged'],
  ['a bug with a decision to make', { forAPerson: 'Is it meant so?' }, {}, 'triaged'],
  ['docs', { type: 'docs' }, {}, 'ready-to-code'],
  ['performance', { type: 'performance' }, {}, 'ready-to-code'],
])('%s', (_, advice, facts, expected) => {
  const { outcome, original } = verdict(advice, facts);
  expect(original?.close ? `${outcome}, closed` : outcome).toBe(expected);
});

test("a model's text links only to issues that exist, and is escaped", () => {
  const summary = 'Like #3 and #44, up/lib#9 or https://github.com/a/b/pull/7. Colour `#333`. Fixes #3, @octo.';
  const record = { ...verdict({ summary }), gaps: [], filed: null };
  const { syntax } = githubConventions('github.com');
  const text = intakeText(
    record,
    { known: ['#3'], syntax, automatic: true, cost: 0.001, runUrl: null },
    GITHUB_WORDING,
  );
  expect(text).toContain('Like #3 and `#44`, `up/lib#9` or `https://github.com/a/b/pull/7`. Colour `#333`.');
  expect(text).not.toMatch(/Fixes #3|@octo/);
});

test.each([
  ['another of our labels', { kind: 'labeled', label: 'Triaged' }, true],
  ['taking ours off', { kind: 'unlabeled', label: 'duplicate' }, true],
  ['reopening', { kind: 'reopened', label: '' }, true],
  ['our own label, set with a token of a person', { kind: 'labeled', label: 'duplicate' }, false],
  ['the removal of the one before it', { kind: 'unlabeled', label: 'needs-info' }, false],
  ["a bot's label", { kind: 'labeled', label: 'blocked', bot: true }, false],
  ['a label that is not ours', { kind: 'labeled', label: 'bug' }, false],
  ['what the triage knew of', { kind: 'labeled', label: 'triaged', id: 10 }, false],
])('what overrules a triage: %s', (_, change, overrules) => {
  const found = overridingChanges(
    [{ id: 11, by: 'octo', bot: false, ...change }],
    { outcome: 'duplicate', heard: 10 },
    NAMES,
  );
  expect(found.length > 0).toBe(overrules);
});

test('labels change only where they differ, in any letter case, and others stay', () => {
  const to = (present: string[], wanted) => labelChanges(present, NAMES, { family: ISSUE_LABELS, wanted });
  expect(to(['bug', 'Blocked'], 'blocked')).toEqual({ add: null, remove: [] });
  expect(to(['bug', 'Blocked', 'fix-issue', 'feature'], 'triaged')).toEqual({
    add: 'triaged',
    remove: ['Blocked', 'feature'],
  });
});

test.each([
  ['labels: { triaged: Blocked }', '"labels.triaged" must differ from labels.blocked'],
  ['labels: { ready-to-code: fix-issue }', 'must differ from the label that starts the work'],
  ['triage: { upstream: ../secret }', 'must be a repository'],
])('%s is refused', (text, message) => {
  expect(() => parseConfig(text, 'file')).toThrow(message);
});

test("another issue's hidden text stays hidden, however long it is", () => {
  const { briefing } = intakeTask({
    issue: { number: 5, title: 'Wrong', body: '' },
    candidates: [other({ body: `Seen. <!-- unseen ${'x '.repeat(10_000)}-->` })],
    samples: [],
    upstream: [],
    request: { cause: 'text' },
  });
  expect(briefing).toContain('Seen.');
  expect(briefing).not.toContain('unseen');
});
