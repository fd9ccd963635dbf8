// Splits a large review to fit a model's context: the diff into parts, and the findings into batches.
import type { ReviewBrief } from '../../agent/roles/reviewer.js';
import type { Candidate } from '../../core/review/findings.js';
import { fileList } from '../../core/review/panel.js';
import { type DiffPart, patchesOf, splitDiff } from '../../text/diff-parts.js';

/** In characters. About 120,000 tokens, which leaves even a small context room for reading the code around the diff. */
const PART_SIZE = 300_000;
const MAX_PARTS = 10;
const MAX_LISTED = 4_000;
/** As many findings as a judge can check in one conversation, and rule on in one reply. */
const BATCH_SIZE = 30;

export interface ReviewPart {
  /** The brief with only this part of the diff. */
  brief: ReviewBrief;
  files: DiffPart['files'];
  /** Which part it is, as shown to users. Empty when it is the only one. */
  scope: string;
}

/** Splits the diff into parts that each fit one conversation. `unseen` has a sentence for whatever is in no part. */
export function splitIntoParts(brief: ReviewBrief): { parts: ReviewPart[]; unseen: string[] } {
  const patches = patchesOf(brief.diff);
  const { parts, unsplittable, overflow } = splitDiff(patches, { size: PART_SIZE, maxParts: MAX_PARTS });
  const nothingToRead =
    brief.leftOut.length > 0
      ? 'Nothing was reviewed, since every changed file is generated or binary.'
      : 'Nothing was reviewed, since no file differs from the base.';
  const formatNumber = (count: number): string => count.toLocaleString('en');
  const unseen = [
    patches.length === 0 && !brief.since && nothingToRead,
    unsplittable.length > 0 &&
      `Not reviewed, for a line of ${formatNumber(PART_SIZE)} characters or so: ${fileList(unsplittable, MAX_LISTED)}.`,
    overflow.length > 0 &&
      `Not reviewed in full, since a review takes at most ${MAX_PARTS} parts of ${formatNumber(PART_SIZE)} characters: ${fileList(overflow, MAX_LISTED)}.`,
  ].filter((sentence) => sentence !== false);

  const partOf = ({ diff, files }: DiffPart, index: number): ReviewPart => {
    const here = new Set(files.map(({ path }) => path));
    const elsewhere = patches.map(({ path }) => path).filter((path) => !here.has(path));
    const name = `part ${index + 1} of ${parts.length}`;
    const whole = parts.length === 1 && elsewhere.length === 0;
    return {
      brief: whole ? brief : { ...brief, diff, part: { name, elsewhere } },
      files,
      scope: parts.length === 1 ? '' : `${name}: ${fileList([...here])}`,
    };
  };
  return { parts: parts.map(partOf), unseen };
}

/**
 * Splits the findings into the judge's conversations. Each finding goes with the part that shows its line, or with the
 * first part if its file did not change. Where a part has several batches, neighbouring findings stay together, so that
 * the judge sees duplicates side by side.
 */
export function splitIntoBatches(
  brief: ReviewBrief,
  all: Candidate[],
): { brief: ReviewBrief; candidates: Candidate[] }[] {
  const { parts } = splitIntoParts(brief);
  const partFor = ({ file, line }: Candidate): ReviewPart | undefined => {
    const holding = parts.filter(({ files }) => files.some(({ path }) => path === file));
    const showing = holding.findLast(({ files }) => files.some(({ path, from }) => path === file && from <= line));
    return showing ?? holding[0] ?? parts[0];
  };
  const byLocation = (a: Candidate, b: Candidate): number => a.file.localeCompare(b.file) || a.line - b.line;
  return parts.flatMap((part) => {
    const here = all.filter((candidate) => partFor(candidate) === part);
    if (here.length > BATCH_SIZE) here.sort(byLocation);
    return Array.from({ length: Math.ceil(here.length / BATCH_SIZE) }, (_, index) => ({
      brief: part.brief,
      candidates: here.slice(index * BATCH_SIZE, (index + 1) * BATCH_SIZE),
    }));
  });
}
