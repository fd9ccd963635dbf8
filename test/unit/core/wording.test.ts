import { expect, test } from 'vitest';
import { parseCommand } from '../../../src/core/ledger/command.ts';
import {
  CONTINUE,
  commandName,
  GITHUB_WORDING,
  giveCommand,
  joinPhrases,
  PULL_REQUEST,
  phrase,
  START,
  thenResume,
  toText,
  withoutResuming,
} from '../../../src/core/wording.ts';

test.each([
  [phrase`${START} to try again.`, 'Comment `/fix-issue` to try again.'],
  [
    phrase`It is kept. ${CONTINUE}, or ${giveCommand('fix')}.`,
    'It is kept. Comment `/fix-issue continue`, or comment `/fix-issue fix`.',
  ],
  [
    phrase`Close the ${PULL_REQUEST}, and use ${commandName('restart')}.`,
    'Close the pull request, and use `/fix-issue restart`.',
  ],
  [joinPhrases(['Wait.', false, '', phrase`${START}.`]), 'Wait. Comment `/fix-issue`.'],
  [thenResume('Merge it'), 'Merge it, then comment `/fix-issue continue`.'],
  [withoutResuming(thenResume('Merge it')), 'Merge it.'],
])('on GitHub, %j reads %j', (text, expected) => {
  expect(toText(text, GITHUB_WORDING)).toBe(expected);
});

test.each([
  { verb: 'continue', budget: 30 },
  { verb: 'plan', base: 'release' },
  { item: 'all' },
  { verb: 'continue', cleared: true },
  { verb: 'dismiss', words: 'a.js:1' },
] as const)('the comment that is suggested for %j is understood as that command', (command) => {
  expect(parseCommand(GITHUB_WORDING.name(command).replaceAll('`', ''))).toMatchObject(command);
});

test('a phrase without commands is a plain string', () => {
  expect(phrase`Fix ${'this'} first.`).toBe('Fix this first.');
});
