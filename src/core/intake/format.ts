// How a triage is stored in its comment.

import { withoutLocalPathsDeep } from '../../text/local-paths.js';
import { redactDeep } from '../../text/redact.js';
import { marker, readMarker } from '../ledger/markers.js';
import { pack, parseJson, unpack } from '../packing.js';
import { Stop } from '../stop.js';
import { IntakeRecord } from './rules.js';

const INTAKE_VERSION = 1;
const DATA = /<!-- fix-issue:data ([A-Za-z0-9+/=]*) -->\s*$/;

export function encodeIntake(record: IntakeRecord, shown: string): string {
  const opening = marker('intake', { version: INTAKE_VERSION, outcome: record.outcome });
  return `${opening}\n${shown}\n\n<!-- fix-issue:data ${pack(JSON.stringify(withoutLocalPathsDeep(redactDeep(record))))} -->`;
}

/** Reads a triage comment. Undefined when it is damaged, which only means that the issue is triaged again. */
export function decodeIntake(body: string): IntakeRecord | undefined {
  if (Number(readMarker(body, 'intake')?.version) > INTAKE_VERSION) {
    throw new Stop('newer-format', 'The triage comment was written by a newer fix-issue.', 'Upgrade fix-issue.');
  }
  return IntakeRecord.safeParse(parseJson(unpack(DATA.exec(body)?.[1] ?? ''))).data;
}
