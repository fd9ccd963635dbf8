import { constants, copyFileSync, mkdirSync, rmSync, statSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { removeFolder } from '../sandbox/folders.js';
import { readTextOrEmpty, tryLstat } from '../sandbox/paths.js';
import type { Tree } from '../tree/tree.js';
import { LFS_FILTER } from './filters.js';
import type { Git } from './git.js';
import type { HistoryCopy } from './history-copy.js';
import type { CloneFacts } from './private-repository.js';

/** The branches that tools compare a change with. The clone's other branches are private to the user. */
const MAIN_BRANCHES = ['heads', 'remotes/origin'].flatMap((kind) =>
  ['main', 'master', 'develop', 'trunk'].map((name) => `refs/${kind}/${name}`),
);
/** Settings for how files on disk are compared with the index. `git status` is wrong without them. */
const FILE_SETTINGS = '^core\\.(filemode|symlinks|ignorecase|precomposeunicode|autocrlf|eol)$';
const REMOTE_URL = /^(?:(?:https?|ssh|git):\/\/|[\w.-]+@[\w.-]+:)[^\s"\\#;]+$/;
/** When one of these files changes, the tree's HEAD or index has changed. */
const STATE_FILES = ['HEAD', 'index', 'MERGE_HEAD', 'reftable/tables.list'];

interface Sources {
  tree: Tree;
  history: HistoryCopy;
  /** The clone whose tags the commands get. */
  clone: Git;
  facts: CloneFacts;
}

/**
 * The `.git` that commands see. They may write hooks, settings and commits there, because we never read it. It has the
 * history and tags that lead to the tree's commit, and nothing else from the clone.
 */
export class ThrowawayGit {
  #isCreated = false;
  #stamp = '';
  #settings: string | undefined;
  readonly #refsAt = new Map<string, string>();
  #queue: Promise<void> = Promise.resolve();

  constructor(
    readonly folder: string,
    private readonly sources: Sources,
  ) {}

  /** Copies in the tree's real HEAD and index, if they or the copy's HEAD have changed. Call it before each command. */
  update(): Promise<void> {
    const updated = this.#queue.then(() => this.#update());
    this.#queue = updated.catch(() => undefined);
    return updated;
  }

  /** Deletes it, with everything that commands wrote. The next `update` creates it again. */
  async remove(): Promise<void> {
    await this.#queue;
    this.#isCreated = false;
    await removeFolder(this.folder);
  }

  async #update(): Promise<void> {
    const { tree, history } = this.sources;
    if (!this.#isCreated || !tryLstat(this.folder)?.isDirectory()) await this.#create();
    if (this.#stamp === this.#currentStamp()) return;

    const head = await tree.head();
    const merging = readTextOrEmpty(join(tree.gitDir, 'MERGE_HEAD')).trim();
    const refs = this.#refsAt.get(head) ?? (await this.#listReachableRefs(head));
    this.#refsAt.set(head, refs);
    // During a merge, the index has files that are in neither commit.
    const staged = merging ? (await tree.git.run(['ls-files', '--stage'])).match(/(?<=^1[02]\d+ )\w+/gm) : [];
    await history.add(tree.git, merging ? [head, merging] : [head], [
      ...(refs.match(/^\w+/gm) ?? []),
      ...(staged ?? []),
    ]);

    this.#replace('HEAD', `${head}\n`);
    this.#replace('MERGE_HEAD', merging && `${merging}\n`);
    this.#replace('packed-refs', refs);
    this.#replace('shallow', history.shallow);
    this.#copyIndex();
    this.#stamp = this.#currentStamp();
  }

  async #create(): Promise<void> {
    this.#settings ??= await this.#buildConfig();
    await removeFolder(this.folder);
    for (const path of ['hooks', 'info', 'objects/info', 'objects/pack', 'refs/heads', 'refs/tags']) {
      mkdirSync(join(this.folder, path), { recursive: true });
    }
    writeFileSync(join(this.folder, 'config'), this.#settings);
    writeFileSync(join(this.folder, 'objects/info/alternates'), `${this.sources.history.objects}\n`);
    this.#isCreated = true;
    this.#stamp = '';
  }

  async #buildConfig(): Promise<string> {
    const { tree, facts } = this.sources;
    const core = (await tree.git.tryRun(['config', '--get-regexp', FILE_SETTINGS])) ?? '';
    const isSha1 = facts.objectFormat === 'sha1';
    return [
      `[core]\n\trepositoryformatversion = ${isSha1 ? 0 : 1}\n\tbare = false`,
      ...[...core.matchAll(/^core\.(\w+) (\w+)$/gm)].map(([, key, value]) => `\t${key} = ${value}`),
      '[gc]\n\tauto = 0',
      // Without the filter, git would take a downloaded LFS file for a modified one.
      ...(tree.git.hasLfs ? [`[filter "lfs"]\n\tprocess = ${LFS_FILTER}`, '[lfs]\n\tskipDownloadErrors = true'] : []),
      ...(isSha1 ? [] : [`[extensions]\n\tobjectformat = ${facts.objectFormat}`]),
      ...(REMOTE_URL.test(facts.origin ?? '') ? [`[remote "origin"]\n\turl = ${facts.origin}`] : []),
      '',
    ].join('\n');
  }

  /** Returns the content of `packed-refs`. A main branch that has moved on is set to its merge base with `head`. */
  async #listReachableRefs(head: string): Promise<string> {
    const { tree, clone } = this.sources;
    // The commit may exist only among the tree's own objects.
    const variables = { GIT_OBJECT_DIRECTORY: join(tree.commonDir, 'objects') };
    const list = ['for-each-ref', '--format=%(objectname) %(refname)'];
    const [reached, ahead] = await Promise.all([
      clone.tryRun([...list, `--merged=${head}`, 'refs/tags', ...MAIN_BRANCHES], { variables }),
      clone.tryRun([...list, `--no-merged=${head}`, ...MAIN_BRANCHES], { variables }),
    ]);
    const lines = reached?.split('\n').filter(Boolean) ?? [];
    for (const [, id = '', name] of (ahead ?? '').matchAll(/^(\w+) (.+)$/gm)) {
      const base = await tree.git.tryRun(['merge-base', head, id]);
      if (base) lines.push(`${base} ${name}`);
    }
    return lines.map((line) => `${line}\n`).join('');
  }

  /** Removes the file and creates it exclusively, because a command may have left a symlink with this name. */
  #replace(name: string, content: string): void {
    rmSync(join(this.folder, name), { recursive: true, force: true });
    if (content) writeFileSync(join(this.folder, name), content, { flag: 'wx' });
  }

  /**
   * Copies the index with its modification time, since git trusts an index entry only if the file is older than the
   * index.
   */
  #copyIndex(): void {
    const [from, to] = [join(this.sources.tree.gitDir, 'index'), join(this.folder, 'index')];
    for (const name of ['index', 'index.lock']) this.#replace(name, '');
    copyFileSync(from, to, constants.COPYFILE_EXCL);
    const written = Math.floor(statSync(from).mtimeMs / 1000);
    utimesSync(to, written, written);
  }

  #currentStamp(): string {
    const files = [...STATE_FILES.map((name) => join(this.sources.tree.gitDir, name)), join(this.folder, 'HEAD')];
    return JSON.stringify(files.map(tryLstat).map((stats) => [stats?.ino, stats?.size, stats?.ctimeMs]));
  }
}
