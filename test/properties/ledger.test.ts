import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Config } from '../../src/core/config/config.ts';
import { decodeLedger, encodeLedger, opensWithLedger } from '../../src/core/ledger/format.ts';
import { Ledger, newLedger, newWork } from '../../src/core/ledger/ledger.ts';
import { readMarker } from '../../src/core/ledger/markers.ts';
import { Stop, stopRecord } from '../../src/core/stop.ts';
import { GITHUB_WORDING } from '../../src/core/wording.ts';
import { statusComment } from '../../src/render/status.ts';
import { redactDeep } from '../../src/text/redact.ts';
import { hostileText, SEEDED } from '../unit/text/hostile-text.ts';

const FORGED = [' -->', '<!-- fix-issue:ledger {} -->', '<!-- fix-bug-approved -->', '\\u003e', '"}', '\u2028', '\x9b'];
const text = fc.tuple(hostileText, fc.constantFrom('', ...FORGED), hostileText).map((parts) => parts.join(''));

const ledgers = fc.tuple(text, text, text, fc.double({ min: 0, max: 1e6, noNaN: true })).map(([a, b, c, budget]) =>
  Ledger.parse(
    newLedger({
      ...newWork({ requester: a, base: b, budget }),
      guidance: [{ by: b, words: c }],
      history: [a, c],
      halt: { reason: 'blocked', message: c, mend: a, detail: b },
      outcome: 'halted',
    }),
  ),
);

function holds<T>(values: fc.Arbitrary<T>, property: (value: T) => void): void {
  fc.assert(fc.property(values, property), SEEDED);
}

test('a ledger reads back as it was, whatever its texts and whatever follows it', () =>
  holds(fc.tuple(ledgers, text), ([ledger, after]) => {
    expect(decodeLedger(`${encodeLedger(ledger)}\n${after}`)).toEqual(redactDeep(ledger));
  }));

test('nothing in it ends its comment, passes for a marker or reaches a terminal', () =>
  holds(ledgers, (ledger) => {
    const inside = encodeLedger(ledger).slice('<!--'.length, -'-->'.length);
    expect(inside).not.toMatch(/[<>@\p{Cc}\u2028\p{Bidi_Control}]|fix-bug|##\[/u);
  }));

test('the status comment has one marker, its own', () =>
  fc.assert(
    fc.property(ledgers, text, (ledger, goal) => {
      const body = statusComment(ledger, goal, {
        config: Config.parse({}),
        local: false,
        runUrl: null,
        wording: GITHUB_WORDING,
      });
      expect([opensWithLedger(body), body.split('<!--').length, readMarker(body, 'plan')]).toEqual([
        true,
        2,
        undefined,
      ]);
      expect(decodeLedger(body)).toEqual(redactDeep(ledger));
    }),
    { ...SEEDED, numRuns: SEEDED.numRuns / 4 },
  ));

test('a damaged ledger is still a whole one, or is refused with the remedy', () =>
  holds(fc.tuple(ledgers, fc.nat(), fc.nat(40), text), ([ledger, place, length, inserted]) => {
    const body = encodeLedger(ledger);
    const at = place % body.length;
    let outcome: unknown;
    try {
      outcome = decodeLedger(body.slice(0, at) + inserted + body.slice(at + length));
    } catch (error) {
      outcome = error;
    }
    if (outcome instanceof Stop) expect(stopRecord(outcome).mend).toMatch(/Undo the edit|Upgrade/);
    else expect(Ledger.parse(outcome)).toEqual(outcome);
  }));
