// The names of the branches on which notes wait to be merged, and the trailer that marks our commits there.

const NAME = /^fix-issue-notes(?:-([1-9]\d{0,5}))?$/;
const SOURCE_TRAILER = 'Note-source';

const numberOf = (branch: string): number => Number(NAME.exec(branch)?.[1] ?? 1);

/** The newest of them. Only that one can have our open pull request. */
export function newestNotesBranch(branches: string[]): string | undefined {
  return branches
    .filter((branch) => NAME.test(branch))
    .sort((a, b) => numberOf(a) - numberOf(b))
    .at(-1);
}

/** A used branch cannot be reset without force, so the next has a number. Two runs at once choose the same. */
export const notesBranchAfter = (used: string | undefined): string =>
  used ? `fix-issue-notes-${numberOf(used) + 1}` : 'fix-issue-notes';

export const sourceTrailer = (url: string): string => `${SOURCE_TRAILER}: ${url}`;

export const hasSourceTrailer = (message: string): boolean => message.includes(`\n${SOURCE_TRAILER}: `);
