import { z } from 'zod';
import { loadJson, type Services, storeJson } from '../context/context.js';
import type { Work } from '../core/ledger/ledger.js';
import { withUnjudged } from '../core/review/apply-review.js';
import { Candidate } from '../core/review/findings.js';
import type { Stored } from '../core/store.js';

/**
 * Findings that no judge has ruled on wait in the ledger for the next review. The judge may yet see a vulnerability in
 * one, so in a public repository the ledger has only its place and severity, and its text is in an artifact.
 */

const WITHHELD = {
  title: 'A finding whose text has expired',
  quote: '',
  explanation: 'A reviewer reported a fault at this place. Only the place and the severity were kept.',
  rule: null,
  repro: null,
  noReproBecause: 'It was not kept.',
};

function withheld({ id, lens, file, line, basis, severity, confidence }: Candidate, text?: Stored): Candidate {
  return { ...WITHHELD, id, lens, file, line, basis, severity, confidence, inDiff: false, withheld: text };
}

export async function withUnjudgedKept(services: Services, work: Work, findings: Candidate[]): Promise<Work> {
  if (findings.length === 0) return work;
  if (work.cleared || !(await services.forge.repository()).isPublic) return withUnjudged(work, findings);
  const text = await storeJson(services, 'unjudged', findings).catch(() => undefined);
  return withUnjudged(
    work,
    findings.map((finding) => withheld(finding, text)),
  );
}

/** The unjudged findings, with their text where it can still be had. */
export async function unjudgedOf(services: Services, { unjudged = [] }: Work): Promise<Candidate[]> {
  const artifacts = new Map(unjudged.flatMap(({ withheld: text }) => (text ? [[text.sha256, text] as const] : [])));
  const whole: Candidate[] = [];
  for (const text of artifacts.values()) whole.push(...((await loadJson(services, text, z.array(Candidate))) ?? []));
  return unjudged.map((finding) => whole.find(({ id }) => id === finding.id) ?? finding);
}
