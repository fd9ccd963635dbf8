import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { terminalWording } from '../../../src/cli/terminal/wording.ts';
import { migrateFromVersion1 } from '../../../src/core/ledger/migration.ts';
import { codeOf, remedyOf, Stop, StopRecord, stopFrom, stopRecord, withRemedy } from '../../../src/core/stop.ts';
import { StopCode } from '../../../src/core/stop-codes.ts';
import { GITHUB_WORDING, giveCommand, phrase, toText } from '../../../src/core/wording.ts';

const atTerminal = (stop: StopRecord) => toText(remedyOf(stop), terminalWording(GITHUB_WORDING));
const failed = stopRecord(
  new Stop('setup-failed', 'It fails.', phrase`${giveCommand('continue', { budget: 30 })}.`, 'log'),
);

test('a stop is stored with its code, its reason, and its remedy both as a sentence and as data', () => {
  const stored = StopRecord.parse(JSON.parse(JSON.stringify(failed)));
  expect(stored).toEqual({
    reason: 'checks',
    code: 'setup-failed',
    message: 'It fails.',
    mend: 'Comment `/fix-issue continue budget=30`.',
    remedy: [{ give: { verb: 'continue', budget: 30 } }, '.'],
    detail: 'log',
  });
  expect(atTerminal(stored)).toBe('Run again with `--budget 30`.');
  expect(stopRecord(stopFrom(stored))).toEqual(stored);
});

test('a new remedy replaces both forms of the old one', () => {
  const changed = withRemedy(failed, 'Wait.');
  expect([changed.mend, atTerminal(changed)]).toEqual(['Wait.', 'Wait.']);
});

test('a code and a remedy from a newer release open, as the reason and the sentence', () => {
  const stop = StopRecord.parse({ ...failed, code: 'new-cause', remedy: [{ button: 'Retry' }] });
  expect([codeOf(stop), remedyOf(stop)]).toEqual(['checks', failed.mend]);
});

test('whatever is thrown gets a code', () => {
  const errors = [
    new Stop('gate', 'No.', ''),
    Object.assign(new Error('write'), { code: 'ENOSPC' }),
    new Error('x'),
    7,
  ];
  expect(errors.map((error) => stopRecord(error).code)).toEqual(['gate', 'disk-full', 'fault', 'fault']);
});

test('the manual lists every code', () => {
  const [, table] = readFileSync(new URL('../../../docs/command-line.md', import.meta.url), 'utf8').split(
    '### Error codes',
  );
  expect(StopCode.options.filter((code) => !table.includes(`\`${code}\``))).toEqual([]);
});

function haltOfVersion1(halt: object): StopRecord {
  const work = { base: 'main', outcome: 'halted', reviewAsked: false, validation: null, request: null, halt };
  const migrated = migrateFromVersion1({ version: 1, work }) as { work: { halt: unknown } };
  return StopRecord.parse(migrated.work.halt);
}

test.each([
  ['Try again later.', 'Try again later.'],
  ['Comment `/fix-issue` for a new plan.', 'Run the same command again for a new plan.'],
  ['To go on, comment `/fix-issue continue budget=30`.', 'To go on, run again with `--budget 30`.'],
  [
    'Kept. Comment `/fix-issue continue`, or `/fix-issue fix` with more.',
    'Kept. Run the same command again, or `--fix` with more.',
  ],
  [
    'Use `/fix-issue base=NAME`, or comment `/fix-issue item=all`.',
    'Use `--base NAME`, or run again with `--item all`.',
  ],
  ['To allow `npm ci`, comment `/fix-issue diagnose yes`.', 'To allow `npm ci`, run again with `--diagnose yes`.'],
  ['If not, comment `/fix-issue continue not a vulnerability`.', 'If not, run again with `--not-a-vulnerability`.'],
])('the remedy %j of format 1 is the same on GitHub, and at a terminal reads %j', (mend, expected) => {
  const halt = haltOfVersion1({ reason: 'gate', message: 'No.', mend });
  expect([halt.mend, toText(remedyOf(halt), GITHUB_WORDING), atTerminal(halt)]).toEqual([mend, mend, expected]);
});

test.each([
  ['gate', 'octo rejected the plan.', 'plan-rejected', 'octo'],
  ['checks', 'The configured set-up `npm ci` failed (exit 1).', 'setup-failed', undefined],
  ['checks', 'The change fails `test`.', 'checks', undefined],
  ['blocked', 'The planner could not go on: octo rejected the plan.', 'blocked', undefined],
])('a %s halt of format 1 that says %j has the code %s', (reason, message, code, by) => {
  const halt = haltOfVersion1({ reason, message, mend: '' });
  expect([codeOf(halt), halt.by]).toEqual([code, by]);
});
