/** The instructions that give a reviewer its lens. */

import type { CustomLens } from '../../core/review/lens-file.js';
import { type BuiltInLens, isBuiltIn, type Lens } from '../../core/review/lenses.js';
import { joinParagraphs, section } from '../briefing.js';

const BUILT_IN: Record<BuiltInLens, string> = {
  correctness: `Does the change really do what it is for, and where it fixes a bug, at the cause? Then hunt where failure costs most:
trust boundaries, lost or corrupted data, steps that run twice or stop halfway, and only then ordinary wrong results at
the edges. Follow each changed function to every way in: other callers, error and retry paths, other settings, data
written before this change. Check that docs, comments and error messages still tell the truth. If a finding rests on how
an outside API behaves and you could not read that here, its basis is INFERRED.`,
  conventions: `Hold the change against the rules that the project has written down: the conventions and any notes in the briefing,
and what a README, a guide for contributors or lint and editor settings among the files state. A folder's conventions
hold only below it, and there the nearest wins. A rule that this very change adds, alters or removes counts as it stood before.
Each finding quotes the rule that is broken, word for word and with its file, in \`rule\`. Where no written rule is broken
there is no finding.`,
  coverage: `For each behaviour that the change adds or alters, find the test that would fail if it were undone.
Report behaviour that has none, tests that would pass without the change or assert nothing, existing tests that were
loosened or removed, and tests that never run because the checks, the runner, the build or a module list do not pick
them up. Quote the untested code or the faulty test, and give the missing test as the repro, with no script.`,
  security: `Find what the change lets somebody do that they should not. Start from what an outsider controls (requests, files, names,
headers, event payloads) and follow it to where it acts: a query, a shell, a path, a page, an address that is fetched, a
deserialiser, a log. Look also for a check of identity or ownership that is missing or comes too late, secrets that are
committed or shown, weakened cryptography, and wider permissions in CI and settings. A finding names who attacks,
what they send and what they gain. With no way in from outside there is none, and hardening that would merely be nice is
none. A script shows the hole with a harmless marker, inside the copy, and reaches for no network.`,
  performance: `Find what the change makes slow or large at sizes that this project really meets: work that grows faster than its input,
a query or a request for each item, the same thing computed again in a loop, reads and caches without a bound, blocking
calls where others wait, a pattern that backtracks. Read the callers to learn how often the code runs and on how much, and
say in the finding at what size it hurts. Code that runs rarely or on a handful of items is no finding. A script counts
calls or steps; it never measures time.`,
  scope: `Hold the diff against the claims in the briefing: the change's description, its summary, and each issue that merging would
close. The diff is the truth. Report a claim that it does not make good, an issue that would be closed with part of what it
asks undone, and a change of behaviour that no claim would lead a reader to expect. Tests, docs and small tidying that go with
the work need no mention, and a brief description is no fault. Whether the code is free of bugs is another lens's question.
Every finding that stands blocks the merge, so report only what would mislead the person who merges. Put the claim in \`rule\`,
word for word and with where it stands; for an unannounced change, the claim that it goes beyond. Quote the code nearest to
the gap, and say whether the code or the claim should change.`,
};

const OWN = `The maintainers wrote it, and it follows. Report only what it asks about, and where it sets a severity, use that. When a
finding breaks one of its sentences, quote that in \`rule\`.`;

export function lensPrompt(lens: Lens, own: CustomLens | undefined): string {
  const limited =
    own?.paths.length &&
    `It covers only the files under these paths, and each finding quotes one of them: ${own.paths.join(', ')}`;
  return joinParagraphs(
    `Your lens is ${lens}. ${isBuiltIn(lens) ? BUILT_IN[lens] : OWN}`,
    own && isBuiltIn(lens) && 'The maintainers add what follows.',
    section('lens', own?.text),
    limited || '',
  );
}
