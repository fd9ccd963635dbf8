// Keeps untouched copies of what a setup made, so that later runs start from one instead of running the setup again.
// A setup may build the source, so the rules here decide when a copy is certain not to be a stale build.

import { createHash } from 'node:crypto';
import { mkdtempSync, realpathSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { isFixture, isTestFile } from '../../core/checks/test-files.js';
import { removeFolder } from '../sandbox/folders.js';
import { readFreeBytes } from '../sandbox/resource-usage.js';
import type { Shell } from '../sandbox/shell.js';
import { findEditedInstallFiles } from '../setup-env/install-files.js';
import { walk } from '../tree/ignored-files.js';
import type { Tree } from '../tree/tree.js';
import { FolderCopy, listContents } from './folder-copy.js';
import { listUnseenChanges, type UnreadPaths } from './read-watch.js';

/** A commit, and the setup commands that prepare it. */
export interface SetupState {
  commit: string;
  setup: string[];
}

/** Which files a watched copy of another commit may differ in, provided that its setup did not see them. */
export type AllowedChanges = 'tests' | 'any';

interface Copy extends SetupState {
  /** Where it is stored, out of the commands' sight. */
  folder: string;
  parts: FolderCopy[];
  /** Present only if the setup's reads were watched. */
  unread: UnreadPaths | undefined;
  /** Whether the download caches still hold all that they held when the copy was made. */
  areCachesIntact(): boolean;
  /** The commits that have been set up since. */
  later: Set<string>;
}

const MAX_COPIES = 2;
/** A cautious guess at how much is copied in a second. */
const COPY_SPEED = { files: 3000, bytes: 100_000_000 };

/** A hash of the files that were last changed before a time. New files leave it the same, and so do logs. */
function fingerprintBefore(folders: string[], time: number): string {
  const hash = createHash('sha256');
  for (const folder of folders) {
    for (const [path, stats] of walk(folder)) {
      if (!stats.isDirectory() && stats.ctimeMs <= time && !path.endsWith('.log')) hash.update(`${path}\0`);
    }
  }
  return hash.digest('hex');
}

export class SetupCopies {
  #copies: Copy[] = [];

  constructor(
    private readonly tree: Tree,
    private readonly shell: Shell,
    private readonly parent: string,
  ) {}

  /** Copies the tree and the sandbox's private folders, just after a setup that took `seconds`, if that is worthwhile. */
  async add(state: SetupState, { seconds, unread }: { seconds: number; unread: Copy['unread'] }): Promise<void> {
    // The first is usually the base's, which can serve the most.
    if (this.#copies.length >= MAX_COPIES) await this.#remove(this.#copies.at(-1));
    const originals = [this.tree.root, ...this.shell.privateFolders];
    const folder = realpathSync(mkdtempSync(join(this.parent, 'setup-')));
    try {
      if (!this.#isWorthCopying(originals, seconds)) return await removeFolder(folder);
      const parts: FolderCopy[] = [];
      for (const original of originals) parts.push(await FolderCopy.create(original, join(folder, `${parts.length}`)));
      const madeAt = statSync(folder).ctimeMs;
      const caches = fingerprintBefore(this.shell.caches, madeAt);
      const areCachesIntact = (): boolean => fingerprintBefore(this.shell.caches, madeAt) === caches;
      this.#copies.push({ ...state, folder, parts, unread, areCachesIntact, later: new Set() });
    } catch {
      // Something is unreadable, or the disk is full. Without a copy, the setup runs again.
      await removeFolder(folder);
    }
  }

  /** Call this before any setup command runs, since it may install its build in a place that no copy covers. */
  async noteSetup({ commit, setup }: SetupState): Promise<void> {
    for (const copy of this.#copies) {
      if (isDeepStrictEqual(copy.setup, setup)) copy.later.add(commit);
      else await this.#remove(copy);
    }
  }

  /** Puts back a copy that serves this state, and checks its commit out. False if there is none. */
  async restore(state: SetupState, allowed: AllowedChanges | undefined): Promise<boolean> {
    for (const copy of this.#copies) {
      try {
        if (!(await this.#serves(copy, state, allowed))) continue;
        for (const part of copy.parts) await part.restore();
      } catch {
        // A command has left something that cannot be read or replaced.
        await this.#remove(copy);
        await this.shell.clear();
        continue;
      }
      // This leaves the files alone, so that they do not look newer than what was built from them.
      await this.tree.git.run(['reset', '--quiet', copy.commit]);
      await this.tree.git.tryRun(['update-index', '-q', '--refresh']);
      return true;
    }
    return false;
  }

  async removeAll({ exceptWatched }: { exceptWatched: string[] }): Promise<void> {
    for (const copy of this.#copies)
      if (!(copy.unread && exceptWatched.includes(copy.commit))) await this.#remove(copy);
  }

  async #serves(copy: Copy, { commit, setup }: SetupState, allowed: AllowedChanges | undefined): Promise<boolean> {
    if (!isDeepStrictEqual(copy.setup, setup)) return false;
    if (commit !== copy.commit) {
      const changes = allowed ? await this.#listUnseenChanges(copy, commit) : undefined;
      if (!changes?.every((path) => allowed === 'any' || isTestFile(path) || isFixture(path))) return false;
    }
    // The setup may have put a build where no copy reaches, as `mvn install` does in its cache. Without the sandbox that
    // could be anywhere. Unless it is seen to be untouched, every setup since must have had the same input.
    if (this.shell.sandboxed && copy.areCachesIntact()) return true;
    if (this.shell.sandboxed && copy.later.size === 0) return false;
    for (const later of copy.later) {
      if (later !== copy.commit && !(await this.#listUnseenChanges(copy, later))) return false;
    }
    return true;
  }

  async #listUnseenChanges({ commit: from, setup, unread }: Copy, to: string): Promise<string[] | undefined> {
    const { git } = this.tree;
    // A setup may also look a file up by its name, which reads nothing.
    if (!unread || (await findEditedInstallFiles(git, from, to, setup)).length > 0) return undefined;
    return listUnseenChanges(git, unread, { from, to });
  }

  /** Whether copying is quicker than the setup, and leaves most of the disk free. */
  #isWorthCopying(folders: string[], setupSeconds: number): boolean {
    let [files, bytes] = [0, 0];
    for (const entry of folders.flatMap((folder) => listContents(folder).map((name) => join(folder, name)))) {
      for (const [, { size }] of walk(entry)) [files, bytes] = [files + 1, bytes + size];
    }
    const seconds = files / COPY_SPEED.files + bytes / COPY_SPEED.bytes;
    return seconds < Math.max(1, setupSeconds) && bytes < readFreeBytes(this.parent) / 4;
  }

  async #remove(copy: Copy | undefined): Promise<void> {
    this.#copies = this.#copies.filter((other) => other !== copy);
    if (copy) await removeFolder(copy.folder);
  }
}
