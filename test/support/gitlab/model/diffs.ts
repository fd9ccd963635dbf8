import type { GitRepository } from '../../forge/git-repository.ts';

export interface ChangedFile {
  /** Added, modified, deleted, renamed or changed in type, by git's letter. */
  status: string;
  oldPath: string;
  newPath: string;
  oldMode: string;
  newMode: string;
}

export function changedFiles(git: GitRepository, from: string, to: string): ChangedFile[] {
  const fields = git.run(['diff', '--raw', '-z', '-M', from, to]).split('\0');
  const files: ChangedFile[] = [];
  while (fields.length > 1) {
    const [oldMode = '', newMode = '', , , code = ''] = (fields.shift() as string).slice(1).split(' ');
    const oldPath = fields.shift() as string;
    const newPath = code.startsWith('R') ? (fields.shift() as string) : oldPath;
    files.push({ status: code.charAt(0), oldPath, newPath, oldMode, newMode });
  }
  return files;
}

/** One file's hunks, without the lines that name the file. */
export function patchOf(git: GitRepository, from: string, to: string, file: ChangedFile, context = 3): string {
  const args = ['--literal-pathspecs', 'diff', '-M', `-U${context}`, from, to, '--', file.oldPath, file.newPath];
  const patch = git.run(args);
  const start = patch.search(/^(@@|Binary files) /m);
  return start < 0 ? '' : `${patch.slice(start)}\n`;
}

/** Tells what became of each line of a file between two commits. */
export function lineChanges(git: GitRepository, from: string, to: string, file: ChangedFile) {
  const headers = patchOf(git, from, to, file, 0).matchAll(/^@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@/gm);
  const hunks = [...headers].map(([, oldStart, removed = 1, newStart, added = 1]) => ({
    oldStart: Number(oldStart),
    removed: Number(removed),
    newStart: Number(newStart),
    added: Number(added),
  }));
  const isRemoved = (line: number) =>
    hunks.some(({ oldStart, removed }) => line >= oldStart && line < oldStart + removed);
  return {
    isRemoved,
    isAdded: (line: number) => hunks.some(({ newStart, added }) => line >= newStart && line < newStart + added),

    /** Where an old line is now, or undefined if it was removed or changed. */
    follow(line: number): number | undefined {
      if (isRemoved(line)) return undefined;
      // A hunk that removes nothing starts at the line before what it adds.
      const above = hunks.filter(({ oldStart }) => oldStart < line);
      return above.reduce((moved, { added, removed }) => moved + added - removed, line);
    },
  };
}
