// A later review reads what changed since the last complete one. Whenever that one cannot be relied on, it reads all.

import { conventionsSection, issueSection } from '../../agent/briefing.js';
import { lensPrompt } from '../../agent/roles/lenses.js';
import { claimSections, type ReviewBrief } from '../../agent/roles/reviewer.js';
import type { Services } from '../../context/context.js';
import type { Config } from '../../core/config/config.js';
import { modelsForRole } from '../../core/config/role-models.js';
import { digestOf } from '../../core/digest.js';
import { noteAsText } from '../../core/notes/parse.js';
import type { ReviewCoverage } from '../../core/review/coverage.js';
import type { Lens } from '../../core/review/lenses.js';
import { patchesOf } from '../../text/diff-parts.js';
import { diffDigest, readDiffSince } from '../../workspace/diff/diff-since.js';

/** What this review covers once it is complete. A lens whose digest changes has to read the whole change again. */
export function coverageOf(
  { order, diff, guides, ownLenses }: ReviewBrief,
  lenses: Lens[],
  config: Config,
): ReviewCoverage {
  const shared = [issueSection(order.issue), JSON.stringify(modelsForRole('reviewer', config))];
  // Every lens leaves out what a note accepts, so its review holds only for those notes.
  shared.push(...(guides.notes?.notes ?? []).map(noteAsText));
  const digestFor = (lens: Lens): string => {
    const prompt = lensPrompt(
      lens,
      ownLenses.find(({ name }) => name === lens),
    );
    const rules = lens === 'conventions' ? conventionsSection({ ...guides, notes: undefined }) : '';
    return digestOf(...shared, prompt, rules, lens === 'scope' ? claimSections(order) : '').slice(0, 12);
  };
  return {
    base: order.base,
    diff: diffDigest(diff),
    lenses: Object.fromEntries(lenses.map((lens) => [lens, digestFor(lens)])),
  };
}

/** The brief with only what changed since the last complete review. Undefined if the whole change is to be read. */
export async function buildLaterBrief({ workspace }: Services, brief: ReviewBrief): Promise<ReviewBrief | undefined> {
  const { base, head, tip: rules = base, lastComplete: earlier } = brief.order;
  // A head that has a complete review is only reviewed again on request, which asks for a second look at everything.
  if (!earlier || earlier.base !== base || earlier.head === head) return undefined;
  const whole = patchesOf(brief.diff);
  if (whole.length === 0) return undefined;
  const since = await readDiffSince(workspace.repository, workspace.folder, {
    range: { base, head, rules },
    whole: { patches: whole, leftOut: brief.leftOut },
    earlier,
  });
  if (!since) return undefined;
  const { patches, lockFiles, ...files } = since;
  const diff = patches.map(({ text }) => text).join('');
  if (diff.length > brief.diff.length) return undefined;
  return {
    ...brief,
    diff,
    lockFiles: [...new Set([...brief.lockFiles, ...lockFiles])],
    since: { ...files, head: earlier.head, whole },
  };
}
