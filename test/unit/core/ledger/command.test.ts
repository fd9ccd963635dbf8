import { expect, test } from 'vitest';
import { parseCommand } from '../../../../src/core/ledger/command.ts';

test.each([
  ['/fix-issue', { verb: 'continue', words: '' }],
  ['\r\n  /Fix-Issue \u00a0 APPROVE.  \r\n', { verb: 'approve', words: '' }],
  ['/fix-issue approve but keep\r\nthe old name', { verb: 'approve', words: 'but keep\nthe old name' }],
  ['/fix-issue approve budget=5', { verb: 'approve', words: 'budget=5' }],
  [
    '/fix-issue stop\n\nOn Mon, 3 May 2027, Octo <\nocto@example.com> wrote:\n> /fix-issue approve',
    { verb: 'stop', words: '' },
  ],
  ['/fix-issue approve\n-- \nOcto, Inc.', { verb: 'approve', words: '' }],
  ['/fix-issue\nplease', { verb: 'continue', words: 'please' }],
  ['/fix-issue continue $30', { verb: 'continue', words: '', budget: 30 }],
  ['/fix-issue continue budget 7.5', { verb: 'continue', words: '', budget: 7.5 }],
  ['/fix-issue --base release/1.x budget: $20', { verb: 'continue', words: '', base: 'release/1.x', budget: 20 }],
  ['/fix-issue plan base=`next` base it on the parser', { verb: 'plan', words: 'base it on the parser', base: 'next' }],
  ['/fix-issue fix $5 is shown as 500', { verb: 'fix', words: '$5 is shown as 500' }],
])('reads %j', (body, command) => {
  expect(parseCommand(body)).toEqual(command);
});

test.each([
  'Try /fix-issue approve',
  '> /fix-issue approve',
  '```\n/fix-issue approve\n```',
  '    /fix-issue approve',
  '`/fix-issue`',
  '/fix-issues',
  '',
])('%j is not a command', (body) => expect(parseCommand(body)).toBeUndefined());

test.each([
  ['/fix-issue aprove', 'not a command'],
  ['/fix-issue approved?', 'not a command'],
  ['/fix-issue continue budget=lots', 'number of dollars'],
  [`/fix-issue fix ${'x'.repeat(4001)}`, 'at most 4000'],
])('a mistake gets the help', (body, mistake) => {
  expect(parseCommand(body)).toMatchObject({ verb: 'help', mistake: expect.stringContaining(mistake) });
});
