// Keeps findings that the judge has not ruled on in the ledger until the next review. One of them may turn out to be a
// vulnerability, so in a public repository the ledger has only its location and severity, and its text goes in an
// artifact.

import { z } from 'zod';
import { loadJson, type Services, storeJson } from '../context/context.js';
import type { Work } from '../core/ledger/ledger.js';
import { withUnjudged } from '../core/review/apply-review.js';
import { Candidate } from '../core/review/findings.js';
import type { Stored } from '../core/store.js';

/** Replaces a finding's text in the ledger. The judge reads it only if the artifact is gone. */
const PLACEHOLDER_TEXT = {
  title: 'A finding whose text has expired',
  quote: '',
  explanation: 'A reviewer reported a fault at this place. Only the place and the severity were kept.',
  rule: null,
  repro: null,
  noReproBecause: 'It was not kept.',
};

function withoutText({ id, lens, file, line, basis, severity, confidence }: Candidate, text?: Stored): Candidate {
  return { ...PLACEHOLDER_TEXT, id, lens, file, line, basis, severity, confidence, inDiff: false, withheld: text };
}

/** Whether `loadUnjudged` could give only the finding's location and severity. */
export const hasLostText = ({ quote }: Candidate): boolean => quote === '';

export async function saveUnjudged(services: Services, work: Work, findings: Candidate[]): Promise<Work> {
  if (findings.length === 0) return work;
  if (work.cleared || !(await services.forge.readRepository()).isPublic) return withUnjudged(work, findings);
  const text = await storeJson(services, 'unjudged', findings).catch(() => undefined);
  return withUnjudged(
    work,
    findings.map((finding) => withoutText(finding, text)),
  );
}

/** Loads the unjudged findings, with their text if its artifact has not expired. */
export async function loadUnjudged(services: Services, { unjudged = [] }: Work): Promise<Candidate[]> {
  const artifacts = new Map(unjudged.flatMap(({ withheld: text }) => (text ? [[text.sha256, text] as const] : [])));
  const loaded: Candidate[] = [];
  for (const text of artifacts.values()) loaded.push(...((await loadJson(services, text, z.array(Candidate))) ?? []));
  return unjudged.map((finding) => loaded.find(({ id }) => id === finding.id) ?? finding);
}
