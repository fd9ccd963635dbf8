// How the ledger is stored: as JSON in an HTML comment that opens the status comment.

import { z } from 'zod';
import { jsonEscape, jsonText } from '../../text/escape.js';
import { parseJson } from '../packing.js';
import { Stop } from '../stop.js';
import { PULL_REQUEST, phrase, START } from '../wording.js';
import { LEDGER_VERSION, Ledger } from './ledger.js';
import { migrateFromVersion1 } from './migration.js';

const OPENING = '<!-- fix-issue:ledger ';
const CLOSING = ' -->';

const Versioned = z.object({ version: z.number() });

export function opensWithLedger(body: string): boolean {
  return body.startsWith(OPENING);
}

/** JSON on one line, escaped so that nothing in it can close the HTML comment or look like another tool's marker. */
export function ledgerJson(part: object): string {
  return jsonText(part).replace(/[<>@]|(?<=fix)-(?=bug)/g, jsonEscape);
}

export function encodeLedger(ledger: Ledger): string {
  return `${OPENING}${ledgerJson(ledger)}${CLOSING}`;
}

export function decodeLedger(body: string): Ledger {
  const json = parseJson(body.slice(OPENING.length, body.indexOf(CLOSING)));
  const version = Versioned.safeParse(json).data?.version ?? 0;
  if (version > LEDGER_VERSION) {
    throw new Stop(
      'newer-format',
      `The status comment was written by a newer fix-issue (format ${version}; this one reads up to ${LEDGER_VERSION}).`,
      'Upgrade fix-issue. The comment has been left as it is.',
    );
  }
  const ledger = Ledger.safeParse(migrateFromVersion1(json));
  if (ledger.success) return ledger.data;
  throw new Stop(
    'usage',
    'The hidden data in the status comment is damaged.',
    phrase`Undo the edit, or delete that comment and ${START}: the state is then rebuilt from the ${PULL_REQUEST}.`,
  );
}
