import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { Meter, NO_COST } from '../../src/agent/meter.ts';
import { withJournalledSpend } from '../../src/core/ledger/journal.ts';
import { totalCost } from '../../src/core/ledger/spend.ts';
import { JournalFile, readJournal } from '../../src/workspace/storage/journal-file.ts';
import { temporaryFolder } from '../unit/workspace/clone.ts';

const SAMPLE = readFileSync(new URL('v2/journal.json', import.meta.url), 'utf8');

function folderWith(text: string): string {
  const folder = temporaryFolder();
  writeFileSync(join(folder, 'journal.json'), text);
  return folder;
}

test('a journal opens whole, and its call in flight counts in place of the allowance', () => {
  const record = readJournal(folderWith(SAMPLE));
  expect(record).toEqual(JSON.parse(SAMPLE));
  const account = withJournalledSpend(
    { budget: 15, charges: [], reserved: { implement: 9 } },
    record.passes['5d1c9e02'],
  );
  expect([totalCost(account.charges), account.reserved]).toEqual([0.875, {}]);
});

test('a damaged one counts as none, and a newer one is refused', () => {
  expect(readJournal(folderWith(SAMPLE.slice(0, 200)))).toBeUndefined();
  expect(() => new JournalFile(folderWith('{"version":2}'))).toThrow('newer fix-issue');
});

test('a call that cannot be recorded is not made, but one that was made may end', async () => {
  const folder = temporaryFolder();
  const journal = new JournalFile(folder);
  journal.beginPass('claim', [], null);
  const meter = new Meter(
    { allowance: 5 },
    () => undefined,
    (held) => journal.saveSpend('plan', held),
  );
  const call = {
    owner: {},
    minTokens: 2000,
    maxTokens: 4000,
    price: () => ({ call: { expected: 0.1, worst: 0.5 }, afterwards: NO_COST }),
  };
  const made = await meter.reserve(call);

  mkdirSync(join(folder, 'journal.json.partial'));
  made.release({ model: 'any', usd: 0.1 });
  expect(readJournal(folder)?.passes.claim?.inFlight).toEqual({ plan: 0.5 });
  await expect(meter.reserve(call)).rejects.toThrow('could not be saved');
});
