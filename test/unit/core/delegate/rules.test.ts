import { expect, test } from 'vitest';
import { amendmentsIn, isCopilot, saysDelegate } from '../../../../src/core/delegate/schema.ts';

test.each([
  ['delegate', ''],
  ['Delegate!', ''],
  ['LGTM, delegate', 'LGTM'],
  ['lgtm delegate', ''],
  ['please delegate this to Copilot.', ''],
  ['delegate to @copilot 🚀', ''],
  ['`delegate`', ''],
  ['delegate, but keep the old name', 'keep the old name'],
  ['delegate and keep the old name', 'keep the old name'],
  ['Keep the old name.\r\nDelegate it', 'Keep the old name.'],
  ["Don't touch the API, delegate", "Don't touch the API"],
  ["delegate. Don't touch the API.", "Don't touch the API."],
])('%j delegates', (words, rest) => {
  expect([saysDelegate(words), amendmentsIn(words)]).toEqual([true, rest]);
});

test.each([
  '',
  "don't delegate",
  'Don’t delegate this',
  'dont delegate',
  'do NOT delegate',
  'do not\ndelegate',
  'never delegate to Copilot',
  'no need to delegate',
  "don't just go ahead and delegate",
  "don't, under any circumstances, delegate",
  'implement it rather than delegate',
  "delegate. On second thought, don't delegate",
  'delegate: no',
  'delegate=false',
  'delegate?',
  'delegate if it gets hard',
  'delegate the parsing to the helper',
  'delegate to the base class',
  'use a delegate',
  'call delegate.run() first',
  'call this.delegate',
  'delegated',
  '> delegate\n\nI would rather not',
  '~~delegate~~',
  '<!-- delegate -->',
  '```\ndelegate\n```',
])('%j does not', (words) => {
  expect(saysDelegate(words)).toBe(false);
});

test("only Copilot's own account is Copilot", () => {
  const accounts = [
    { login: 'Copilot', bot: true },
    { login: 'Copilot', bot: false },
    { login: 'copilot[bot]', bot: true },
    { login: 'copilot-swe-agent', bot: false },
  ];
  expect(accounts.map(isCopilot)).toEqual([true, false, false, false]);
});
