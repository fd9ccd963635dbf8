// Migrates a ledger from format 1 to format 2. It loses nothing, and never treats a record as stronger evidence than it
// was.

import { z } from 'zod';
import type { Weight } from '../review/findings.js';
import { withUnkeptAsFinding } from '../review/unrecorded.js';
import { commandName, giveCommand, joinPhrases, type Phrase } from '../wording.js';
import { parseCommand } from './command.js';

const StopOfVersion1 = z.looseObject({ reason: z.string(), message: z.string(), mend: z.string() });

/** Only the fields that the migration reads. The rest pass through, and `Ledger` checks the result. */
const Version1 = z.looseObject({
  version: z.literal(1),
  work: z.looseObject({
    base: z.string(),
    outcome: z.string(),
    reviewAsked: z.boolean(),
    validation: z.looseObject({}).nullable(),
    request: z.looseObject({ done: z.boolean() }).nullable(),
    halt: StopOfVersion1.nullable(),
  }),
});

/** The ledger in format 2, not yet checked. Anything that is not a ledger of format 1 is returned as it came. */
export function migrateFromVersion1(stored: unknown): unknown {
  const parsed = Version1.safeParse(stored);
  if (!parsed.success) return stored;
  const { work } = parsed.data;
  const isFixUnderWay = ['continuing', 'awaiting-ci'].includes(work.outcome) && !work.reviewAsked;
  return {
    ...parsed.data,
    version: 2,
    work: {
      ...work,
      // It has no merge base, and older rules judged it, so the checks and the proof run again before it is relied on.
      validation: work.validation && { ...work.validation, base: work.base },
      request: work.request && { ...work.request, ended: work.request.done && !isFixUnderWay },
      // Format 1 did not record at which head a person took a pull request out of draft.
      markedReady: 'earlier',
      halt: work.halt && migrateHalt(work.halt),
      review: withUnkeptAsFinding(work.review),
    },
  };
}

// Format 1 held some facts only in its sentences. They are read here and nowhere else, and the patterns must stay as that
// release wrote them, however today's messages are worded.

const COMMAND_IN_VERSION_1 = /((?:[Cc]omment )?`\/fix-issue(?: [^`]+)?`)/;

function parseRemedy(sentence: string): Phrase {
  const parts = sentence.split(COMMAND_IN_VERSION_1).map((piece, index): Phrase => {
    const [lead, typed = ''] = piece.split('`');
    const command = index % 2 === 1 && parseCommand(typed);
    if (!command || command.mistake) return piece;
    const { verb, budget, base, item, cleared, words } = command;
    const options = { budget, base, item, cleared, words: (!cleared && words) || undefined };
    return (lead ? giveCommand : commandName)(typed.split(' ')[1] === verb ? verb : undefined, options);
  });
  return joinPhrases(parts, '');
}

/** Gives a halt the code that a rule depends on, and its remedy as data. */
function migrateHalt(halt: z.infer<typeof StopOfVersion1>): object {
  const { reason, message, mend } = halt;
  const remedy = parseRemedy(mend);
  const migrated = typeof remedy === 'string' ? halt : { ...halt, remedy };
  const by = reason === 'gate' && /^(.+) rejected the plan\.$/.exec(message)?.[1];
  if (by) return { ...migrated, code: 'plan-rejected', by };
  const isSetup = reason === 'checks' && message.startsWith('The configured set-up');
  return isSetup ? { ...migrated, code: 'setup-failed' } : migrated;
}

const WEIGHTS_IN_VERSION_1: Record<string, Weight> = {
  'Must fix': 'must-fix',
  'Should fix': 'should-fix',
  Nit: 'nit',
  'Not confirmed': 'unconfirmed',
};

/** The fields that the marker of a finding's inline comment has today, from a comment whose marker has only an id. */
export function findingFieldsOfVersion1(body: string): Record<'weight' | 'severity' | 'disputed', string | undefined> {
  return {
    weight: WEIGHTS_IN_VERSION_1[/^\*\*(.+?):\*\* /m.exec(body)?.[1] ?? ''],
    severity: /Severity: (\w+)\.[^\n]*<\/sub>/.exec(body)?.[1]?.toUpperCase() ?? 'HIGH',
    disputed: `${/^\*\*Disputed:\*\*/m.test(body)}`,
  };
}
