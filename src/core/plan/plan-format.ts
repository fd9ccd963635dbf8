// How a plan is stored in comments: as Markdown for people, and as compressed JSON in an HTML comment.

import { collapseWhitespace } from '../../text/whitespace.js';
import { digestOf } from '../digest.js';
import { marker, readMarker } from '../ledger/markers.js';
import { pack, parseJson, unpack } from '../packing.js';
import { Stop } from '../stop.js';
import { PlanRecord } from './plan.js';

/** Version 2 lets a check name its `report` files. A version 1 plan reads as it is. */
const PLAN_VERSION = 2;
/** The most characters that we put in one comment. */
export const MAX_BODY = 60_000;
const MAX_PART_LENGTH = MAX_BODY - 500;
const DATA = /\n*<!-- fix-issue:data ([A-Za-z0-9+/=]*) -->\s*$/;

export interface PlanPart {
  shown: string;
  data: string;
}

/** A digest of both the Markdown and the JSON, so that neither can change without the other. */
function planDigest(shown: string[], json: string): string {
  return digestOf(json, collapseWhitespace(shown.join(' ')));
}

/** Comment bodies for a plan, split between blocks when it is long. */
export function encodePlan(record: PlanRecord, blocks: string[]): { digest: string; bodies: string[] } {
  const json = JSON.stringify(record);
  const parts: PlanPart[] = [];
  for (const block of blocks) {
    const last = parts.at(-1);
    if (last && last.shown.length + block.length < MAX_PART_LENGTH) last.shown += `\n\n${block}`;
    else parts.push({ shown: block, data: '' });
  }
  for (let data = pack(json), index = 0; data; index++) {
    const part = parts[index] ?? {
      shown: '<sub>The plan above, continued in the form that fix-issue reads.</sub>',
      data: '',
    };
    parts[index] = part;
    part.data = data.slice(0, Math.max(0, MAX_PART_LENGTH - part.shown.length));
    data = data.slice(part.data.length);
  }
  const digest = planDigest(
    parts.map(({ shown }) => shown),
    json,
  );
  const bodies = parts.map(({ shown, data }, index) => {
    const opening = marker('plan', { version: PLAN_VERSION, digest, part: index + 1, of: parts.length });
    return `${opening}\n${shown}\n\n<!-- fix-issue:data ${data} -->`;
  });
  return { digest, bodies };
}

/** Reads the plan from its comments, given in order. Undefined if one is missing or was edited. */
export function decodePlan(bodies: string[], digest: string): { contract: PlanRecord; markdown: string } | undefined {
  if (bodies.some((body) => Number(readMarker(body, 'plan')?.version) > PLAN_VERSION)) {
    throw new Stop('newer-format', 'The plan was written by a newer fix-issue.', 'Upgrade fix-issue.');
  }
  const shown = bodies.map((body) => body.slice(body.indexOf('-->') + 3).replace(DATA, ''));
  const json = unpack(bodies.map((body) => DATA.exec(body)?.[1] ?? '').join(''));
  if (json === undefined || planDigest(shown, json) !== digest) return undefined;
  const contract = PlanRecord.safeParse(parseJson(json)).data;
  return contract && { contract, markdown: shown.join('\n').trim() };
}
