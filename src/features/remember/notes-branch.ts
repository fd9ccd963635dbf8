// Finds the branch that a new note goes on, and refuses one that is not ours or holds anything but notes.

import type { Services } from '../../context/context.js';
import { isCodingAgent } from '../../core/coding-agents.js';
import { readMarker } from '../../core/ledger/markers.js';
import { hasSourceTrailer, newestNotesBranch, notesBranchAfter } from '../../core/notes/branch.js';
import { Stop } from '../../core/stop.js';
import { capitalised } from '../../core/wording.js';
import type { Forge } from '../../forge/forge.js';
import type { Pull } from '../../forge/pulls.js';
import { pullMention } from '../../render/markdown.js';
import type { Repository } from '../../workspace/git/repository.js';

export interface NotesBranch {
  name: string;
  /** Undefined if it is still to be created. */
  head?: string;
  /** Its open pull request. A run that died, or one that is under way, may have pushed without opening one yet. */
  pull?: Pull | undefined;
}

/** `path` is the notes file. */
export async function findNotesBranch(
  { forge, workspace: { repository } }: Services,
  { base, path }: { base: string; path: string },
): Promise<NotesBranch> {
  const name = newestNotesBranch(await repository.listRemoteBranches());
  if (!name) return { name: notesBranchAfter(name) };
  const head = await repository.fetchBranch(name);
  const pulls = await forge.listPulls(name);
  const open = pulls.filter(({ state }) => state === 'open');
  const pull = open.find((one) => one.base === base) ?? open[0];
  const { commits, mergeBase } = await forge.compare(base, head);
  // A name is used again once its branch is deleted, so a closed pull request may be about other commits.
  const hasEnded = commits.length === 0 || commits.some(({ sha }) => pulls.some((closed) => closed.head === sha));
  if (!pull && hasEnded) return { name: notesBranchAfter(name) };

  if (pull && !(await isOursToAddTo(forge, pull, base))) {
    const cause = `${capitalised(pullMention(pull.number, forge))} uses the branch \`${name}\`, and is not fix-issue's own for \`${base}\`.`;
    throw new Stop('usage', cause, 'Merge or close it.');
  }
  if (!readMarker(pull?.body ?? '', 'notes') && !(await isOurCommit(repository, commits[0]?.sha)))
    throw new Stop('usage', `fix-issue did not make the branch \`${name}\`.`, 'Rename or delete it.');
  await repository.fetchCommit(mergeBase);
  const other = (await repository.listChangedFiles(mergeBase, head)).find((file) => file.path !== path);
  if (other) {
    const cause = `The branch \`${name}\` also changes \`${other.path}\`.`;
    throw new Stop('usage', cause, 'Merge it, or move that change to another branch.');
  }
  return { name, head, pull };
}

/** Anybody who can read the repository can open one from our branch. A maintainer does so where we may not. */
async function isOursToAddTo(forge: Forge, { author, base }: Pull, wanted: string): Promise<boolean> {
  return base === wanted && (author.bot ? !isCodingAgent(author) : await forge.isTrusted(author));
}

async function isOurCommit(repository: Repository, commit: string | undefined): Promise<boolean> {
  if (!commit) return false;
  await repository.fetchCommit(commit);
  return hasSourceTrailer(await repository.git.run(['cat-file', 'commit', commit]));
}
