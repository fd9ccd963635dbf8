// Decides which findings a note rules out. The judge names a note, and code checks that it may.

import { cutEnd } from '../../text/cut.js';
import type { Candidate, NoteObstacle, Ruling } from '../review/findings.js';
import { noteAsText } from './parse.js';
import { scopeMatcher } from './scope.js';
import type { ShownNote } from './select.js';

const MAX_QUOTED_NOTE = 400;

export interface NoteEffect {
  /** The note's text. */
  note: string;
  obstacle: NoteObstacle | undefined;
}

/** A finding, and those that the judge called its duplicates. Ruling it out drops them all. */
function withDuplicates(id: string, candidates: Candidate[], rulings: Ruling[]): Candidate[] {
  const duplicates = rulings.filter(({ verdict, duplicateOf }) => verdict === 'DUPLICATE' && duplicateOf === id);
  return candidates.filter((one) => one.id === id || duplicates.some((ruling) => ruling.id === one.id));
}

/**
 * A note was written before this code and this issue, so it never outweighs grave harm, or a test of what the issue asks
 * for. A failing repro is no obstacle: it shows only that the behaviour happens, which the note accepts.
 */
function obstacleTo(ruling: Ruling, findings: Candidate[], note: ShownNote): NoteObstacle | undefined {
  const severities = [ruling, ...findings].map(({ severity }) => severity);
  if (severities.includes('CRITICAL')) return 'critical';
  if (findings.some(({ test }) => test)) return 'test';
  if (severities.includes('HIGH') && findings.some(({ lens }) => lens === 'security')) return 'security';
  return note.isMerged ? undefined : 'unmerged';
}

const namesNote = ({ verdict, acceptedBy }: Ruling): boolean =>
  Boolean(acceptedBy) && verdict !== 'DUPLICATE' && verdict !== 'RESOLVED';

/** Why the notes that the judge named cannot be used, or undefined when they can. */
export function problemWithNotes(candidates: Candidate[], rulings: Ruling[], notes: ShownNote[]): string | undefined {
  for (const ruling of rulings.filter(namesNote)) {
    const { id, acceptedBy, verdict } = ruling;
    const note = notes.find((one) => one.id === acceptedBy);
    if (!note) return `There is no note ${JSON.stringify(acceptedBy)}. Give an id from \`notes\`, or null.`;
    const findings = withDuplicates(id, candidates, rulings);
    const outside = findings.find(({ file }) => !scopeMatcher(note.scopes)(file));
    if (outside) return `${note.id} does not hold for ${outside.file}. Rule on ${outside.id} without it.`;
    if (verdict === 'REFUTED' && obstacleTo(ruling, findings, note))
      return `A note cannot refute ${id}. If it happens as described, confirm it and name the note. If not, name no note.`;
  }
  return undefined;
}

/** What a note does to each finding for which the judge named one that applies. By the finding's id. */
export function noteEffects(candidates: Candidate[], rulings: Ruling[], notes: ShownNote[]): Map<string, NoteEffect> {
  const effects = new Map<string, NoteEffect>();
  for (const ruling of rulings.filter(namesNote)) {
    const note = notes.find(({ id }) => id === ruling.acceptedBy);
    const findings = withDuplicates(ruling.id, candidates, rulings);
    if (!note || !findings.every(({ file }) => scopeMatcher(note.scopes)(file))) continue;
    effects.set(ruling.id, {
      note: cutEnd(noteAsText(note), MAX_QUOTED_NOTE),
      obstacle: obstacleTo(ruling, findings, note),
    });
  }
  return effects;
}
